#include "control_state.h"

#include "harness.h"

struct cg_control cg_control;
unsigned __colorgo_mutation_seed;
