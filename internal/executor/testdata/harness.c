/* Performs the deed in its buffer, and the one in $STARTUP once. */
#include "deeds.h"

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    return getenv("STARTUP") ? perform(getenv("STARTUP")) : 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char deed[256] = "";
    memcpy(deed, data, size < sizeof deed ? size : sizeof deed - 1);
    if (strcmp(deed, "read_past") == 0)
        return ((const volatile uint8_t *)data)[size];
    return perform(deed);
}
