#define _GNU_SOURCE
#include "reserve.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "kernel.h"

#define LARGEST_ARENA ((size_t)1 << 38)
/* The filter, the tables and a modest snapshot fit in this. internal/executor/limits.go counts on it. */
#define SMALLEST_ARENA ((size_t)5500 << 20)

uintptr_t cg_reserve_start, cg_reserve_end;

/* The count of bytes handed out lies in the arena itself, so that a restore does not rewind it. */
static _Atomic size_t *used(void) { return (_Atomic size_t *)cg_reserve_start; }

static int make_writable(uintptr_t start, size_t size) {
    return cg_syscall(SYS_mprotect, start, size, PROT_READ | PROT_WRITE) == 0;
}

/* Under `ulimit -v`, half of the address space is left to the program if that can be. */
static int map_arena(void) {
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    cg_syscall(SYS_getrlimit, RLIMIT_AS, &limit);
    for (size_t size = limit.rlim_cur / 2 < LARGEST_ARENA ? limit.rlim_cur / 2 : LARGEST_ARENA;; size /= 2) {
        size = size < SMALLEST_ARENA ? SMALLEST_ARENA : cg_round_to_pages(size);
        long start = cg_syscall(SYS_mmap, 0, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (start > 0 && make_writable(start, CG_PAGE)) {
            cg_reserve_start = start;
            cg_reserve_end = start + size;
            *used() = CG_PAGE;
            return 1;
        }
        if (size == SMALLEST_ARENA)
            return 0;
    }
}

void *cg_reserve(size_t size) {
    if (size > LARGEST_ARENA || (!cg_reserve_start && !map_arena()))
        return NULL;
    size = cg_round_to_pages(size);
    uintptr_t start = cg_reserve_start + atomic_fetch_add(used(), size);
    if (start + size > cg_reserve_end || !make_writable(start, size))
        return NULL;
    return (void *)start;
}
