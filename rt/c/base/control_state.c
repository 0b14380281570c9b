#include "control_state.h"

struct cg_control cg_control;
