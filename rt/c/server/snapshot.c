/* A fork leaves every private page shared or absent, so the first write to each one faults, and
   makes it the runner's own. Only such "dirty" pages are restored. /proc/self/pagemap lists them,
   and is read again only when the count of faults has moved. */
#define _GNU_SOURCE
#include "snapshot.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "control.h"
#include "kernel.h"
#include "pagemap.h"
#include "reserve.h"

#define MAX_REGIONS 1024
#define MAX_MAPS_SIZE (1 << 20)
#define MAX_PAGES (((size_t)16 << 30) / CG_PAGE)
#define MAX_SCANNED_PAGES (((size_t)32 << 40) / CG_PAGE) /* enough for AddressSanitizer's shadow */
#define MAX_EXTENTS (1 << 22)
#define MAX_RESERVED 256
#define MAX_SAVED_PAGES (((size_t)512 << 20) / CG_PAGE)
#define ENTRIES_AT_ONCE 1024
#define POPULATE_WRITE 23 /* an advice that older headers lack */

/* One greedy run must not slow all later ones, so now and then pages that began as zeros are given back. */
#define RUNS_BETWEEN_TRIMS 4096
#define PAGES_WORTH_TRIMMING 64

struct region {
    uintptr_t start;
    size_t pages;
    bool anonymous;
    size_t first_page; /* in `slots` */
};

/* Dirty pages that lie side by side, as do their saved copies. */
struct extent {
    char *start;
    const char *saved; /* null for zeros */
    size_t size;
};

static struct snapshot {
    size_t num_regions, num_pages, num_saved, num_extents, num_reserved;
    bool can_scan;
    long faults;
    unsigned runs;
    /* The pages by which runs grow the heap, and the first of their extents. */
    struct region heap;
    size_t first_heap_extent;

    uint32_t *slots; /* for each page: zero if it holds zeros, or else one more than its index in `saved` */
    char *saved;
    struct extent *extents;
    struct cg_range reserved[MAX_RESERVED]; /* address space with no access, which an allocator has set aside */
    struct region regions[MAX_REGIONS];
} *snapshot;

static long count_faults(void) {
    struct rusage usage;
    cg_syscall(SYS_getrusage, RUSAGE_THREAD, &usage);
    return usage.ru_minflt + usage.ru_majflt;
}

typedef bool page_visitor(const struct region *region, size_t page, uint64_t entry);

static inline bool visit_range(const struct region *region, size_t first, size_t end, page_visitor *visit) {
    uint64_t entries[ENTRIES_AT_ONCE];
    for (; first < end; first += ENTRIES_AT_ONCE) {
        size_t count = end - first < ENTRIES_AT_ONCE ? end - first : ENTRIES_AT_ONCE;
        if (!cg_pagemap_read(region->start + first * CG_PAGE, entries, count))
            return false;
        for (size_t i = 0; i < count; i++)
            if (!visit(region, first + i, entries[i]))
                return false;
    }
    return true;
}

/* Of a large anonymous region it may leave out the pages that have never been written. */
static inline bool visit_pages(const struct region *region, page_visitor *visit) {
    if (!region->anonymous || region->pages <= ENTRIES_AT_ONCE || !snapshot->can_scan)
        return visit_range(region, 0, region->pages, visit);
    struct cg_range rest = {region->start, region->start + region->pages * CG_PAGE}, found[CG_MOST_SCANNED];
    while (rest.start < rest.end) {
        long count = cg_pagemap_scan(&rest, found, CG_MOST_SCANNED);
        if (count < 0)
            return false;
        for (const struct cg_range *range = found; range < found + count; range++)
            if (!visit_range(region, (range->start - region->start) / CG_PAGE, (range->end - region->start) / CG_PAGE, visit))
                return false;
    }
    return true;
}

static bool assign_slot(const struct region *region, size_t page, uint64_t entry) {
    if (region->anonymous && !(entry & (CG_PAGE_PRESENT | CG_PAGE_SWAPPED)))
        return true;
    if (snapshot->num_saved == MAX_SAVED_PAGES)
        return false;
    snapshot->slots[region->first_page + page] = ++snapshot->num_saved;
    return true;
}

static char *saved_copy(const struct region *region, size_t page) {
    uint32_t slot = region == &snapshot->heap ? 0 : snapshot->slots[region->first_page + page];
    return slot ? snapshot->saved + (slot - 1) * CG_PAGE : NULL;
}

static bool is_dirty(uint64_t entry) {
    bool own = (entry & (CG_PAGE_PRESENT | CG_PAGE_OF_FILE | CG_PAGE_EXCLUSIVE)) == (CG_PAGE_PRESENT | CG_PAGE_EXCLUSIVE);
    return own || entry & CG_PAGE_SWAPPED;
}

