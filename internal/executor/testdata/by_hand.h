/* Does by hand what the pass does, so that these programs test the runtime alone. */
#include "module.h"

#ifndef BLOCKS
#define BLOCKS 100
#endif
#ifndef HASH
#define HASH 1
#endif
#ifndef ABI
#define ABI CG_ABI_VERSION
#endif

#pragma weak __colorgo_register
#pragma weak __colorgo_unregister
#pragma weak __colorgo_stop_early
#pragma weak __colorgo_colours

static uint8_t counters[BLOCKS], modes[1];
static struct cg_module module = {
    .abi_version = ABI, .num_funcs = 1, .num_blocks = BLOCKS, .num_probes = BLOCKS, .hash = HASH,
    .counters = counters, .modes = modes,
};

static void load(void) {
    if (__colorgo_register)
        __colorgo_register(&module);
}

static void unload(void) {
    if (__colorgo_unregister)
        __colorgo_unregister(&module);
}

__attribute__((used, section(".init_array.00001"))) static void (*const load_hook)(void) = load;
__attribute__((used, section(".fini_array.00001"))) static void (*const unload_hook)(void) = unload;

/* Each block has one line. */
static void enter(int block) {
    counters[block]++;
    if (!modes[0])
        return;
    if (__colorgo_colours[module.first_block + block] & CG_DEAD)
        __colorgo_stop_early();
    module.probes[block] = 1;
}
