/* Thinning of hot sites, after QSYM's pruning of basic blocks. A site is a hook in a full body. One that handles labels
   many times in few steps, as in a checksum's loop, is paused: it answers "concrete" without running its program. */
#ifndef COLORGO_THINNING_H
#define COLORGO_THINNING_H

#include <stdint.h>

struct cg_site {
    const uint8_t *program;
    uint32_t until;   /* the path's length at which its pause ends */
    uint32_t left;    /* how many more times it may handle labels */
    uint32_t since;   /* the path's length when it was last given a whole budget */
} __attribute__((aligned(32)));

/* Sites are found by address. They are further apart than an entry is long, so those of one loop do not collide. */
#define CG_SITES_SIZE 0x4000
#define CG_SITE_MASK 0x3fe0

/* This lies just before cg_hot, outside what a restore puts back. */
struct cg_thinning {
    uint32_t budget, from, budget_from;
    struct cg_site sites[CG_SITES_SIZE / sizeof(struct cg_site)];
};

#pragma GCC visibility push(hidden)

/* Sets each site's budget for the run that begins, and a fresh one for when the path is `from` steps long.
   With a budget of zero nothing is thinned. */
void cg_thinning_begin(uint32_t budget, uint32_t from, uint32_t budget_from);

/* Counts a run of a program that has handled a label, and that could have been left out. It may pause the site. */
void cg_thinning_count(const uint8_t *program);

#pragma GCC visibility pop

#endif
