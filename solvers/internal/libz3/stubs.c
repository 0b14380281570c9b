//go:build z3 && cgo

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static void not_loaded(void) {
    fputs("colorgo: a Z3 function was called that has not been loaded\n", stderr);
    abort();
}

/* A jump leaves every argument in place, so no stub needs its function's type. */
#define FUNCTION(name)                                                              \
    __attribute__((used, visibility("hidden"))) void *slot_##name = (void *)not_loaded; \
    __asm__(".pushsection .text\n"                                                  \
            ".globl " #name "\n.hidden " #name "\n.type " #name ", @function\n"     \
            #name ": jmp *slot_" #name "(%rip)\n"                                   \
            ".popsection");
#include "functions.h"
#undef FUNCTION

static void bind(void *library, const char *name, void **slot) {
    void *address = dlsym(library, name);
    if (address)
        *slot = address;
}

/* Returns NULL, or what went wrong. */
const char *colorgo_load_z3(void) {
    static char problem[256];
    void *library = dlopen("libz3.so.4", RTLD_LAZY);
    if (!library)
        library = dlopen("libz3.so", RTLD_LAZY);
    if (!library) {
        snprintf(problem, sizeof problem, "%s", dlerror());
        return problem;
    }
#define FUNCTION(name) bind(library, #name, &slot_##name);
#include "functions.h"
    return NULL;
}
