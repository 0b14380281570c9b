/* Models of allocating, copying, filling and sorting memory. */
#include "model.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "kernel.h"

void *__memcpy_chk(void *, const void *, size_t, size_t);
void *__memmove_chk(void *, const void *, size_t, size_t);
void *__mempcpy_chk(void *, const void *, size_t, size_t);
void *__memset_chk(void *, int, size_t, size_t);
void __explicit_bzero_chk(void *, size_t, size_t);

/* Allocation. Each result is marked as concrete. */

static void pin_allocation(struct cg_term size) { cg_pin(CG_USE_ALLOCATION, size.label, size.value); }

static void *fresh(void *block, size_t size) {
    cg_allocated(block, size);
    return (void *)cg_concrete_result((uintptr_t)block);
}

CG_MODEL(void *, malloc, (size_t size)) {
    CG_UNLESS_LABELLING(malloc(size));
    pin_allocation(CG_ARG(0, size));
    return fresh(malloc(size), size);
}

CG_MODEL(void *, calloc, (size_t count, size_t size)) {
    CG_UNLESS_LABELLING(calloc(count, size));
    pin_allocation(cg_combine(CG_MUL, CG_ARG(0, count), CG_ARG(1, size)));
    return fresh(calloc(count, size), count * size);
}

CG_MODEL(void *, aligned_alloc, (size_t alignment, size_t size)) {
    CG_UNLESS_LABELLING(aligned_alloc(alignment, size));
    pin_allocation(CG_ARG(1, size));
    return fresh(aligned_alloc(alignment, size), size);
}

CG_MODEL(void *, memalign, (size_t alignment, size_t size)) {
    CG_UNLESS_LABELLING(memalign(alignment, size));
    pin_allocation(CG_ARG(1, size));
    return fresh(memalign(alignment, size), size);
}

CG_MODEL(int, posix_memalign, (void **block, size_t alignment, size_t size)) {
    CG_UNLESS_LABELLING(posix_memalign(block, alignment, size));
    pin_allocation(CG_ARG(2, size));
    int failure = posix_memalign(block, alignment, size);
    if (!failure) {
        cg_shadow_clear(block, sizeof *block);
        cg_allocated(*block, size);
    }
    return failure;
}

static void *moved(uintptr_t old, size_t old_size, char *block, size_t size) {
    if (!block && size) {
        cg_object_add_heap((void *)old, old_size);
        return block;
    }
    /* A block of unknown size that stayed where it was keeps its labels. */
    size_t kept = !old_size && (uintptr_t)block == old ? size : cg_least(old_size, size);
    if ((uintptr_t)block != old)
        cg_shadow_copy(block, (void *)old, kept);
    cg_shadow_clear(block + kept, size - kept);
    cg_object_add_heap(block, size);
    return (void *)cg_concrete_result((uintptr_t)block);
}

CG_MODEL(void *, realloc, (void *old, size_t size)) {
    CG_UNLESS_LABELLING(realloc(old, size));
    pin_allocation(CG_ARG(1, size));
    size_t old_size = cg_object_remove_heap(old);
    return moved((uintptr_t)old, old_size, realloc(old, size), size);
}

CG_MODEL(void *, reallocarray, (void *old, size_t count, size_t size)) {
    size_t total;
    if (!cg_trace.labelling || __builtin_mul_overflow(count, size, &total))
        return reallocarray(old, count, size);
    pin_allocation(cg_combine(CG_MUL, CG_ARG(1, count), CG_ARG(2, size)));
    size_t old_size = cg_object_remove_heap(old);
    return moved((uintptr_t)old, old_size, reallocarray(old, count, size), total);
}

CG_MODEL(void, free, (void *block)) {
    if (cg_trace.labelling)
        cg_releasing(block);
    free(block);
}

/* Copying and filling. */

struct copy {
    struct cg_term to, from, size;
};

static struct copy begin_copy(void *to, const void *from, size_t size) {
    return (struct copy){CG_ARG(0, to), CG_ARG(1, from), CG_ARG(2, size)};
}

static void *end_copy(struct copy c, void *result) {
    cg_trace_copy(cg_address(c.to), c.to.label, cg_address(c.from), c.from.label, c.size.value, c.size.label);
    return cg_pointer_result(result, result == cg_address(c.to) ? c.to : cg_combine(CG_ADD, c.to, c.size));
}

