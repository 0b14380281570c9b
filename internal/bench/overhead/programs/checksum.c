/* Usage: PROGRAM KIND [TIMES] < INPUT. It compares the input's last four bytes with a checksum of the rest.
   With TIMES it prints the least time, in nanoseconds, that the checksum alone took in so many. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static uint32_t fnv(const uint8_t *bytes, size_t size) {
    uint32_t hash = 2166136261u;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ bytes[i]) * 16777619u;
    return hash;
}

static uint32_t table[256];

__attribute__((constructor)) static void make_table(void) {
    for (uint32_t bit = 128, entry = 1; bit; bit >>= 1) {
        entry = entry >> 1 ^ (entry & 1 ? 0xedb88320 : 0);
        for (uint32_t i = 0; i < 256; i += 2 * bit)
            table[i + bit] = entry ^ table[i];
    }
}

static uint32_t crc(const uint8_t *bytes, size_t size) {
    uint32_t sum = ~0u;
    while (size--)
        sum = table[(sum ^ *bytes++) & 0xff] ^ sum >> 8;
    return ~sum;
}

static uint32_t adler(const uint8_t *bytes, size_t size) {
    uint32_t low = 1, high = 0;
    for (const uint8_t *end = bytes + size; bytes < end; bytes++) {
        low = (low + *bytes) % 65521;
        high = (high + low) % 65521;
    }
    return high << 16 | low;
}

static long long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

int main(int argc, char **argv) {
    static uint8_t input[1 << 16];
    uint32_t stored;
    ssize_t size = read(0, input, sizeof input) - (ssize_t)sizeof stored;
    if (argc < 2 || size < 0)
        return 2;
    uint32_t (*volatile checksum)(const uint8_t *, size_t) = argv[1][0] == 'F' ? fnv : argv[1][0] == 'C' ? crc : adler;
    if (argc > 2) {
        long long least = INT64_MAX;
        for (int times = atoi(argv[2]); times > 0; times--) {
            long long start = now();
            checksum(input, size);
            long long took = now() - start;
            least = took < least ? took : least;
        }
        return printf("%lld\n", least) < 0;
    }
    memcpy(&stored, input + size, sizeof stored);
    if (checksum(input, size) == stored)
        return 1;
    return 0;
}
