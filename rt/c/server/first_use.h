/* A run's prelude is what it does before it first uses its input. No input changes that, except by its size
   in a harness. So one run leaves a checkpoint at the first use, and later ones resume from there. */
#ifndef COLORGO_FIRST_USE_H
#define COLORGO_FIRST_USE_H

#include <stdbool.h>
#include <stddef.h>
#include <ucontext.h>

#include "trace.h"

#pragma GCC visibility push(hidden)

/* Call it before the snapshot. */
bool cg_first_use_init(void);

/* Whether this run has a prelude that is watched. */
bool cg_first_use_pending(void);
/* Starts to watch, and returns whether it can. The input must last for the run. */
bool cg_first_use_watch(const struct cg_input *input);
/* For a harness: the buffer that holds the input, and faults when it is touched. */
const uint8_t *cg_first_use_buffer(void);
/* Whether a fault, or a system call, ends the prelude. */
bool cg_first_use_is_fault(const void *address);
bool cg_first_use_is_call(long number, const long args[6]);
/* Stops watching. */
void cg_first_use_end(void);
/* Leaves a checkpoint, from which a run goes on with a signal's context. */
void cg_first_use_save(const ucontext_t *context, uintptr_t heap_end);
/* Labels the input, after the prelude or in place of it. */
void cg_first_use_begin(const struct cg_input *input);

struct cg_checkpoint;
const struct cg_checkpoint *cg_first_use_find(size_t input_length);
/* Goes on from the checkpoint that has been applied. */
__attribute__((noreturn)) void cg_first_use_resume(void);

#pragma GCC visibility pop

#endif
