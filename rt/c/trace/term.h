/* Values that carry their labels, from which models build the records of a summary. */
#ifndef COLORGO_TERM_H
#define COLORGO_TERM_H

#include "shadow.h"
#include "trace.h"

#pragma GCC visibility push(hidden)

struct cg_term {
    cg_label label;
    uint32_t width; /* at most 64 */
    uint64_t value;
};

static inline struct cg_term cg_term(cg_label label, unsigned width, uint64_t value) {
    return (struct cg_term){label, width, value & cg_mask(width)};
}

static inline struct cg_term cg_fixed(unsigned width, uint64_t value) { return cg_term(0, width, value); }

/* Applies ADD, SUB, MUL, UDIV, AND, OR, UMIN, USUB_SAT, EQ, NE, ULT, SLT or CONCAT. */
struct cg_term cg_combine(enum cg_op op, struct cg_term a, struct cg_term b);

static inline struct cg_term cg_combine_fixed(enum cg_op op, struct cg_term a, uint64_t b) {
    return cg_combine(op, a, cg_fixed(a.width, b));
}

static inline struct cg_term cg_plus(struct cg_term a, uint64_t b) { return cg_combine_fixed(CG_ADD, a, b); }
static inline struct cg_term cg_is(struct cg_term a, uint64_t b) { return cg_combine_fixed(CG_EQ, a, b); }

/* Whether first <= a <= last, unsigned. */
struct cg_term cg_within(struct cg_term a, uint64_t first, uint64_t last);
struct cg_term cg_choose(struct cg_term condition, struct cg_term a, struct cg_term b);
/* Truncates, or extends with zeros. */
struct cg_term cg_resize(struct cg_term a, unsigned width);
struct cg_term cg_sign_extend(struct cg_term a, unsigned width);

/* The functions below touch memory without libc, whose versions a sanitizer would intercept. */

static inline uint64_t cg_read_value(const void *address, size_t size) {
    uint64_t value = 0;
    while (size--)
        value = value << 8 | ((const uint8_t *)address)[size];
    return value;
}

bool cg_same_bytes(const void *a, const void *b, size_t size);
void cg_copy_bytes(void *to, const void *from, size_t size);
/* The index of the first such byte, or limit. */
size_t cg_index_of(const void *bytes, uint8_t byte, size_t limit);

static inline size_t cg_string_length(const void *string) { return cg_index_of(string, 0, SIZE_MAX); }

static inline struct cg_term cg_load(const void *address, size_t size) {
    return cg_term(cg_shadow_load(address, size), 8 * size, cg_read_value(address, size));
}

/* Labels bytes that were just written, if they hold the term's value; otherwise makes them concrete. */
static inline void cg_store(void *address, struct cg_term term) {
    size_t size = term.width / 8;
    cg_shadow_store(address, size, cg_read_value(address, size) == term.value ? term.label : 0);
}

#pragma GCC visibility pop

#endif
