/* What an instrumented module and the runtime know of each other. */
#ifndef COLORGO_MODULE_H
#define COLORGO_MODULE_H

#include <stdint.h>

#define CG_ABI_VERSION 2

/* The pass emits one of these in each module, and a constructor of priority 1 that registers it. */
struct cg_module {
    uint32_t abi_version;
    uint32_t num_funcs, num_blocks, num_probes;
    uint64_t hash;
    /* One wrapping count for each block. Only the sides of branches and switches,
       landing pads and the entries of functions whose address may be taken need be counted. */
    uint8_t *counters;
    /* One byte for each function: zero runs its lean body, anything else its full body. */
    uint8_t *modes;

    /* The runtime fills in the rest before any mode is set. */
    uint8_t *probes; /* a full body stores 1 in a line's probe before it runs the line */
    uint32_t first_block;
    struct cg_module *next;
    /* One byte for each block. A lean body stores 1 in enough of them to show, with the graph, which blocks ran.
       It points to the module's own table until the runtime sets it. */
    uint8_t *marks;
};

void __colorgo_register(struct cg_module *module);
void __colorgo_unregister(struct cg_module *module);

/* A block's colour. Zero never stops a run. */
enum cg_colour {
    /* No target can be reached from here before this function is left. */
    CG_DEAD = 1,
    /* The block ends in a call, and no target can be reached in this function after that call. */
    CG_DEAD_AFTER_CALL = 2,
    /* The first block of a function, and one that returns. Only the runtime looks at these. */
    CG_ENTERS = 64,
    CG_RETURNS = 128,
};

/* By program-wide block number. Never null while a mode is set; all zero when early stop is off. */
extern const uint8_t *__colorgo_colours;

/* Called by a full body in a CG_DEAD block when no frame below it is live either.
   It returns only if stopping is unsafe, as it is once there is a second thread or process. */
void __colorgo_stop_early(void);

#endif