static bool note_if_dirty(const struct region *region, size_t page, uint64_t entry) {
    if (!is_dirty(entry))
        return true;
    struct extent next = {(char *)region->start + page * CG_PAGE, saved_copy(region, page), CG_PAGE};
    if (snapshot->num_extents > snapshot->first_heap_extent) {
        struct extent *last = &snapshot->extents[snapshot->num_extents - 1];
        if (last->start + last->size == next.start && next.saved == (last->saved ? last->saved + last->size : NULL)) {
            last->size += CG_PAGE;
            return true;
        }
    }
    if (snapshot->num_extents == MAX_EXTENTS)
        return false;
    snapshot->extents[snapshot->num_extents++] = next;
    return true;
}

/* Pages of the heap past this run's end are clean, whoever owns them. */
static bool find_dirty_pages(uintptr_t heap_end) {
    snapshot->num_extents = snapshot->first_heap_extent = 0;
    for (size_t i = 0; i < snapshot->num_regions; i++)
        if (!visit_pages(&snapshot->regions[i], note_if_dirty))
            return false;
    snapshot->first_heap_extent = snapshot->num_extents;
    snapshot->heap.pages = (heap_end - snapshot->heap.start) / CG_PAGE;
    return visit_pages(&snapshot->heap, note_if_dirty);
}

static bool add_region(uintptr_t start, uintptr_t end, bool anonymous) {
    if (start >= end)
        return true;
    size_t pages = (end - start) / CG_PAGE;
    if (snapshot->num_regions == MAX_REGIONS || snapshot->num_pages + pages > (snapshot->can_scan ? MAX_SCANNED_PAGES : MAX_PAGES) ||
        (!anonymous && pages > MAX_PAGES))
        return false;
    snapshot->regions[snapshot->num_regions++] = (struct region){start, pages, anonymous, snapshot->num_pages};
    snapshot->num_pages += pages;
    return true;
}

/* Takes a line such as "7f00-7f10 rw-p 00000000 00:00 0 [heap]". */
static bool add_mapping(char *line) {
    uintptr_t start = strtoul(line, &line, 16), end = strtoul(line + 1, &line, 16);
    bool anonymous = strncmp(strchr(line + 6, ' '), " 00:00 0", 8) == 0;
    if (anonymous && strncmp(line, " ---p", 5) == 0 && snapshot->num_reserved < MAX_RESERVED)
        snapshot->reserved[snapshot->num_reserved++] = (struct cg_range){start, end};
    if (line[2] != 'w' || line[4] != 'p')
        return true;
    return add_region(start, end < cg_reserve_start ? end : cg_reserve_start, anonymous) &&
           add_region(start > cg_reserve_end ? start : cg_reserve_end, end, anonymous);
}

static bool find_regions(void) {
    char *maps = cg_reserve(MAX_MAPS_SIZE);
    long fd = cg_syscall(SYS_open, "/proc/self/maps", O_RDONLY), size = 0, count = -1;
    while (maps && (count = cg_syscall(SYS_read, fd, maps + size, MAX_MAPS_SIZE - 1 - size)) > 0)
        size += count;
    cg_syscall(SYS_close, fd);
    if (count < 0 || size == MAX_MAPS_SIZE - 1)
        return false;
    for (char *line = maps, *end; (end = strchr(line, '\n')); line = end + 1)
        if (!add_mapping(line))
            return false;
    return true;
}

static bool save_page(const struct region *region, size_t page, uint64_t entry) {
    (void)entry;
    if (saved_copy(region, page))
        cg_copy(saved_copy(region, page), (char *)region->start + page * CG_PAGE, CG_PAGE);
    return true;
}

static bool save_pages(void) {
    snapshot->slots = cg_reserve(snapshot->num_pages * sizeof *snapshot->slots);
    snapshot->extents = cg_reserve(MAX_EXTENTS * sizeof *snapshot->extents);
    if (!snapshot->slots || !snapshot->extents)
        return false;
    for (size_t i = 0; i < snapshot->num_regions; i++)
        if (!visit_pages(&snapshot->regions[i], assign_slot))
            return false;
    if (!(snapshot->saved = cg_reserve(snapshot->num_saved * CG_PAGE)))
        return false;
    cg_syscall(SYS_madvise, snapshot->saved, snapshot->num_saved * CG_PAGE, POPULATE_WRITE);
    for (size_t i = 0; i < snapshot->num_regions; i++)
        if (!visit_pages(&snapshot->regions[i], save_page))
            return false;
    return true;
}

/* Sandboxes that imitate Linux may neither count faults nor tell whose a page is. */
static bool kernel_shows_writes(void) {
    long faults = count_faults();
    uint64_t entry = 0;
    *(volatile char *)snapshot->extents = 1;
    cg_pagemap_read((uintptr_t)snapshot->extents, &entry, 1);
    return count_faults() != faults && entry & CG_PAGE_EXCLUSIVE;
}

