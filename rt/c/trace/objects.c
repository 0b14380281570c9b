#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "objects.h"

#include <ctype.h>
#include <link.h>

#include "kernel.h"
#include "reserve.h"
#include "trace.h"

enum {
    MAX_SEGMENTS = 128,
    MAX_GLOBALS = 1 << 20,
    MAX_STACK_OBJECTS = 1 << 16,
    STACK_SEARCH_DEPTH = 256,
    MAX_HEAP_OBJECTS = 1 << 22,
    HEAP_BUCKETS = 1 << 16,
    /* A heap object of class k fits in a cell of 64 * 8^k bytes, and is filed under the cell that it
       starts in. So an address can only lie in an object filed under its own cell or the one before. */
    HEAP_CLASSES = 14,
};

struct heap_node {
    struct cg_object object;
    uint32_t next, bucket;
};

static struct {
    struct segment {
        struct cg_object extent;
        bool writable;
    } segments[MAX_SEGMENTS];
    uint32_t num_segments, num_globals, num_stack_objects;
    uintptr_t sorted_signature;

    bool heap_busy;
    uint32_t heap_classes; /* a bit for each that was used */
    uint32_t num_nodes, free_nodes;

    uint32_t buckets[HEAP_BUCKETS];
    struct cg_object globals[MAX_GLOBALS];
    struct cg_object stack[MAX_STACK_OBJECTS];
    struct heap_node nodes[MAX_HEAP_OBJECTS]; /* the first is unused */
} *tables;

static struct cg_globals *modules;
static uintptr_t modules_signature;
static __thread bool owns_stack_table __attribute__((tls_model("initial-exec")));

static bool holds(const struct cg_object *object, uintptr_t address) { return address - object->base < object->size; }

/* Global variables. */

void cg_object_add_globals(struct cg_globals *globals) {
    globals->next = modules;
    modules = globals;
    modules_signature += (uintptr_t)globals;
}

void cg_object_remove_globals(struct cg_globals *globals) {
    for (struct cg_globals **link = &modules; *link; link = &(*link)->next) {
        if (*link == globals) {
            *link = globals->next;
            modules_signature -= (uintptr_t)globals;
            return;
        }
    }
}

/* Shell sort: qsort would allocate from the program's heap. */
static void sort_objects(struct cg_object *objects, size_t count) {
    for (size_t gap = count; gap > 1;) {
        gap = gap < 5 ? 1 : gap * 5 / 11;
        for (size_t i = gap; i < count; i++) {
            struct cg_object object = objects[i];
            size_t at = i;
            for (; at >= gap && objects[at - gap].base > object.base; at -= gap)
                objects[at] = objects[at - gap];
            objects[at] = object;
        }
    }
}

static void sort_globals(void) {
    /* The tables behind <ctype.h> are indexed from -128 to 255. */
    uint32_t count = 0;
    tables->globals[count++] = (struct cg_object){(uintptr_t)(*__ctype_b_loc() - 128), 384 * sizeof(short)};
    tables->globals[count++] = (struct cg_object){(uintptr_t)(*__ctype_tolower_loc() - 128), 384 * sizeof(int)};
    tables->globals[count++] = (struct cg_object){(uintptr_t)(*__ctype_toupper_loc() - 128), 384 * sizeof(int)};
    for (const struct cg_globals *module = modules; module; module = module->next)
        for (size_t i = 0; i < module->count && count < MAX_GLOBALS; i++)
            if (module->objects[i].size)
                tables->globals[count++] = module->objects[i];
    sort_objects(tables->globals, count);
    tables->num_globals = count;
    tables->sorted_signature = modules_signature;
}

static const struct cg_object *find_global(uintptr_t address) {
    if (!tables->num_globals || tables->sorted_signature != modules_signature)
        sort_globals();
    const struct cg_object *first = tables->globals;
    for (size_t count = tables->num_globals; count > 1; count -= count / 2)
        if (first[count / 2].base <= address)
            first += count / 2;
    return holds(first, address) ? first : NULL;
}

/* The stack of the thread that began the run. */

