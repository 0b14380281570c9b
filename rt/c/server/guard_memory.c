/* The guard's care of the heap, and of the mappings that a run makes. */
#define _GNU_SOURCE
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "binding.h"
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
    bool was_reserved; /* and must be again */
};

/* The break that the run believes in. The kernel's stays further out. */
static uintptr_t first_break, run_break;
static size_t num_mappings;

/* What outlasts a restore, or is too large for one. */
static struct {
    uintptr_t kernel_break;
    struct range mappings[MAX_MAPPINGS];
} *lasting;

void *__asan_get_current_fake_stack(void) __attribute__((weak));

/* It maps memory for each size of block at first use, which would be once in every run. */
static void warm_address_sanitizer(void) {
    /* Its sizes go up in steps of 16 bytes, and then in four steps for each doubling. */
    enum { LARGEST_WARMED = 16 << 10, LEAST_STEP = 16 };
    for (size_t size = 1; size <= LARGEST_WARMED; size += size / 16 > LEAST_STEP ? size / 16 : LEAST_STEP) {
        void *volatile block = malloc(size);
        free(block);
    }
    if (__asan_get_current_fake_stack)
        __asan_get_current_fake_stack();
}

void cg_mappings_prepare(void) {
    if (cg_has_address_sanitizer())
        warm_address_sanitizer();
    /* Pages of the heap can be kept from run to run, where mapped blocks would fault each time. */
    mallopt(M_MMAP_THRESHOLD, SMALLEST_MAPPED_BLOCK);
    mallopt(M_TRIM_THRESHOLD, INT32_MAX);
    mallopt(M_TOP_PAD, HEAP_STEP);
    if (CG_IS_LIBRARYS(malloc)) {
        void *volatile first_block = malloc(1);
        free(first_block);
    }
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

static void add_mapping(uintptr_t start, size_t size, bool was_reserved) {
    if (num_mappings == MAX_MAPPINGS)
        cg_give_up();
    lasting->mappings[num_mappings++] = (struct range){start, start + cg_round_to_pages(size), was_reserved};
}

/* A mapping with a hole stays listed whole: only the run's own mappings can come to lie there. */
static void drop_if_whole(struct range *range, size_t size) {
    if (range->end - range->start == cg_round_to_pages(size))
        *range = lasting->mappings[--num_mappings];
}

/* What a sanitizer does to memory that is older than the run: it fills address space
   that it has set aside, and clears parts of its shadow. */
static long change_old_mapping(long number, const long args[6]) {
    bool renews = number == SYS_mmap && args[3] & MAP_ANONYMOUS && args[3] & MAP_PRIVATE && args[2] == (PROT_READ | PROT_WRITE);
    if (renews && cg_snapshot_reserves(args[0], args[1])) {
        add_mapping(args[0], args[1], true);
        return cg_syscall6(number, args[0], args[1], args[2], args[3], args[4], args[5]);
    }
    if (number == SYS_madvise && (args[2] == MADV_NOHUGEPAGE || args[2] == MADV_DONTDUMP))
        return 0;
    if ((renews || (number == SYS_madvise && args[2] == MADV_DONTNEED)) && cg_snapshot_discard(args[0], args[1]))
        return renews ? args[0] : 0;
    cg_give_up();
}

long cg_guard_mapping(long number, const long args[6]) {
    bool creates = number == SYS_mmap && !(args[3] & MAP_FIXED);
    bool moves_far = number == SYS_mremap && args[3] & ~MREMAP_MAYMOVE;
    /* A mapping at an address of the run's choosing could stand in the way of the heap. */
    bool near_heap = creates && (uintptr_t)args[0] - first_break < CG_KEPT_HEAP;
    struct range *range = creates ? NULL : find_mapping(args[0], args[1]);
    if (!creates && !range)
        return change_old_mapping(number, args);
    bool unmaps = number == SYS_munmap || number == SYS_mremap;
    if (moves_far || near_heap || (unmaps && range->was_reserved))
        cg_give_up();
    long result = cg_syscall6(number, args[0], args[1], args[2], args[3], args[4], args[5]);
    if (result < 0)
        return result;
    if (unmaps)
        drop_if_whole(range, args[1]);
    if (creates || number == SYS_mremap)
        add_mapping(result, creates ? args[1] : args[2], false);
    return result;
}

uintptr_t cg_mappings_undo(void) {
    for (const struct range *range = lasting->mappings; range < lasting->mappings + num_mappings; range++) {
        if (range->was_reserved)
            cg_syscall6(SYS_mmap, range->start, range->end - range->start, PROT_NONE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0);
        else
            cg_syscall(SYS_munmap, range->start, range->end - range->start);
    }
    uintptr_t kept_end = cg_round_to_pages(first_break) + CG_KEPT_HEAP;
    if (lasting->kernel_break > kept_end)
        lasting->kernel_break = cg_syscall(SYS_brk, kept_end);
    /* A run may also have written past the end of its heap, where a new process would have faulted. */
    return cg_round_to_pages(run_break) + CG_PAGE;
}

uintptr_t cg_mappings_only_heap(void) { return num_mappings ? 0 : cg_round_to_pages(run_break); }
