/* What the driver of a libFuzzer-style harness and the runtime know of each other. */
#ifndef COLORGO_HARNESS_H
#define COLORGO_HARNESS_H

#include <stddef.h>
#include <stdint.h>

typedef int cg_test_function(const uint8_t *data, size_t size);

/* Defined beside our driver, so that its address says whether that was linked. */
extern const char __colorgo_is_harness;

/* Runs the search's inputs through test. It returns only if colorgo did not start the process. */
void __colorgo_serve_harness(cg_test_function *test);

/* Zero, except while the search calls a custom mutator. */
extern unsigned __colorgo_mutation_seed;

/* libFuzzer's entry for a program with a main function of its own. */
int LLVMFuzzerRunDriver(int *argc, char ***argv, cg_test_function *test);

/* The runtime is not built with MemorySanitizer, which must be told what it has written. */
__attribute__((weak)) void __msan_unpoison(const volatile void *address, size_t size), __msan_unpoison_param(size_t count),
    __msan_unpoison_string(const volatile char *string);

static inline void cg_mark_initialised(const void *address, size_t size) {
    if (__msan_unpoison)
        __msan_unpoison(address, size);
}

static inline void cg_mark_arguments_initialised(size_t count) {
    if (__msan_unpoison_param)
        __msan_unpoison_param(count);
}

static inline void cg_call_test(cg_test_function *test, const uint8_t *data, size_t size) {
    cg_mark_initialised(data, size);
    cg_mark_arguments_initialised(2);
    test(data, size);
}

#endif
