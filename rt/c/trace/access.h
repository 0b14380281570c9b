/* What stands behind the accesses through labelled addresses that trace.h declares. */
#ifndef COLORGO_ACCESS_H
#define COLORGO_ACCESS_H

#include "trace.h"

#pragma GCC visibility push(hidden)

/* The values that a label can take: each is congruent, modulo two to its width, to a number from
   low to high that differs from the value seen by a multiple of stride. A constant's stride is zero. */
struct cg_range {
    int64_t low, high;
    uint64_t stride;
    bool chooses_pointer; /* one of its terms picks among pointers, which may be to different objects */
};

/* Bounds that say nothing. Sums of a few of them do not overflow. */
#define CG_UNBOUNDED ((int64_t)1 << 60)

struct cg_range cg_range_of(cg_label label);

void cg_access_init(void);
void cg_access_begin(void);

#pragma GCC visibility pop

#endif
