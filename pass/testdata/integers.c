#include "keep.h"

#define LOAD(type, offset) ({ type loaded; memcpy(&loaded, in + (offset), sizeof loaded); loaded; })

struct fields { unsigned small : 3; int middle : 17; uint64_t large : 41; } __attribute__((packed));

static void widths(void) {
    uint32_t a = LOAD(uint32_t, 0), b = LOAD(uint32_t, 5);
    int32_t x = (int32_t)a, y = LOAD(int16_t, 10) | 1;
    KEEP(a + b * 3 - (a ^ b));
    KEEP(a / (b | 1) + a % (b | 1));
    KEEP((int64_t)(x / y) + x % y);
    KEEP((a << (b & 31)) | (a >> (b & 15)));
    KEEP(x >> (b & 7));
    KEEP((x < y) + (x <= y) + (x > y) + (x >= y) + (a < b) + (a <= b) + (a > b) + (a >= b) + (a == b));
    KEEP((signed char)a + (short)b);
    KEEP(x < 0 ? 4 : 9);
    KEEP(a + 1 != 7 && b > 7);
    KEEP((_Bool)in[3]);
    KEEP(1u - (2u - (3u - (4u - (5u - (6u - (7u - (8u - (9u - (1u - (2u - (3u - (4u - (5u - (6u - (7u - a))))))))))))))));
    KEEP(in[0] + in[1] * in[2] + in[3] * in[4] + (in[5] ^ in[6]) * (in[7] | in[8]));
    struct fields f = LOAD(struct fields, 12);
    f.middle /= 3;
    KEEP((int64_t)f.small + f.middle + (int64_t)f.large);
}

static void huge(void) {
    unsigned __int128 a = LOAD(unsigned __int128, 0), b = LOAD(uint64_t, 20);
    __int128 x = (__int128)a;
    KEEP((a * b) >> 64);
    KEEP((a + ((unsigned __int128)77 << 90)) >> 70);
    KEEP(a / (b | 1));
    KEEP(x % -1000003);
    KEEP(x < -5);
    volatile unsigned __int128 kept_in_memory = a ^ b;
    KEEP(kept_in_memory >> 60);
    unsigned _BitInt(37) odd = (unsigned _BitInt(37))b;
    volatile unsigned _BitInt(37) odd_in_memory = odd * odd;
    KEEP(odd_in_memory);
}

static void intrinsics(void) {
    uint32_t a = LOAD(uint32_t, 30), sum;
    int64_t x = LOAD(int64_t, 40), product;
    KEEP(__builtin_bswap32(a) ^ __builtin_bswap16((uint16_t)a) ^ __builtin_bswap64((uint64_t)x));
    KEEP(__builtin_bitreverse32(a));
    KEEP(__builtin_popcountll((uint64_t)x));
    KEEP(__builtin_clz(a | 1));
    KEEP(__builtin_ctz(a | 1u << 31));
    KEEP(__builtin_rotateleft32(a, in[1]));
    KEEP(__builtin_rotateright64((uint64_t)x, 13));
    KEEP(__builtin_abs((int16_t)a));
    KEEP(__builtin_elementwise_max(x, (int64_t)a));
    KEEP(__builtin_elementwise_min(a, 77777u));
    KEEP(__builtin_expect(a, 0));
    KEEP(__builtin_add_overflow(a, 0xf0000000u, &sum));
    KEEP(sum);
    KEEP(__builtin_mul_overflow(x, (int64_t)3, &product));
    KEEP(product);
    KEEP(__builtin_sub_overflow(x, INT64_MAX, &product));
    __asm__("" : "+r"(a));
    KEEP(a);
}

static void loops(void) {
    uint32_t a = 0, b = 1;
    for (int i = 0; i < 20; i++) {
        uint32_t next = a + b * in[i];
        a = b;
        b = next;
    }
    KEEP(a);
}

static void test(void) {
    widths();
    huge();
    intrinsics();
    loops();
}
