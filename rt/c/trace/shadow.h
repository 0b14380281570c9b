/* Labels of bytes in memory, and of values that cross a call. */
#ifndef COLORGO_SHADOW_H
#define COLORGO_SHADOW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "reserve.h"

typedef uint32_t cg_label;

/* Labels stay below this. Higher numbers stand for the labels of whole vectors and aggregates. */
#define CG_SHADOW_MAX_LABEL (1u << 31)

#pragma GCC visibility push(hidden)

/* Maps the tables, for cg_trace_init. False means no address space. */
bool cg_shadow_init(void);

/* Makes all memory concrete again, at a cost that follows what was labelled. Safe in a signal handler. */
void cg_shadow_reset(void);

void cg_shadow_keep(cg_keeper *keep);

/* Has each question about a range begin by reading its first byte, so that it can be labelled on that fault.
   An empty range ends this. */
void cg_shadow_await(const void *address, size_t size);

/* The functions below that set labels are called AFTER the real bytes were written. They remember
   those bytes, and a byte that outside code has since changed is found to be concrete. */

/* Labels size bytes (at most 16) with a little-endian value that is 8*size bits wide. Zero clears them. */
void cg_shadow_store(void *address, size_t size, cg_label label);

/* Labels bytes as the input's from a place on. */
void cg_shadow_store_input(void *address, size_t size, uint64_t place);

/* Moves labels as memmove moves bytes. The bytes at from are not read, so realloc may have freed them. */
void cg_shadow_copy(void *to, const void *from, size_t size);

/* Makes a range concrete. It reads no bytes, and is quick on large ranges that hold no labels. */
void cg_shadow_clear(void *address, size_t size);

/* Returns the label of the little-endian value in size bytes (at most 8), or zero if all are concrete. */
cg_label cg_shadow_load(const void *address, size_t size);

/* Reports whether any byte of a range may be labelled. It records nothing and reads no bytes. */
bool cg_shadow_any(const void *address, size_t size);

#define CG_CALL_SLOTS 32

/* For a model: the label of an argument, variadic ones included, as wide as its C type (64 bits for
   a pointer). Read it before calling anything that may call back into the program. */
cg_label cg_arg_label(unsigned index);

/* For a model: labels its result, which is otherwise concrete. The label is as wide as the result's type. */
void cg_set_result_label(cg_label label);

#pragma GCC visibility pop

#endif