uint32_t cg_object_add_stack(const void *base, size_t size) {
    if (!cg_trace.labelling || !owns_stack_table || tables->num_stack_objects == MAX_STACK_OBJECTS)
        return UINT32_MAX;
    tables->stack[tables->num_stack_objects] = (struct cg_object){(uintptr_t)base, size};
    return tables->num_stack_objects++;
}

void cg_object_replace_stack(const void *base, size_t size) {
    uint32_t count = owns_stack_table ? tables->num_stack_objects : 0;
    for (uint32_t back = 1; back <= count && back <= STACK_SEARCH_DEPTH; back++) {
        if (tables->stack[count - back].base == (uintptr_t)base) {
            tables->stack[count - back].size = size;
            return;
        }
    }
    cg_object_add_stack(base, size);
}

void cg_object_release_stack(uint32_t mark) {
    if (owns_stack_table && mark < tables->num_stack_objects)
        tables->num_stack_objects = mark;
}

static const struct cg_object *find_on_stack(uintptr_t address) {
    uint32_t count = tables->num_stack_objects;
    for (uint32_t back = 1; back <= count && back <= STACK_SEARCH_DEPTH; back++)
        if (holds(&tables->stack[count - back], address))
            return &tables->stack[count - back];
    return NULL;
}

/* The heap. */

/* Gives up rather than wait for ever: the holder may be the thread that a signal interrupted. */
static bool lock_heap(void) {
    if (!cg_trace.labelling || !tables)
        return false;
    if (__libc_single_threaded)
        return true;
    for (int tries = 0; tries < 64; tries++) {
        if (!__atomic_test_and_set(&tables->heap_busy, __ATOMIC_ACQUIRE))
            return true;
        cg_syscall(SYS_sched_yield);
    }
    return false;
}

static void unlock_heap(void) { __atomic_clear(&tables->heap_busy, __ATOMIC_RELEASE); }

static size_t cell_size(unsigned class) { return (size_t)64 << 3 * class; }

/* Neighbouring cells get neighbouring buckets, so that a small heap touches few pages. */
static uint32_t bucket_of(unsigned class, uintptr_t address) {
    return ((address >> (6 + 3 * class)) + class * 4099) % HEAP_BUCKETS;
}

static size_t unlink_from_class(unsigned class, uintptr_t base) {
    for (uint32_t *link = &tables->buckets[bucket_of(class, base)]; *link; link = &tables->nodes[*link].next) {
        uint32_t index = *link;
        struct heap_node *node = &tables->nodes[index];
        if (node->object.base == base) {
            *link = node->next;
            node->next = tables->free_nodes;
            tables->free_nodes = index;
            return node->object.size;
        }
    }
    return 0;
}

static size_t unlink_object(uintptr_t base) {
    size_t size = 0;
    for (uint32_t classes = tables->heap_classes; classes && !size; classes &= classes - 1)
        size = unlink_from_class(__builtin_ctz(classes), base);
    return size;
}

static uint32_t take_node(void) {
    uint32_t index = tables->free_nodes;
    if (index)
        tables->free_nodes = tables->nodes[index].next;
    else if (tables->num_nodes + 1 < MAX_HEAP_OBJECTS)
        index = ++tables->num_nodes;
    return index;
}

void cg_object_add_heap(const void *base, size_t size) {
    if (!base || !size || size > cell_size(HEAP_CLASSES - 1) || !lock_heap())
        return;
    unlink_object((uintptr_t)base); /* one that outside code freed */
    unsigned class = 0;
    while (size > cell_size(class))
        class++;
    uint32_t index = take_node(), bucket = bucket_of(class, (uintptr_t)base);
    if (index) {
        tables->nodes[index] = (struct heap_node){{(uintptr_t)base, size}, tables->buckets[bucket], bucket};
        tables->buckets[bucket] = index;
        tables->heap_classes |= 1u << class;
    }
    unlock_heap();
}

size_t cg_object_remove_heap(const void *base) {
    if (!base || !lock_heap())
        return 0;
    size_t size = unlink_object((uintptr_t)base);
    unlock_heap();
    return size;
}

