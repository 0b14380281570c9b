#include <stdatomic.h>

#include "keep.h"

struct record { uint16_t kind; uint32_t size; char name[200]; };

static const uint16_t squares[16] = {0, 1, 4, 9, 16, 25, 36, 49, 64, 81, 100, 121, 144, 169, 196, 225};

static void copies(void) {
    struct record a = {in[0], in[1] * 999u, {0}}, b;
    memcpy(a.name + 150, in, 20);
    b = a;
    KEEP(b.size);
    KEEP(b.name[160]);
    memmove(b.name + 151, b.name + 150, 19);
    KEEP(b.name[169]);
    memset(b.name, in[9], 7);
    uint64_t mixed;
    memcpy(&mixed, b.name + 4, 8);
    KEEP(mixed);

    char *pages = (char *)calloc(3, 4096), *edge = pages + 8192 - (uintptr_t)pages % 4096;
    struct unaligned { uint32_t value; } __attribute__((packed)) *across = (struct unaligned *)(edge - 1);
    across->value = a.size;
    KEEP(across->value);
    KEEP(edge[1]);
    free(pages);
}

static void tables(void) {
    int local[8] = {3, 1, 4, 1, 5, 9, 2, 6};
    KEEP(squares[in[4] & 15]);
    KEEP(local[in[5] % 8]);
    int count = 4 + (int)strlen("four"), variable[count];
    for (int i = 0; i < count; i++)
        variable[i] = i * i;
    KEEP(variable[in[6] & 7]);
    const unsigned char *cursor = in + (in[7] & 31);
    KEEP(cursor + 2 - in);
}

static void atomics(void) {
    static _Atomic unsigned shared;
    shared = in[10];
    KEEP(atomic_fetch_add(&shared, in[11]));
    KEEP(atomic_exchange(&shared, in[12] * 3u));
    atomic_fetch_xor(&shared, 5);
    unsigned expected = 1000;
    KEEP(atomic_compare_exchange_strong(&shared, &expected, 7));
    KEEP(expected);
    atomic_compare_exchange_strong(&shared, &expected, in[13]);
    KEEP(shared);
}

static void test(void) {
    copies();
    tables();
    atomics();
}
