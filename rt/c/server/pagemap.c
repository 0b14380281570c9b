#define _GNU_SOURCE
#include "pagemap.h"

#include <fcntl.h>
#include <sys/ioctl.h>

#include "control.h"
#include "kernel.h"

/* The kernel's PAGEMAP_SCAN, which older headers lack. */
struct scan_request {
    uint64_t size, flags, start, end, walk_end, found, found_count, max_pages;
    uint64_t inverted, all_of, any_of, returned;
};

struct scanned_range {
    uint64_t start, end, categories;
};

#define SCAN _IOWR('f', 16, struct scan_request)
enum { IS_PRESENT = 1 << 3, IS_SWAPPED = 1 << 4, IS_SHARED_ZEROS = 1 << 5 };

bool cg_pagemap_open(void) {
    long fd = cg_syscall(SYS_open, "/proc/self/pagemap", O_RDONLY);
    bool moved = cg_syscall(SYS_dup3, fd, cg_fd(CG_SLOT_PAGEMAP), O_CLOEXEC) >= 0;
    cg_syscall(SYS_close, fd);
    return moved;
}

bool cg_pagemap_read(uintptr_t start, uint64_t *entries, size_t count) {
    long size = count * sizeof *entries;
    return cg_syscall(SYS_pread64, cg_fd(CG_SLOT_PAGEMAP), entries, size, start / CG_PAGE * sizeof *entries) == size;
}

long cg_pagemap_scan(struct cg_range *rest, struct cg_range *found, size_t count) {
    struct scanned_range scanned[CG_MOST_SCANNED];
    struct scan_request request = {
        .size = sizeof request,
        .start = rest->start,
        .end = rest->end,
        .found = (uintptr_t)scanned,
        .found_count = count < CG_MOST_SCANNED ? count : CG_MOST_SCANNED,
        .inverted = IS_SHARED_ZEROS,
        .all_of = IS_SHARED_ZEROS,
        .any_of = IS_PRESENT | IS_SWAPPED,
    };
    long listed = cg_syscall(SYS_ioctl, cg_fd(CG_SLOT_PAGEMAP), SCAN, &request);
    if (listed < 0)
        return -1;
    for (long i = 0; i < listed; i++)
        found[i] = (struct cg_range){scanned[i].start, scanned[i].end};
    rest->start = (size_t)listed < request.found_count ? rest->end : found[listed - 1].end;
    return listed;
}
