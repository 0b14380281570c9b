/* Calling a harness's own mutators for the search. */
#include <stdlib.h>

#include "control.h"
#include "kernel.h"

__attribute__((weak)) size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
__attribute__((weak)) size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other, size_t other_size,
                                                       uint8_t *out, size_t max_size, unsigned seed);

void cg_call_mutator(const uint8_t *request, size_t size) {
    struct cg_mutation asked;
    cg_copy(&asked, request, sizeof asked);
    const uint8_t *first = request + sizeof asked;
    uint8_t *out = malloc(asked.room);
    if (!out)
        return;
    cg_copy(out, first, asked.size);
    cg_mark_initialised(out, asked.room);
    cg_mark_initialised(request, size);
    cg_mark_arguments_initialised(7);
    __colorgo_mutation_seed = asked.seed;
    size_t made = 0;
    if (asked.crosses && LLVMFuzzerCustomCrossOver)
        made = LLVMFuzzerCustomCrossOver(first, asked.size, first + asked.size, size - sizeof asked - asked.size, out, asked.room, asked.seed);
    else if (LLVMFuzzerCustomMutator)
        made = LLVMFuzzerCustomMutator(out, asked.size, asked.room, asked.seed);
    if (made <= asked.room) {
        uint32_t length = made;
        uint8_t *slot = CG_TABLE(uint8_t, trace) + asked.slot;
        cg_copy(slot + sizeof length, out, length);
        cg_copy(slot, &length, sizeof length);
    }
    free(out);
}
