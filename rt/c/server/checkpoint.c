#include "checkpoint.h"

#include "kernel.h"
#include "reserve.h"

#define CHUNK 1024
#define MAX_BYTES ((size_t)128 << 20)
#define MAX_CHUNKS (1 << 21)
#define CHECKPOINT_BITS 14
#define RECENT_BITS 17

struct chunk {
    char *start;
    uint32_t offset, size; /* in the store's bytes */
};

struct cg_checkpoint {
    uint64_t key;
    uint32_t first, end; /* its chunks */
};

static struct store {
    uint32_t num_bytes, num_chunks;
    bool full;
    struct cg_checkpoint draft;
    struct cg_checkpoint checkpoints[1 << CHECKPOINT_BITS]; /* one displaces another with the same hash */
    uint32_t recent[1 << RECENT_BITS];                      /* by family and address: the last chunk that was stored */
    struct chunk chunks[MAX_CHUNKS];
    char bytes[MAX_BYTES];
} *store;

bool cg_checkpoints_init(void) { return (store = cg_reserve(sizeof *store)) != NULL; }

static uint64_t key_of(uint32_t family, uint32_t number) { return (uint64_t)(family + 1) << 32 | number; }
static size_t hash(uint64_t key, unsigned bits) { return key * 0x9e3779b97f4a7c15 >> (64 - bits); }

/* A sanitizer would intercept memcmp. */
static bool same(const char *a, const char *b, size_t size) {
    typedef uint64_t __attribute__((may_alias, aligned(1))) word;
    uint64_t difference = 0;
    size_t i = 0;
    for (; i + sizeof(word) <= size; i += sizeof(word))
        difference |= *(const word *)(a + i) ^ *(const word *)(b + i);
    for (; i < size; i++)
        difference |= a[i] ^ b[i];
    return !difference;
}

void cg_checkpoint_begin(uint32_t family, uint32_t number) {
    store->draft = (struct cg_checkpoint){key_of(family, number), store->num_chunks, 0};
}

static void keep_chunk(char *start, uint32_t size) {
    if ((store->full |= store->num_chunks == MAX_CHUNKS || store->num_bytes + CHUNK > MAX_BYTES))
        return;
    uint32_t *recent = &store->recent[hash((uintptr_t)start + (store->draft.key >> 32), RECENT_BITS)];
    struct chunk chunk = store->chunks[*recent];
    if (*recent >= store->num_chunks || chunk.start != start || chunk.size != size || !same(start, store->bytes + chunk.offset, size)) {
        chunk = (struct chunk){start, store->num_bytes, size};
        cg_copy(store->bytes + chunk.offset, start, size);
        store->num_bytes += (size + 63) & ~63u;
        *recent = store->num_chunks;
    }
    store->chunks[store->num_chunks++] = chunk;
}

static size_t next_chunk(size_t left) { return left < CHUNK ? left : CHUNK; }

void cg_checkpoint_keep(const void *start, size_t size) {
    for (size_t done = 0; done < size; done += CHUNK)
        keep_chunk((char *)start + done, next_chunk(size - done));
}

void cg_checkpoint_keep_changes(const void *start, const void *copy, size_t size) {
    static const char zeros[CHUNK];
    for (size_t done = 0; done < size; done += CHUNK)
        if (!same((const char *)start + done, copy ? (const char *)copy + done : zeros, next_chunk(size - done)))
            keep_chunk((char *)start + done, next_chunk(size - done));
}

void cg_checkpoint_end(void) {
    if (store->full) {
        cg_fill(store->checkpoints, 0, sizeof store->checkpoints);
        store->num_bytes = store->num_chunks = store->full = 0;
        return;
    }
    store->draft.end = store->num_chunks;
    store->checkpoints[hash(store->draft.key, CHECKPOINT_BITS)] = store->draft;
}

const struct cg_checkpoint *cg_checkpoint_find(uint32_t family, uint32_t number) {
    const struct cg_checkpoint *checkpoint = &store->checkpoints[hash(key_of(family, number), CHECKPOINT_BITS)];
    return checkpoint->key == key_of(family, number) ? checkpoint : NULL;
}

void cg_checkpoint_apply(const struct cg_checkpoint *checkpoint) {
    const struct chunk *next = store->chunks + checkpoint->first, *end = store->chunks + checkpoint->end;
    while (next < end) {
        struct chunk whole = *next++;
        for (; next < end && next->start == whole.start + whole.size && next->offset == whole.offset + whole.size; next++)
            whole.size += next->size;
        cg_copy(whole.start, store->bytes + whole.offset, whole.size);
    }
}
