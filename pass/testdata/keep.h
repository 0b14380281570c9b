/* A test program reads 64 bytes and mixes values computed from them into its output and exit status.
   The test expects a branch on the input at each line that has a KEEP. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static unsigned char in[64];
static uint64_t digest;

/* Through a pipe the value loses its label, and stays out of later expressions. */
static void mix(uint64_t value) {
    static int ends[2];
    uint64_t copy = 0;
    if ((!ends[1] && pipe(ends)) || write(ends[1], &value, 8) != 8 || read(ends[0], &copy, 8) != 8)
        abort();
    digest = ((digest << 7 | digest >> 57) ^ copy);
}

#define KEEP(expression)                      \
    do {                                      \
        uint64_t kept = (uint64_t)(expression); \
        if (kept != 12345)                    \
            mix(kept);                        \
    } while (0)

static void test(void);

int main(void) {
    if (read(0, in, sizeof in) != sizeof in)
        return 255;
    test();
    printf("%llx\n", (unsigned long long)digest);
    return (int)(digest % 101);
}
