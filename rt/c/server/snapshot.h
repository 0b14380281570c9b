/* Saving and restoring the private memory of the process. */
#ifndef COLORGO_SNAPSHOT_H
#define COLORGO_SNAPSHOT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

/* Pages of the heap up to this far past the snapshot's break stay mapped between runs. */
#define CG_KEPT_HEAP ((uintptr_t)64 << 20)

/* Call these on a stack from cg_reserve, in a process that has just been forked and has one thread. */
bool cg_snapshot_take(void);
/* Whether a range was set aside, with no access, when the snapshot was taken. */
bool cg_snapshot_reserves(uintptr_t start, size_t size);
/* Makes anonymous pages zeros, until the next restore. */
bool cg_snapshot_discard(uintptr_t start, size_t size);
/* Shows each range that may differ from the snapshot, with its copy there, which is null for zeros. */
bool cg_snapshot_visit_changes(uintptr_t heap_end, void (*visit)(const void *start, const void *copy, size_t size));
/* The heap from heap_end on must be as the run found it. */
void cg_snapshot_restore(uintptr_t heap_end);

#pragma GCC visibility pop

#endif