static const struct cg_object *find_in_bucket(uint32_t bucket, uintptr_t address) {
    for (uint32_t index = tables->buckets[bucket]; index; index = tables->nodes[index].next)
        if (holds(&tables->nodes[index].object, address))
            return &tables->nodes[index].object;
    return NULL;
}

static const struct cg_object *find_on_heap(uintptr_t address) {
    const struct cg_object *object = NULL;
    for (uint32_t classes = tables->heap_classes; classes && !object; classes &= classes - 1) {
        unsigned class = __builtin_ctz(classes);
        object = find_in_bucket(bucket_of(class, address), address);
        if (!object)
            object = find_in_bucket(bucket_of(class, address - cell_size(class)), address);
    }
    return object;
}

/* All kinds. */

bool cg_object_find(uintptr_t address, struct cg_object *found) {
    if (!lock_heap())
        return false;
    const struct cg_object *object = find_global(address);
    if (!object)
        object = find_on_heap(address);
    if (!object)
        object = find_on_stack(address);
    if (object)
        *found = *object;
    unlock_heap();
    return object != NULL;
}

static const struct segment *find_segment(uintptr_t address) {
    for (uint32_t i = 0; tables && i < tables->num_segments; i++)
        if (holds(&tables->segments[i].extent, address))
            return &tables->segments[i];
    return NULL;
}

bool cg_object_find_segment(uintptr_t address, struct cg_object *found) {
    const struct segment *segment = find_segment(address);
    if (segment)
        *found = segment->extent;
    return segment != NULL;
}

bool cg_object_is_constant(uintptr_t address) {
    const struct segment *segment = find_segment(address);
    return segment && !segment->writable;
}

size_t cg_object_reach(const void *address) {
    uintptr_t at = (uintptr_t)address;
    struct cg_object object;
    if (cg_object_find(at, &object) || cg_object_find_segment(at, &object))
        return object.base + object.size - at;
    return CG_PAGE - at % CG_PAGE;
}

static int add_segments(struct dl_phdr_info *library, size_t size, void *context) {
    (void)size, (void)context;
    for (unsigned i = 0; i < library->dlpi_phnum && tables->num_segments < MAX_SEGMENTS; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_R)
            tables->segments[tables->num_segments++] =
                (struct segment){{library->dlpi_addr + segment->p_vaddr, segment->p_memsz}, segment->p_flags & PF_W};
    }
    return 0;
}

void cg_objects_init(void) {
    tables = cg_reserve(sizeof *tables);
    if (tables)
        dl_iterate_phdr(add_segments, NULL);
}

void cg_objects_begin(void) {
    owns_stack_table = tables != NULL;
    cg_objects_reset();
}

void cg_objects_reset(void) {
    if (!tables || !(tables->num_nodes | tables->num_stack_objects | tables->heap_busy))
        return;
    for (uint32_t index = 1; index <= tables->num_nodes; index++)
        tables->buckets[tables->nodes[index].bucket] = 0;
    tables->num_nodes = tables->free_nodes = tables->heap_classes = tables->num_stack_objects = 0;
    tables->heap_busy = false;
}

void cg_objects_keep(cg_keeper *keep) {
    enum { GROUP = 256 };
    if (!tables)
        return;
    keep(&tables->num_stack_objects, sizeof tables->num_stack_objects);
    keep(tables->stack, tables->num_stack_objects * sizeof *tables->stack);
    keep(&tables->heap_busy, (char *)tables->buckets - (char *)&tables->heap_busy);
    keep(tables->nodes, (tables->num_nodes + 1) * sizeof *tables->nodes);
    bool used[HEAP_BUCKETS / GROUP] = {0};
    for (uint32_t index = 1; index <= tables->num_nodes; index++)
        used[tables->nodes[index].bucket / GROUP] = true;
    for (size_t group = 0; group < sizeof used; group++)
        if (used[group])
            keep(&tables->buckets[group * GROUP], GROUP * sizeof *tables->buckets);
}
