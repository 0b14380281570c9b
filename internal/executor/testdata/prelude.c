/* Sets up at length, and only then looks at its input: in a harness's buffer, in the file that it is given, or on stdin.
   With STAMPED, how it goes on depends on the time that has passed since it set up. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static unsigned *table;
static struct timespec stamp;

__attribute__((noinline)) static unsigned stir(unsigned n) { return n % 3 ? n * 7 : n + 1; }

static void set_up(void) {
    table = malloc(20000 * sizeof *table);
    for (unsigned i = 0; i < 20000; i++)
        table[i] = stir(i);
    clock_gettime(CLOCK_MONOTONIC, &stamp);
}

static void judge(const uint8_t *data, size_t size) {
    unsigned sum = 0;
    for (size_t i = 0; i < size; i++)
        sum += table[data[i]]++;
    if (size > 0 && data[0] == '!')
        abort();
#ifdef STAMPED
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    sum = (now.tv_sec - stamp.tv_sec) * 1000 + (now.tv_nsec - stamp.tv_nsec) / 1000000 > 200;
#endif
    exit(sum % 128);
}

#ifdef HARNESS
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    set_up();
    judge(data, size);
    return 0;
}
#else
int main(int argc, char **argv) {
    uint8_t data[64];
    set_up();
    judge(data, fread(data, 1, sizeof data, argc > 1 ? fopen(argv[1], "rb") : stdin));
}
#endif