#define COPY_MODELS(name)                                                                      \
    CG_MODEL(void *, name, (void *to, const void *from, size_t size)) {                        \
        CG_UNLESS_LABELLING(name(to, from, size));                                             \
        struct copy copy = begin_copy(to, from, size);                                         \
        return end_copy(copy, name(to, from, size));                                           \
    }                                                                                          \
    CG_MODEL(void *, __##name##_chk, (void *to, const void *from, size_t size, size_t room)) { \
        CG_UNLESS_LABELLING(__##name##_chk(to, from, size, room));                             \
        struct copy copy = begin_copy(to, from, size);                                         \
        return end_copy(copy, __##name##_chk(to, from, size, room));                           \
    }

COPY_MODELS(memcpy)
COPY_MODELS(memmove)
COPY_MODELS(mempcpy)

CG_MODEL(void, bcopy, (const void *from, void *to, size_t size)) {
    CG_UNLESS_LABELLING(bcopy(from, to, size));
    struct copy copy = {CG_ARG(1, to), CG_ARG(0, from), CG_ARG(2, size)};
    bcopy(from, to, size);
    end_copy(copy, to);
}

CG_MODEL(void *, memccpy, (void *to, const void *from, int last, size_t size)) {
    CG_UNLESS_LABELLING(memccpy(to, from, last, size));
    char *end = memccpy(to, from, last, size);
    cg_shadow_copy(to, from, end ? (size_t)(end - (char *)to) : size);
    return end;
}

static void *end_fill(struct cg_term to, cg_label byte, struct cg_term size) {
    cg_trace_fill(cg_address(to), to.label, byte, size.value, size.label);
    return cg_pointer_result(cg_address(to), to);
}

CG_MODEL(void *, memset, (void *to, int byte, size_t size)) {
    CG_UNLESS_LABELLING(memset(to, byte, size));
    struct cg_term start = CG_ARG(0, to), filler = CG_ARG(1, byte), count = CG_ARG(2, size);
    memset(to, byte, size);
    return end_fill(start, filler.label, count);
}

CG_MODEL(void *, __memset_chk, (void *to, int byte, size_t size, size_t room)) {
    CG_UNLESS_LABELLING(__memset_chk(to, byte, size, room));
    struct cg_term start = CG_ARG(0, to), filler = CG_ARG(1, byte), count = CG_ARG(2, size);
    __memset_chk(to, byte, size, room);
    return end_fill(start, filler.label, count);
}

#define ZERO_MODEL(name, parameters, call)                             \
    CG_MODEL(void, name, parameters) {                                 \
        CG_UNLESS_LABELLING(call);                                     \
        struct cg_term start = CG_ARG(0, to), count = CG_ARG(1, size); \
        call;                                                          \
        cg_trace_fill(to, start.label, 0, size, count.label);          \
    }

ZERO_MODEL(bzero, (void *to, size_t size), bzero(to, size))
ZERO_MODEL(explicit_bzero, (void *to, size_t size), explicit_bzero(to, size))
ZERO_MODEL(__explicit_bzero_chk, (void *to, size_t size, size_t room), __explicit_bzero_chk(to, size, room))

/* Sorting. libc would move bytes without their labels, so it is given pointers to sort instead, and
   the elements move afterwards. It makes the same comparisons either way. */

struct ordering {
    int (*plain)(const void *, const void *);
    int (*with_context)(const void *, const void *, void *);
    void *context;
};

static int compare_pointees(const void *a, const void *b, void *context) {
    const struct ordering *ordering = context;
    const void *x = *(void *const *)a, *y = *(void *const *)b;
    return ordering->plain ? ordering->plain(x, y) : ordering->with_context(x, y, ordering->context);
}

static void move_with_labels(void *to, const void *from, size_t size) {
    cg_copy(to, from, size);
    cg_shadow_copy(to, from, size);
}

/* Returns false, having done nothing, if the elements hold no labels or memory is short. */
static bool sort_with_labels(char *base, size_t count, size_t size, struct ordering ordering) {
    enum { MAX_SORTED = 1 << 24 };
    if (!cg_trace.labelling || count > MAX_SORTED || size > MAX_SORTED || !cg_shadow_any(base, count * size))
        return false;
    int saved = errno;
    char **order = malloc(count * (sizeof *order + size));
    errno = saved;
    if (!order)
        return false;
    char *sorted = (char *)(order + count);
    for (size_t i = 0; i < count; i++)
        order[i] = base + i * size;
    qsort_r(order, count, sizeof *order, compare_pointees, &ordering);
    for (size_t i = 0; i < count; i++)
        move_with_labels(sorted + i * size, order[i], size);
    move_with_labels(base, sorted, count * size);
    cg_shadow_clear(sorted, count * size);
    free(order);
    return true;
}

CG_MODEL(void, qsort, (void *base, size_t count, size_t size, int (*compare)(const void *, const void *))) {
    if (!sort_with_labels(base, count, size, (struct ordering){.plain = compare}))
        qsort(base, count, size, compare);
}

CG_MODEL(void, qsort_r,
         (void *base, size_t count, size_t size, int (*compare)(const void *, const void *, void *), void *context)) {
    if (!sort_with_labels(base, count, size, (struct ordering){.with_context = compare, .context = context}))
        qsort_r(base, count, size, compare, context);
}
