/* The main function of a program linked with -fsanitize=fuzzer. On its own it runs the files
   and folders named on its command line, or else its standard input. */
#define _GNU_SOURCE
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
__attribute__((weak)) int LLVMFuzzerInitialize(int *argc, char ***argv);

const char __colorgo_is_harness = 1;

static void fail(const char *name) {
    fprintf(stderr, "%s: cannot read %s: %s\n", program_invocation_short_name, name, strerror(errno));
    exit(2);
}

static void run_stream(FILE *stream, const char *name) {
    uint8_t *content = NULL;
    size_t size = 0;
    for (size_t capacity = 4096;; capacity *= 2) {
        if (!(content = realloc(content, capacity)))
            fail(name);
        size += fread(content + size, 1, capacity - size, stream);
        if (size < capacity)
            break;
    }
    /* An allocation of the exact size lets AddressSanitizer see reads past the end. */
    uint8_t *exact = malloc(size);
    if (ferror(stream) || !exact)
        fail(name);
    memcpy(exact, content, size);
    free(content);
    LLVMFuzzerTestOneInput(exact, size);
    free(exact);
}

static int run_file(const char *path, const struct stat *status, int kind) {
    (void)status;
    if (kind == FTW_D)
        return 0;
    FILE *stream = fopen(path, "rb");
    if (!stream)
        fail(path);
    run_stream(stream, path);
    fclose(stream);
    return 0;
}

int main(int argc, char **argv) {
    if (LLVMFuzzerInitialize)
        LLVMFuzzerInitialize(&argc, &argv);
    __colorgo_serve_harness(LLVMFuzzerTestOneInput);

    int paths = 0;
    for (int i = 1; i < argc; i++) {
        if (argv[i][0] == '-') /* one of libFuzzer's flags */
            continue;
        paths++;
        if (ftw(argv[i], run_file, 16) != 0)
            fail(argv[i]);
    }
    if (paths == 0)
        run_stream(stdin, "the standard input");
    return 0;
}
