/* Turning a run's counters into a list of blocks, and judging what is new in it. */
#include <emmintrin.h>

#include "control.h"

#define CHUNK 64

static uint32_t num_covered;

void cg_coverage_begin(void) { num_covered = 0; }

static inline uint64_t zero_bits(__m128i bytes) {
    return (uint16_t)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_setzero_si128()));
}

/* Returns a bit for each counter of a chunk that is not zero. */
static inline uint64_t counted_in_chunk(const uint8_t *counters) {
    const __m128i *chunk = (const __m128i *)counters;
    __m128i a = _mm_loadu_si128(chunk), b = _mm_loadu_si128(chunk + 1);
    __m128i c = _mm_loadu_si128(chunk + 2), d = _mm_loadu_si128(chunk + 3);
    if (zero_bits(_mm_or_si128(_mm_or_si128(a, b), _mm_or_si128(c, d))) == 0xffff)
        return 0;
    return ~(zero_bits(a) | zero_bits(b) << 16 | zero_bits(c) << 32 | zero_bits(d) << 48);
}

static inline uint64_t counted_in_short_chunk(const uint8_t *counters, uint32_t count) {
    uint64_t bits = 0;
    for (uint32_t i = 0; i < count; i++)
        bits |= (uint64_t)(counters[i] != 0) << i;
    return bits;
}

void cg_coverage_add(uint8_t *counters, uint32_t count, uint32_t first_block) {
    struct cg_covered *covered = CG_TABLE(struct cg_covered, covered);
    uint32_t used = num_covered, capacity = cg_control.request->num_blocks;
    for (uint32_t start = 0; start < count; start += CHUNK) {
        if (count >= CHUNK && start > count - CHUNK)
            start = count - CHUNK; /* the counters that this reads twice have just been cleared */
        uint64_t bits = count >= CHUNK ? counted_in_chunk(counters + start) : counted_in_short_chunk(counters, count);
        for (; bits; bits &= bits - 1) {
            uint32_t i = start + __builtin_ctzll(bits);
            if (used < capacity)
                covered[used++] = (struct cg_covered){first_block + i, counters[i]};
            counters[i] = 0;
        }
    }
    num_covered = used;
}

static const uint8_t bucket_of_count[256] = {
    [1] = 1, [2] = 2, [3] = 4, [4 ... 7] = 8, [8 ... 15] = 16, [16 ... 31] = 32, [32 ... 127] = 64, [128 ... 255] = 128,
};

static inline uint64_t mix(uint64_t x) {
    x *= 0x9e3779b97f4a7c15;
    return (x ^ x >> 32) * 0xd6e8feb86659fd93;
}

void cg_coverage_judge(struct cg_result *result) {
    const struct cg_covered *covered = CG_TABLE(const struct cg_covered, covered);
    uint8_t *seen = CG_TABLE(uint8_t, seen);
    uint32_t *frequency = CG_TABLE(uint32_t, frequency);
    uint32_t count = num_covered, num_blocks = cg_control.request->num_blocks, work = 0;
    bool learn = !(cg_control.request->flags & CG_NO_NOVELTY);
    bool remember = result->outcome != CG_TIMED_OUT; /* the search may try it again with more time */
    uint64_t blocks = 0, counts = 0; /* sums, so that the order of the modules does not matter */
    uint8_t novelty = CG_NOTHING_NEW;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t block = covered[i].block;
        uint8_t bucket = bucket_of_count[(uint8_t)covered[i].count];
        work += covered[i].count;
        blocks += mix(block + 1);
        counts += mix(block + 1) * (2 * bucket + 1);
        if (!learn || block >= num_blocks)
            continue;
        frequency[block] += remember;
        if (bucket & ~seen[block]) {
            if (novelty != CG_NEW_BLOCK)
                novelty = seen[block] ? CG_NEW_COUNT : CG_NEW_BLOCK;
            if (remember)
                seen[block] |= bucket;
        }
    }
    cg_control.progress->num_covered = count;
    result->coverage = counts >> 32 << 32 | blocks >> 32;
    result->work = work;
    result->novelty = novelty;
}
