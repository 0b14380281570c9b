/* Each commented line gives an event. A call after it ends the block there. */
#include <alloca.h>
#include <emmintrin.h>

#include "keep.h"

static short global[7];

static void first(void) {}
static void second(void) {}
static void use(const void *pointer) { mix(pointer != NULL); }

static void test(void) {
    static void (*const handlers[])(void) = {first, second};
    int local[10];
    unsigned long copy;
    switch (in[0]) { // switch
    case 1:
        first();
    }
    mix(100 / (in[0] + 1)); // divisor
    handlers[in[0] & 1](); // callee
    use(memcpy(local, in, in[0])); // copy
    use(alloca(in[0] * 4)); // allocation
    local[in[0]] = 1, use(local); // stack
    global[in[0]] = 1, use(global); // global
    srand(in[0]); // outside
    __asm__("movq %1, %0" : "=r"(copy) : "r"((unsigned long)in[0])); mix(copy); // assembly
    mix((uint64_t)_mm_rcp_ps(_mm_set1_ps(in[0]))[0]); // intrinsic
    mix((uint64_t)(in[0] * 1.5L)); // instruction
    __asm__("movb $9, %0" : "=m"(in[1]));
    mix(in[1]); // overwritten
}
