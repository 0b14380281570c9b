/* The parts of the input beside the main one. The server fills them in before each run. */
#ifndef COLORGO_PART_H
#define COLORGO_PART_H

#include "control_format.h"
#include "term.h"

#pragma GCC visibility push(hidden)

struct cg_part {
    struct cg_input input; /* with the switch, if it has one */
    enum cg_part_kind kind;
    const char *name; /* as in its cg_declaration */
    bool present;
    /* The first and last of the words that the program has because an option or variable is present. */
    const char *first_word, *last_word;
};

extern struct cg_parts {
    struct cg_part *list;
    unsigned count;
} cg_parts;

static inline bool cg_has_switch(const struct cg_part *part) {
    return part->kind == CG_PART_OPTION || part->kind == CG_PART_VARIABLE || part->kind == CG_PART_MESSAGE;
}

/* The place of a part's first byte. */
static inline int64_t cg_part_start(const struct cg_part *part) {
    return (int64_t)(part - cg_parts.list + 1) << CG_PART_SHIFT;
}

/* One bit, in a labelled run: whether an option or variable is present. */
struct cg_term cg_part_is_present(const struct cg_part *part);
/* Labels a copy of a part's text, and so many bytes after it as those that a longer text would have. */
void cg_label_text(char *copy, const struct cg_part *part, size_t after);

#pragma GCC visibility pop

#endif
