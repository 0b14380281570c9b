/* The guard's care of the heap, and of the mappings that a run makes. */
#define _GNU_SOURCE
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "control.h"
#include "guard.h"
#include "kernel.h"
#include "reserve.h"
#include "snapshot.h"

#define MAX_MAPPINGS 1024
#define SMALLEST_MAPPED_BLOCK (16 << 20)
#define HEAP_STEP (256 << 10)

struct range {
    uintptr_t start, end;
};

/* The break that the run believes in. The kernel's stays further out. */
static uintptr_t first_break, run_break;
static size_t num_mappings;

/* What outlasts a restore, or is too large for one. */
static struct {
    uintptr_t kernel_break;
    struct range mappings[MAX_MAPPINGS];
} *lasting;

void cg_mappings_prepare(void) {
    /* Pages of the heap can be kept from run to run, where mapped blocks would fault each time. */
    mallopt(M_MMAP_THRESHOLD, SMALLEST_MAPPED_BLOCK);
    mallopt(M_TRIM_THRESHOLD, INT32_MAX);
    mallopt(M_TOP_PAD, HEAP_STEP);
    void *volatile first_block = malloc(1);
    free(first_block);
    if (!(lasting = cg_reserve(sizeof *lasting)))
        cg_fail(ENOMEM);
    first_break = run_break = lasting->kernel_break = cg_syscall(SYS_brk, 0);
}

long cg_guard_brk(uintptr_t end) {
    if (end == 0)
        return run_break;
    if (end < run_break) /* growing again would have to give zeros */
        cg_give_up();
    if (end > lasting->kernel_break)
        lasting->kernel_break = cg_syscall(SYS_brk, end);
    if (end <= lasting->kernel_break)
        run_break = end;
    return run_break;
}

static struct range *find_mapping(uintptr_t start, size_t size) {
    for (size_t i = num_mappings; i-- > 0;) {
        struct range *range = &lasting->mappings[i];
        if (range->start <= start && start <= range->end && size <= range->end - start)
            return range;
    }
    return NULL;
}

static void add_mapping(uintptr_t start, size_t size) {
    if (num_mappings == MAX_MAPPINGS)
        cg_give_up();
    lasting->mappings[num_mappings++] = (struct range){start, start + cg_round_to_pages(size)};
}

/* A mapping with a hole stays listed whole: only the run's own mappings can come to lie there. */
static void drop_if_whole(struct range *range, size_t size) {
    if (range->end - range->start == cg_round_to_pages(size))
        *range = lasting->mappings[--num_mappings];
}

long cg_guard_mapping(long number, const long args[6]) {
    bool creates = number == SYS_mmap && !(args[3] & MAP_FIXED);
    bool moves_far = number == SYS_mremap && args[3] & ~MREMAP_MAYMOVE;
    /* A mapping at an address of the run's choosing could stand in the way of the heap. */
    bool near_heap = creates && (uintptr_t)args[0] - first_break < CG_KEPT_HEAP;
    struct range *range = creates ? NULL : find_mapping(args[0], args[1]);
    if ((!creates && !range) || moves_far || near_heap)
        cg_give_up();
    long result = cg_syscall6(number, args[0], args[1], args[2], args[3], args[4], args[5]);
    if (result < 0)
        return result;
    if (number == SYS_munmap || number == SYS_mremap)
        drop_if_whole(range, args[1]);
    if (creates || number == SYS_mremap)
        add_mapping(result, creates ? args[1] : args[2]);
    return result;
}

uintptr_t cg_mappings_undo(void) {
    for (size_t i = 0; i < num_mappings; i++)
        cg_syscall(SYS_munmap, lasting->mappings[i].start, lasting->mappings[i].end - lasting->mappings[i].start);
    uintptr_t kept_end = cg_round_to_pages(first_break) + CG_KEPT_HEAP;
    if (lasting->kernel_break > kept_end)
        lasting->kernel_break = cg_syscall(SYS_brk, kept_end);
    /* A run may also have written past the end of its heap, where a new process would have faulted. */
    return cg_round_to_pages(run_break) + CG_PAGE;
}
