#include <emmintrin.h>

#include "keep.h"

typedef int32_t four __attribute__((vector_size(16)));

static four add(four a, four b) { return a + b; }
static uint64_t fold(__m128i v) { return (uint64_t)_mm_cvtsi128_si64(_mm_xor_si128(v, _mm_srli_si128(v, 8))); }

static void test(void) {
    four v = {in[0], in[1], 3, in[2]};
    KEEP(add(v, v * 7)[3]);
    KEEP((v > 9)[0]);
    KEEP(__builtin_shufflevector(v, v << 2, 7, 2, 1, 0)[0]);
    for (int i = 0; i < 2; i++)
        v[i + 1] = v[i] + 1;
    KEEP(v[2]);

    __m128i a = _mm_loadu_si128((const __m128i *)in), b = _mm_loadu_si128((const __m128i *)(in + 17));
    KEEP(_mm_movemask_epi8(_mm_cmpeq_epi8(a, _mm_set1_epi8('"'))));
    KEEP(_mm_movemask_epi8(a));
    KEEP(fold(_mm_unpacklo_epi8(a, _mm_setzero_si128())));
    KEEP(fold(_mm_adds_epi16(a, b)) ^ fold(_mm_subs_epi8(a, b)));
    KEEP(fold(_mm_adds_epu8(a, b)) ^ fold(_mm_subs_epu16(a, b)));
    KEEP(fold(_mm_packs_epi32(a, b)) ^ fold(_mm_packus_epi16(b, a)));
    KEEP(fold(_mm_madd_epi16(a, b)));
    KEEP(fold(_mm_mulhi_epi16(a, b)) ^ fold(_mm_mulhi_epu16(b, b)));
    KEEP(fold(_mm_avg_epu8(a, b)));
    KEEP(fold(_mm_sad_epu8(a, b)));
    KEEP(fold(_mm_slli_epi16(a, 3)) ^ fold(_mm_srai_epi32(b, 40)) ^ fold(_mm_srli_epi64(a, 9)));
    KEEP(fold(_mm_min_epu8(a, b)));
    KEEP(_mm_extract_epi16(_mm_shuffle_epi32(a, 0x1b), 5));
    __m128 reals = _mm_mul_ps(_mm_cvtepi32_ps((__m128i)v), _mm_set1_ps(1.5f));
    KEEP(fold(_mm_cvttps_epi32(_mm_max_ps(reals, _mm_set1_ps(20)))));
    unsigned char out[16];
    _mm_storeu_si128((__m128i *)out, _mm_add_epi8(a, b));
    KEEP(out[15]);
}
