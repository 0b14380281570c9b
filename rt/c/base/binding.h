/* Which function a full body calls for a name that has a model. pass/models.go makes the bindings. */
#ifndef COLORGO_BINDING_H
#define COLORGO_BINDING_H

#include <stdbool.h>
#include <stdint.h>

/* The tag that stands for any model as a callee. */
#define CG_MODEL_TAG 1

struct cg_binding {
    void *callee; /* at first, the model */
    void *tag;    /* at first, what to call if the model will not do */
    struct cg_binding *next;
    uint64_t num_needs;
    /* The functions that must be the library's, as the module sees them. Their names follow. */
    const void *needs[];
};

/* A module calls this once with its list, before it registers. */
void __colorgo_bind(struct cg_binding *bindings);

/* Looks for the test of the mode that pass/dispatch.go puts in front of a function. */
__attribute__((visibility("hidden"))) bool cg_is_instrumented(const void *function);

/* Whether the runtime may call a function of the C library without running code of the program's. */
#define CG_IS_LIBRARYS(function) cg_is_librarys((const void *)function, #function)
__attribute__((visibility("hidden"))) bool cg_is_librarys(const void *function, const char *name);

#endif
