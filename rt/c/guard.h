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

/* The guard's parts. A function that takes a call's arguments returns the call's result. */

bool cg_filter_install(void);

void cg_mappings_prepare(void);
long cg_guard_brk(uintptr_t end);
long cg_guard_mapping(long number, const long args[6]);
uintptr_t cg_mappings_undo(void);

#pragma GCC visibility pop

#endif
