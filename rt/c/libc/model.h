/* How a model is written. Include this before any system header.

   A model stands in for a function of libc or libstdc++ in full bodies. Unless the run is labelled it
   jumps straight to the real function, so that no frame of its own shows in a sanitizer's report.
   Otherwise it takes its arguments' labels, calls the real function, and only then looks at memory
   and describes what happened. It never changes errno. models.go lists every model, and
   the other functions that it calls. It is used only if all of them are the library's (binding.c). */
#ifndef COLORGO_MODEL_H
#define COLORGO_MODEL_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#undef _FORTIFY_SOURCE

#include "objects.h"
#include "term.h"

#define CG_MODEL(type, name, parameters) \
    __attribute__((visibility("default"), no_builtin)) type __colorgo_model_##name parameters

#define CG_UNLESS_LABELLING(call) \
    if (!cg_trace.labelling)      \
    return call

/* The body of a variadic model whose last named parameter is format. */
#define CG_RETURN_WITH_ARGUMENTS(call) \
    va_list arguments;                 \
    va_start(arguments, format);       \
    int result = call;                 \
    va_end(arguments);                 \
    return result

/* The argument in a position, with its label. */
#define CG_ARG(index, value) cg_argument(index, 8 * sizeof(value), (uint64_t)(value))

/* A caller that declared the function wrongly may have labelled another width. */
static inline struct cg_term cg_argument(unsigned index, unsigned width, uint64_t value) {
    cg_label label = cg_arg_label(index);
    struct cg_term term = cg_term(label, width, value);
    if (label && (cg_width(label) != width || cg_value(label) != term.value))
        term.label = 0;
    return term;
}

/* Labels the result with a summary, provided that the summary agrees with the real function. */
static inline uint64_t cg_result(uint64_t real, struct cg_term summary) {
    cg_set_result_label(summary.value == (real & cg_mask(summary.width)) ? summary.label : 0);
    return real;
}

static inline void *cg_pointer_result(const void *real, struct cg_term summary) {
    return (void *)cg_result((uintptr_t)real, summary);
}

static inline uint64_t cg_concrete_result(uint64_t real) { return cg_result(real, cg_fixed(64, real)); }

static inline void *cg_address(struct cg_term pointer) { return (void *)pointer.value; }

static inline void cg_pin_pointer(enum cg_use use, struct cg_term pointer, size_t size) {
    cg_pin_access(use, pointer.label, cg_address(pointer), size);
}

static inline size_t cg_least(size_t a, size_t b) { return a < b ? a : b; }

static inline bool cg_is_one_of(char c, const char *letters) {
    while (*letters && *letters != c)
        letters++;
    return *letters;
}

/* Takes note of a fresh allocation, which may be null. */
static inline void cg_allocated(void *block, size_t size) {
    if (block) {
        cg_object_add_heap(block, size);
        cg_shadow_clear(block, size);
    }
}

static inline void cg_releasing(void *block) { cg_shadow_clear(block, cg_object_remove_heap(block)); }

#endif
