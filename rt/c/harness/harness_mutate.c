/* libFuzzer's own mutation, which custom mutators and some harnesses call. */
#include <string.h>

#include "harness.h"

/* xorshift, from a fixed start: a run must be the same when it is replayed. */
static size_t below(size_t limit) {
    static uint64_t state = 0x9e3779b97f4a7c15;
    state += __colorgo_mutation_seed;
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return (state >> 16) % limit;
}

static size_t insert_bytes(uint8_t *data, size_t size, size_t room) {
    enum { MOST_INSERTED = 8 };
    size_t at = below(size + 1), count = 1 + below(room < MOST_INSERTED ? room : MOST_INSERTED);
    memmove(data + at + count, data + at, size - at);
    memset(data + at, below(256), count);
    return size + count;
}

static size_t erase_bytes(uint8_t *data, size_t size) {
    size_t count = 1 + below(size / 2), at = below(size - count + 1);
    memmove(data + at, data + at + count, size - at - count);
    return size - count;
}

static void copy_part(uint8_t *data, size_t size) {
    size_t count = 1 + below(size / 2);
    size_t from = below(size - count + 1), to = below(size - count + 1);
    memmove(data + to, data + from, count);
}

/* Returns the new size, which is at least one and at most max_size. */
__attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size) {
    enum { INSERT, ERASE, COPY, FLIP_BIT, ADD, CHANGE_BYTE, NUM_EDITS };
    if (max_size == 0)
        return 0;
    if (size > max_size)
        size = max_size;
    size_t edit = size ? below(NUM_EDITS) : INSERT;
    if (edit == INSERT && size < max_size)
        return insert_bytes(data, size, max_size - size);
    if (edit == ERASE && size > 1)
        return erase_bytes(data, size);
    uint8_t *byte = data + below(size);
    if (edit == COPY && size > 1)
        copy_part(data, size);
    else if (edit == FLIP_BIT)
        *byte ^= 1 << below(8);
    else if (edit == ADD)
        *byte += below(2) ? 1 + below(10) : 255 - below(10);
    else
        *byte ^= 1 + below(255);
    return size;
}
