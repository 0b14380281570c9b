/* The bounds of the program's objects, for table reads and for judging accesses. */
#ifndef COLORGO_OBJECTS_H
#define COLORGO_OBJECTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "reserve.h"

#pragma GCC visibility push(hidden)

struct cg_object {
    uintptr_t base;
    size_t size;
};

/* A module's global variables, in any order. The module owns this, and it must be writable. */
struct cg_globals {
    const struct cg_object *objects;
    size_t count;
    struct cg_globals *next; /* the runtime's */
};

/* Two stores, so fit for a constructor that runs outside colorgo too. */
void cg_object_add_globals(struct cg_globals *globals);
void cg_object_remove_globals(struct cg_globals *globals);

/* A full body adds the arrays and structs of its frame, and releases them as it returns.
   The first add returns the mark to release; releasing also drops frames that longjmp or an exception left. */
uint32_t cg_object_add_stack(const void *base, size_t size);
/* For variables of different scopes that share a place. */
void cg_object_replace_stack(const void *base, size_t size);
void cg_object_release_stack(uint32_t mark);

void cg_object_add_heap(const void *base, size_t size);
/* Returns the size that the object had, or zero if it was not known. */
size_t cg_object_remove_heap(const void *base);

/* Finds the object that holds address. */
bool cg_object_find(uintptr_t address, struct cg_object *found);

/* Finds the readable part of the executable or a library that holds address. */
bool cg_object_find_segment(uintptr_t address, struct cg_object *found);
/* Whether that part cannot be written. */
bool cg_object_is_constant(uintptr_t address);

/* Given one readable byte, returns how many from it on can be read without leaving its object,
   or without a fault if that is unknown. */
size_t cg_object_reach(const void *address);

void cg_objects_init(void);
void cg_objects_begin(void);
void cg_objects_reset(void);
void cg_objects_keep(cg_keeper *keep);

#pragma GCC visibility pop

#endif
