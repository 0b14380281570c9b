/* Asking the kernel which pages are in memory, and whose they are. */
#ifndef COLORGO_PAGEMAP_H
#define COLORGO_PAGEMAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

/* The bits of an entry. */
#define CG_PAGE_PRESENT (1ull << 63)
#define CG_PAGE_SWAPPED (1ull << 62)
#define CG_PAGE_OF_FILE (1ull << 61)
#define CG_PAGE_EXCLUSIVE (1ull << 56)

struct cg_range {
    uintptr_t start, end;
};

/* Opens this process's page map. A fork must open its own. */
bool cg_pagemap_open(void);
bool cg_pagemap_read(uintptr_t start, uint64_t *entries, size_t count);

/* Lists up to count ranges of the pages in `rest` that hold data, and moves its start past them. Unlike
   reading, this passes over terabytes of untouched pages at once. It returns -1 before Linux 6.7. */
long cg_pagemap_scan(struct cg_range *rest, struct cg_range *found, size_t count);
#define CG_MOST_SCANNED 64

#pragma GCC visibility pop

#endif
