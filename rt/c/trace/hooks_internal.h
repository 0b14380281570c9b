/* What the parts of the hooks and shadow memory share. */
#ifndef COLORGO_HOOKS_INTERNAL_H
#define COLORGO_HOOKS_INTERNAL_H

#include "hooks.h"
#include "shadow.h"
#include "trace.h"

#pragma GCC visibility push(hidden)

typedef unsigned __int128 cg_bits;

#define CG_MAX_SCALAR_SIZE sizeof(cg_bits)

/* A scalar of the running program, zero-extended. */
struct cg_scalar {
    cg_bits bits;
    cg_label label;
    unsigned width;
};

static inline cg_bits cg_low_bits(cg_bits bits, unsigned width) {
    return width <= 64 ? bits & cg_mask(width) : bits & (~(cg_bits)0 >> (128 - width));
}

static inline size_t cg_size_of_width(unsigned width) { return (width + 7) / 8; }

/* hooks_entry.c */
bool cg_hooks_init(void);

/* hooks.c: slot i of a program is slots[-i]. */
uint64_t cg_interpret(const uint8_t *program, const uint64_t *slots);
extern void (*cg_stop_early)(void);

/* hooks_evaluate.c: replaces operands[0] with the result, and records it if any operand is labelled. */
unsigned cg_arity(unsigned op);
void cg_apply(unsigned op, unsigned width, struct cg_scalar *operands);

/* The shadow of one byte: which byte of which label it is, and what it held when it was labelled. */
struct cg_cell {
    cg_label label;
    uint8_t index, byte;
    /* The byte is the input's, at offset label - 1. It gets its record when it is first read, as most never are. */
    uint16_t is_input;
};

/* shadow.c. Reading drops the labels of bytes that have changed, and reports whether any are left. */
bool cg_shadow_read(struct cg_cell *cells, const void *address, size_t size);
void cg_shadow_write(uintptr_t address, const struct cg_cell *cells, size_t size);
cg_label cg_shadow_load_scalar(const void *address, unsigned width);

/* shadow_cells.c */
void cg_split(struct cg_cell *cells, struct cg_scalar value);
cg_label cg_join(const struct cg_cell *cells, cg_bits bits, unsigned width);

/* shadow_cells.c: an image is a run of cells that lasts to the end of the run. Zero is all concrete. */
struct cg_image {
    struct cg_cell *cells;
    size_t size;
};

static inline bool cg_is_image(cg_label label) { return label >> 31; }

bool cg_images_init(void);
void cg_images_reset(void);
void cg_images_keep(cg_keeper *keep);
/* Returns concrete cells, or none if there is no room. */
struct cg_image cg_image_begin(size_t size);
cg_label cg_image_end(struct cg_image image);
/* Returns no cells for anything but an image. */
struct cg_image cg_image_find(cg_label label);
/* Cuts an image to a range, or to nothing if the range is not within it. */
struct cg_image cg_image_slice(struct cg_image image, uint64_t offset, size_t size);
/* Returns a record's label as it is, and one of the labels in an image. */
cg_label cg_any_record(cg_label label);

/* hooks_call.c */
void cg_call_forget(void);
void cg_call_pass(const void *callee, unsigned index, cg_label label);
cg_label cg_call_argument(unsigned index);
const cg_label *cg_call_enter(const void *self);
void cg_call_leave(const void *self, cg_label label);
cg_label cg_call_returned(const void *callee);
void cg_call_start_variadic(const void *list, cg_label image);

#pragma GCC visibility pop

#endif
