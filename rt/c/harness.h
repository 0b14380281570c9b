/* What the main function of a libFuzzer-style harness and the runtime know of each other. */
#ifndef COLORGO_HARNESS_H
#define COLORGO_HARNESS_H

#include <stddef.h>
#include <stdint.h>

typedef int cg_test_function(const uint8_t *data, size_t size);

/* Defined beside our main, so that its address says whether that main was linked. */
extern const char __colorgo_is_harness;

/* Runs the search's inputs through test. It returns only if colorgo did not start the process. */
void __colorgo_serve_harness(cg_test_function *test);

#endif
