/* Models of operator new and operator delete. */
#include "libstdcxx.h"

#include <dlfcn.h>
#include <errno.h>

#pragma weak dlopen
#pragma weak dlsym

void *cg_find_cxx_function(const char *name) {
    static const char *const libraries[] = {"libstdc++.so.6", "libc++.so.1"};
    int saved = errno;
    void *function = dlsym(RTLD_DEFAULT, name);
    for (size_t i = 0; !function && i < sizeof libraries / sizeof *libraries; i++) {
        void *library = dlopen(libraries[i], RTLD_LAZY | RTLD_NOLOAD);
        function = library ? dlsym(library, name) : NULL;
    }
    errno = saved;
    return function;
}

#define NEW_MODEL(name, parameters, arguments)                  \
    CG_CXX_MODEL(void *, name, parameters) {                    \
        CG_UNLESS_LABELLING(CG_REAL(name) arguments);           \
        cg_pin(CG_USE_ALLOCATION, CG_ARG(0, size).label, size); \
        void *block = CG_REAL(name) arguments;                  \
        cg_allocated(block, size);                              \
        return (void *)cg_concrete_result((uintptr_t)block);    \
    }

NEW_MODEL(_Znwm, (size_t size), (size))
NEW_MODEL(_Znam, (size_t size), (size))
NEW_MODEL(_ZnwmRKSt9nothrow_t, (size_t size, void *tag), (size, tag))
NEW_MODEL(_ZnamRKSt9nothrow_t, (size_t size, void *tag), (size, tag))
NEW_MODEL(_ZnwmSt11align_val_t, (size_t size, size_t alignment), (size, alignment))
NEW_MODEL(_ZnamSt11align_val_t, (size_t size, size_t alignment), (size, alignment))

#define DELETE_MODEL(name, parameters, arguments) \
    CG_CXX_MODEL(void, name, parameters) {        \
        if (cg_trace.labelling)                   \
            cg_releasing(block);                  \
        CG_REAL(name) arguments;                  \
    }

DELETE_MODEL(_ZdlPv, (void *block), (block))
DELETE_MODEL(_ZdaPv, (void *block), (block))
DELETE_MODEL(_ZdlPvm, (void *block, size_t size), (block, size))
DELETE_MODEL(_ZdaPvm, (void *block, size_t size), (block, size))
DELETE_MODEL(_ZdlPvSt11align_val_t, (void *block, size_t alignment), (block, alignment))
DELETE_MODEL(_ZdaPvSt11align_val_t, (void *block, size_t alignment), (block, alignment))
DELETE_MODEL(_ZdlPvmSt11align_val_t, (void *block, size_t size, size_t alignment), (block, size, alignment))
DELETE_MODEL(_ZdaPvmSt11align_val_t, (void *block, size_t size, size_t alignment), (block, size, alignment))
