/* Memory for the runtime's own use. */
#ifndef COLORGO_RESERVE_H
#define COLORGO_RESERVE_H

#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

/* Returns zeroed pages that cost nothing until they are touched, or NULL. They are never freed,
   snapshots leave them alone, and they do not count against the program's memory limit. */
void *cg_reserve(size_t size);

/* Is shown a range of such memory that a checkpoint must hold. */
typedef void cg_keeper(const void *start, size_t size);

/* The addresses from which cg_reserve takes its memory. */
extern uintptr_t cg_reserve_start, cg_reserve_end;

#pragma GCC visibility pop

#endif
