/* Usage: PROGRAM DATA TIMES < INPUT. It works on DATA, which is not the input, and appends the
   CPU time that this took, in nanoseconds, and a checksum to the file TIMES. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static unsigned long work(const unsigned char *data, size_t size);

static long long cpu_time(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

int main(int argc, char **argv) {
    static unsigned char input[64], data[1 << 22];
    /* Labels are about, as in any traced run. */
    if (argc != 3 || fread(input, 1, sizeof input, stdin) == 0)
        return 1;
    FILE *file = fopen(argv[1], "rb"), *times = fopen(argv[2], "a");
    if (!file || !times)
        return 1;
    size_t size = fread(data, 1, sizeof data, file);
    fclose(file);
    work(data, size); /* to fault the pages in */
    long long start = cpu_time();
    unsigned long checksum = work(data, size);
    fprintf(times, "%lld %lu\n", cpu_time() - start, checksum);
    return fclose(times) || !checksum;
}
