/* colorgo.h: hints in the source for a colorgo search. Copy this file into your project.
 *
 *   COLORGO_TARGET();         a place to reach: colorgo reach --marked
 *   COLORGO_STATE(value);     each new value of this integer counts as progress
 *   COLORGO_MAXIMISE(value);  each new high of this integer counts as progress
 *
 * In a build that is not colorgo's, they compile to nothing and do not evaluate their arguments.
 * In colorgo's they are ordinary branches, which its coverage and its solver see like any other.
 */
#ifndef COLORGO_H
#define COLORGO_H

#ifndef __COLORGO__

#define COLORGO_TARGET() ((void)0)
#define COLORGO_STATE(value) ((void)sizeof((value) + 0))
#define COLORGO_MAXIMISE(value) ((void)sizeof((value) + 0))

#else

#pragma clang system_header

static __inline__ __attribute__((unused)) void colorgo_target_mark(void) {}

#define COLORGO_TARGET() colorgo_target_mark()

/* An arm for each remainder. The modulus is prime, so that high bits count too. */
#define COLORGO_STATE(value)                         \
    do {                                             \
        volatile int colorgo_arm_ = 0;               \
        switch ((unsigned long long)(value) % 509) { \
            COLORGO_512_(COLORGO_ARM_)               \
        }                                            \
        (void)colorgo_arm_;                          \
    } while (0)
/* Empty arms would be merged. */
#define COLORGO_ARM_(n) case n: colorgo_arm_ = 0; break;

/* A ladder with a rung for each value up to 128, and then eight for each doubling. */
#define COLORGO_MAXIMISE(value)                         \
    do {                                                \
        long long colorgo_height_ = (long long)(value); \
        COLORGO_512_(COLORGO_RUNG_)                     \
    } while (0)
#define COLORGO_RUNG_(n) if (colorgo_height_ < ((n) < 128 ? (n) : (8LL + (n) % 8) << ((n) < 128 ? 0 : (n) / 8 - 12))) break;

#define COLORGO_8_(f, n) f(n) f(n + 1) f(n + 2) f(n + 3) f(n + 4) f(n + 5) f(n + 6) f(n + 7)
#define COLORGO_64_(f, n)                                                              \
    COLORGO_8_(f, n) COLORGO_8_(f, n + 8) COLORGO_8_(f, n + 16) COLORGO_8_(f, n + 24) \
    COLORGO_8_(f, n + 32) COLORGO_8_(f, n + 40) COLORGO_8_(f, n + 48) COLORGO_8_(f, n + 56)
#define COLORGO_512_(f)                                                           \
    COLORGO_64_(f, 0) COLORGO_64_(f, 64) COLORGO_64_(f, 128) COLORGO_64_(f, 192) \
    COLORGO_64_(f, 256) COLORGO_64_(f, 320) COLORGO_64_(f, 384) COLORGO_64_(f, 448)

#endif

#define COLORGO_MAXIMIZE(value) COLORGO_MAXIMISE(value)

#endif
