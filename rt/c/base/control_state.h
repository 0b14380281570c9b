/* The runtime's view of the search that started the process. Only the server changes it. */
#ifndef COLORGO_CONTROL_STATE_H
#define COLORGO_CONTROL_STATE_H

#include "control_format.h"
#include "harness.h"

#pragma GCC visibility push(hidden)

struct cg_control {
    const struct cg_request *request; /* null outside colorgo */
    struct cg_progress *progress;
    int first_slot;
    int first_free; /* descriptors below this were open when the server started */
    char **argv;
    cg_test_function *harness; /* set once a harness has been initialised */
    enum cg_isolation isolation;
    int runner; /* its process id, or zero in the server */
};

extern struct cg_control cg_control;

#pragma GCC visibility pop

#endif
