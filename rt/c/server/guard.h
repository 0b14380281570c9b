/* The guard stands between a run and the kernel while one process does many runs. It lets harmless
   system calls through, notes how to undo some others, and gives the run up at any of the rest. */
#ifndef COLORGO_GUARD_H
#define COLORGO_GUARD_H

#include <stdbool.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

/* Call these before the snapshot and after it. */
void cg_guard_prepare(void);
bool cg_guard_install(void);

/* Undoes what a run did outside memory. It returns how far the run grew the heap. */
uintptr_t cg_guard_undo(void);

bool cg_guard_opened_for_writing(void);
/* Returns how far the run has grown the heap, or zero if it has changed more than its memory. */
uintptr_t cg_guard_only_heap(void);

/* The timer ends a run that has used up its limit of processor time. */
#define CG_TIMER_SIGNAL 64
bool cg_timer_create(void);
void cg_timer_begin_run(uint64_t limit);
void cg_timer_end_run(void);
/* While it is held, no run is ended. */
void cg_timer_hold(bool held);
/* Stops the ticks, and returns what resuming takes. */
uint64_t cg_timer_pause(void);
void cg_timer_resume(uint64_t period);

/* The guard's parts. A function that takes a call's arguments returns the call's result. */

bool cg_filter_install(void);
/* From now on it also sends the calls that may open or read the input. */
bool cg_filter_input_calls(void);

long cg_guard_clock(long number, const long args[6]);

/* Has the clocks go on from where a checkpoint left them. */
void cg_guard_clock_resume(void);

void cg_mappings_prepare(void);
long cg_guard_brk(uintptr_t end);
long cg_guard_mapping(long number, const long args[6]);
uintptr_t cg_mappings_undo(void);
uintptr_t cg_mappings_only_heap(void);

#pragma GCC visibility pop

#endif
