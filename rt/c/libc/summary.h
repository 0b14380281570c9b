/* Summaries of searching and comparing. Each is one expression that covers the loop's other outcomes too,
   so that a branch on the result can be flipped in one query. Call them after the real function. */
#ifndef COLORGO_SUMMARY_H
#define COLORGO_SUMMARY_H

#include "term.h"

#pragma GCC visibility push(hidden)

struct cg_byte_set {
    uint64_t words[4];
};

static inline void cg_set_add(struct cg_byte_set *set, uint8_t byte) { set->words[byte / 64] |= 1ull << byte % 64; }

static inline bool cg_set_has(const struct cg_byte_set *set, uint8_t byte) {
    return set->words[byte / 64] >> byte % 64 & 1;
}

static inline void cg_set_invert(struct cg_byte_set *set) {
    for (int i = 0; i < 4; i++)
        set->words[i] = ~set->words[i];
}

struct cg_byte_set cg_set_of(const char *string);

struct cg_search {
    struct cg_term text; /* its address */
    size_t limit;
    bool terminated;               /* a zero byte ends the text */
    const struct cg_byte_set *set; /* what is looked for; if null, the needle is */
    struct cg_term needle;
    bool gives_pointer; /* and null if there is none; otherwise an index, which then is the text's length */
};

struct cg_term cg_find_first(const struct cg_search *search);
/* Gives a pointer, and takes limit as the text's exact length. */
struct cg_term cg_find_last(const struct cg_search *search);
/* The length of a string that has been measured, with a label if it is a line or word of the input. */
struct cg_term cg_length_as_piece(const void *string, size_t length);

enum cg_comparison { CG_BYTES = 0, CG_TERMINATED = 1, CG_ANY_CASE = 2 };

/* The 32-bit result of comparing at most limit bytes at two addresses. */
struct cg_term cg_compare(struct cg_term a, struct cg_term b, size_t limit, unsigned how, int result);
/* The pointer that a search for size bytes in a text of some length gives. */
struct cg_term cg_find_text(struct cg_term text, size_t length, const void *wanted, size_t size, unsigned how,
                            const void *result);

struct cg_term cg_lower_case(struct cg_term byte);

#pragma GCC visibility pop

#endif
