/* Performs the deed in the file "--in=PATH", in the argument "--deed=TEXT.", or on stdin. */
#include "deeds.h"

int main(int argc, char **argv) {
    char deed[256] = "";
    if (argc > 1 && sscanf(argv[1], "--deed=%255[^.]", deed) == 1)
        return strchr(argv[1], '.') ? perform(deed) : 101;
    input_path = argc > 1 ? argv[1] + strlen("--in=") : "/dev/stdin";
    FILE *file = argc > 1 ? fopen(input_path, "r") : stdin;
    if (!file)
        return 102;
    fread(deed, 1, sizeof deed - 1, file);
    if (argc > 1)
        fclose(file);
    return perform(deed);
}
