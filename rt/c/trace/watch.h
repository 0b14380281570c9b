/* What a watched run adds to its trace: the operands of comparisons, whether or not they have labels. */
#ifndef COLORGO_WATCH_H
#define COLORGO_WATCH_H

#include "hooks.h"

#pragma GCC visibility push(hidden)

static inline bool cg_watching(void) { return cg_hot && cg_hot->watching; }

/* Makes the labelled run that has just begun a watched one. */
void cg_watch_begin(void);
/* The address is where an operand was loaded from, or zero. */
void cg_watch_values(unsigned op, unsigned width, uint64_t a, uint64_t b, uint64_t address);
/* Two texts that differ, or with terminated, two strings. Neither is read beyond limit or its object. */
void cg_watch_texts(const uint8_t *a, const uint8_t *b, size_t limit, bool terminated);
/* Two pointers that are passed to a function. If that is outside code and one leads to labels, the call counts as a loss.
   If the other leads to constant text, the two may be compared there. */
void cg_watch_lent(const void *a, const void *b, const void *callee);

#pragma GCC visibility pop

#endif
