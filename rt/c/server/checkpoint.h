/* Checkpoints: what a run has changed since the snapshot, saved so that later runs can start from there. */
#ifndef COLORGO_CHECKPOINT_H
#define COLORGO_CHECKPOINT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

struct cg_checkpoint;

/* Call it before the snapshot. */
bool cg_checkpoints_init(void);

/* Checkpoints of one family are expected to be much alike, and share the memory in which they agree. */
void cg_checkpoint_begin(uint32_t family, uint32_t number);
void cg_checkpoint_keep(const void *start, size_t size);
/* Keeps only what differs from a copy, or if that is null, from zeros. */
void cg_checkpoint_keep_changes(const void *start, const void *copy, size_t size);
void cg_checkpoint_end(void);

/* Returns null if there is none. Old ones are dropped when memory runs out. */
const struct cg_checkpoint *cg_checkpoint_find(uint32_t family, uint32_t number);
/* Call it on a stack from cg_reserve, after a restore. */
void cg_checkpoint_apply(const struct cg_checkpoint *checkpoint);

#pragma GCC visibility pop

#endif
