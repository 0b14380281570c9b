#include "harness.h"
#include "module.h"

const uint8_t *__colorgo_colours;

void __colorgo_register(struct cg_module *module) { (void)module; }
void __colorgo_unregister(struct cg_module *module) { (void)module; }
void __colorgo_stop_early(void) {}
void __colorgo_serve_harness(cg_test_function *test) { (void)test; }
