/* Telling the functions of the C and C++ libraries from those that a program defines under their names. */
#define _GNU_SOURCE
#include "binding.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

#include "control_state.h"
#include "kernel.h"

#pragma weak dlsym
#pragma weak dlerror

extern const char __executable_start[] __attribute__((weak)), _end[];
__attribute__((weak)) void __sanitizer_get_heap_size(void);

enum { MAX_LIBRARIES = 32, MAX_NAME = 64 };

struct segment {
    uintptr_t base;
    size_t size;
};

/* The code of the system's shared libraries. There is none in a static program. */
struct libraries {
    struct segment code[MAX_LIBRARIES];
    unsigned count;
};

static bool starts_with(const void *text, const char *start) { return strncmp(text, start, strlen(start)) == 0; }

/* Sanitizers and allocators keep to the C library's contracts, so the models fit them too. */
static bool is_system_library(const char *path) {
    static const char *const names[] = {"libc.so",      "libm.so",    "libpthread.so", "libstdc++.so", "libc++.so",  "libc++abi.so",
                                        "libclang_rt.", "libasan.so", "libjemalloc",   "libtcmalloc",  "libmimalloc"};
    for (const char *slash; (slash = strchr(path, '/'));)
        path = slash + 1;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (starts_with(path, names[i]))
            return true;
    return false;
}

static int add_library(struct dl_phdr_info *library, size_t size, void *context) {
    (void)size;
    struct libraries *libraries = context;
    if (!is_system_library(library->dlpi_name))
        return 0;
    for (unsigned i = 0; i < library->dlpi_phnum && libraries->count < MAX_LIBRARIES; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
            libraries->code[libraries->count++] = (struct segment){library->dlpi_addr + segment->p_vaddr, segment->p_memsz};
    }
    return 0;
}

static bool lies_in(const struct libraries *libraries, const void *function) {
    for (unsigned i = 0; i < libraries->count; i++)
        if ((uintptr_t)function - libraries->code[i].base < libraries->code[i].size)
            return true;
    return false;
}

static const char *after_branch_target(const char *code) { return starts_with(code, "\xf3\x0f\x1e\xfa") ? code + 4 : code; }

static bool is_plt_entry(const char *code) {
    code = after_branch_target(code);
    return starts_with(code, "\xff\x25") || starts_with(code, "\xf2\xff\x25");
}

bool cg_is_instrumented(const void *function) {
    const char *code = after_branch_target(function);
    return starts_with(code, "\x80\x3d") && code[6] == 0 && starts_with(code + 7, "\x0f\x85");
}

static bool is_symbol(const void *function, const char *prefix, const char *name) {
    char symbol[2 * MAX_NAME];
    size_t start = strlen(prefix), length = strlen(name);
    if (length >= MAX_NAME)
        return false;
    cg_copy(symbol, prefix, start);
    cg_copy(symbol + start, name, length + 1);
    const void *found = dlsym(RTLD_DEFAULT, symbol);
    if (!found)
        dlerror();
    return found == function;
}

static bool is_interceptor(const void *function, const char *name) {
    return __sanitizer_get_heap_size && dlsym &&
           (is_symbol(function, "__interceptor_", name) || is_symbol(function, "__interceptor_trampoline_", name));
}

static bool is_librarys(const struct libraries *libraries, const char *function, const char *name) {
    if (!function)
        return true;
    if (function < __executable_start || function >= _end)
        return lies_in(libraries, function);
    if (cg_is_instrumented(function))
        return false;
    /* Such an entry is the address of a shared library's function in a program that is not
       position-independent, and that of an indirect function in a static one. */
    if (is_plt_entry(function))
        return !libraries->count || !dlsym || lies_in(libraries, dlsym(RTLD_NEXT, name));
    /* The system's archives are linked after the runtime, and the program's own code before it.
       A C++ name fixes the parameters, and its model calls whichever operator new is linked. */
    return function > (const char *)__colorgo_bind || is_interceptor(function, name) || starts_with(name, "_Z");
}

bool cg_is_librarys(const void *function, const char *name) {
    struct libraries libraries = {.count = 0};
    dl_iterate_phdr(add_library, &libraries);
    return is_librarys(&libraries, function, name);
}

static bool suits_model(const struct libraries *libraries, const struct cg_binding *binding) {
    const char *name = (const char *)(binding->needs + binding->num_needs);
    for (uint64_t i = 0; i < binding->num_needs; i++, name += strlen(name) + 1)
        if (!is_librarys(libraries, binding->needs[i], name))
            return false;
    return true;
}

void __colorgo_bind(struct cg_binding *bindings) {
    if (!cg_control.request)
        return;
    struct libraries libraries = {.count = 0};
    dl_iterate_phdr(add_library, &libraries);
    for (struct cg_binding *binding = bindings; binding; binding = binding->next) {
        if (suits_model(&libraries, binding))
            binding->tag = (void *)CG_MODEL_TAG;
        else
            binding->callee = binding->tag;
    }
}