bool cg_snapshot_take(void) {
    if (!(snapshot = cg_reserve(sizeof *snapshot)))
        return false;
    cg_syscall(SYS_prctl, PR_SET_THP_DISABLE, 1); /* one write would dirty 512 pages */
    snapshot->heap.start = cg_round_to_pages(cg_syscall(SYS_brk, 0));
    if (!cg_pagemap_open())
        return false;
    snapshot->can_scan = cg_pagemap_scan(&(struct cg_range){0, CG_PAGE}, &(struct cg_range){0}, 1) >= 0;
    return find_regions() && save_pages() && kernel_shows_writes();
}

static bool lies_in(uintptr_t start, size_t size, struct cg_range range) {
    return range.start <= start && start <= range.end && size <= range.end - start;
}

bool cg_snapshot_reserves(uintptr_t start, size_t size) {
    if (start < cg_reserve_end && start + size > cg_reserve_start)
        return false;
    for (size_t i = 0; i < snapshot->num_reserved; i++)
        if (lies_in(start, size, snapshot->reserved[i]))
            return true;
    return false;
}

static bool clear_page(const struct region *region, size_t page, uint64_t entry) {
    if (is_dirty(entry) || saved_copy(region, page))
        cg_fill((char *)region->start + page * CG_PAGE, 0, CG_PAGE);
    return true;
}

bool cg_snapshot_discard(uintptr_t start, size_t size) {
    for (const struct region *region = snapshot->regions; region < snapshot->regions + snapshot->num_regions; region++) {
        if (!region->anonymous || !lies_in(start, size, (struct cg_range){region->start, region->start + region->pages * CG_PAGE}))
            continue;
        /* A page that was given back would not be restored. At exit, a sanitizer clears such pages for a large global. */
        size_t first = (start - region->start) / CG_PAGE, end = first + cg_round_to_pages(size) / CG_PAGE;
        for (size_t page = first; page < end; page++)
            if (saved_copy(region, page))
                return start % CG_PAGE == 0 && visit_range(region, first, end, clear_page);
        snapshot->faults = -1; /* the list of dirty pages is out of date */
        return cg_syscall(SYS_madvise, start, size, MADV_DONTNEED) == 0;
    }
    return false;
}

static void trim(uintptr_t heap_end) {
    if (!find_dirty_pages(heap_end))
        cg_give_up();
    size_t pages = 0;
    for (size_t i = 0; i < snapshot->num_extents; i++)
        if (!snapshot->extents[i].saved)
            pages += snapshot->extents[i].size / CG_PAGE;
    if (pages < PAGES_WORTH_TRIMMING)
        return;
    for (size_t i = 0; i < snapshot->num_extents; i++)
        if (!snapshot->extents[i].saved)
            cg_syscall(SYS_madvise, snapshot->extents[i].start, snapshot->extents[i].size, MADV_DONTNEED);
    if (!find_dirty_pages(heap_end))
        cg_give_up();
}

bool cg_snapshot_visit_changes(uintptr_t heap_end, void (*visit)(const void *start, const void *copy, size_t size)) {
    snapshot->faults = -1; /* the run goes on */
    if (heap_end > snapshot->heap.start + CG_KEPT_HEAP || !find_dirty_pages(heap_end))
        return false;
    for (const struct extent *extent = snapshot->extents; extent < snapshot->extents + snapshot->num_extents; extent++)
        visit(extent->start, extent->saved, extent->size);
    return true;
}

void cg_snapshot_restore(uintptr_t heap_end) {
    struct snapshot *s = snapshot;
    if (heap_end > s->heap.start + CG_KEPT_HEAP)
        heap_end = s->heap.start + CG_KEPT_HEAP;
    long faults = count_faults();
    bool known = faults == s->faults && heap_end <= s->heap.start + s->heap.pages * CG_PAGE;
    if (!known && !find_dirty_pages(heap_end))
        cg_give_up();
    s->faults = faults;
    if (++s->runs % RUNS_BETWEEN_TRIMS == 0)
        trim(heap_end);
    for (size_t i = 0; i < s->first_heap_extent; i++) {
        const struct extent *extent = &s->extents[i];
        if (extent->saved)
            cg_copy(extent->start, extent->saved, extent->size);
        else
            cg_fill(extent->start, 0, extent->size);
    }
    for (size_t i = s->first_heap_extent; i < s->num_extents && (uintptr_t)s->extents[i].start < heap_end; i++) {
        size_t used = heap_end - (uintptr_t)s->extents[i].start;
        cg_fill(s->extents[i].start, 0, used < s->extents[i].size ? used : s->extents[i].size);
    }
}
