/* A table lookup, some arithmetic and a branch for each byte of the input.
   It writes its peak resident size, in KiB, to the file that its argument names. */
#include <stdio.h>
#include <sys/resource.h>

static unsigned char input[1 << 20], output[1 << 20];

int main(int argc, char **argv) {
    static const char digits[16] = "0123456789abcdef";
    size_t size = fread(input, 1, sizeof input, stdin), lines = 0;
    unsigned hash = 0;
    for (size_t i = 0; i < size; i++) {
        hash = hash * 31 + input[i];
        output[i] = (unsigned char)digits[input[i] & 15];
        if (input[i] == '\n')
            lines++;
    }
    struct rusage usage;
    FILE *peak = argc == 2 ? fopen(argv[1], "w") : NULL;
    if (!peak || getrusage(RUSAGE_SELF, &usage))
        return 1;
    fprintf(peak, "%ld\n", usage.ru_maxrss);
    return fclose(peak) || (hash == 1 && output[lines] == 'x');
}
