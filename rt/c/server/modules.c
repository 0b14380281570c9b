/* The modules that are loaded, and which body each of their functions runs. */
#define _GNU_SOURCE
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "control.h"
#include "kernel.h"
#include "module.h"
#include "reserve.h"

const uint8_t *__colorgo_colours;

/* Only modules that the search knows. Others stay lean. */
static struct cg_module *modules;
static enum cg_mode current_mode;
static const uint8_t *blank_colours;

extern const char __executable_start[] __attribute__((weak)), _end[];

static bool is_in_executable(const void *address) {
    return (const char *)address >= __executable_start && (const char *)address < _end;
}

static const struct cg_unit *find_unit(uint64_t hash) {
    const struct cg_unit *units = CG_TABLE(const struct cg_unit, units);
    for (uint32_t low = 0, high = cg_control.request->num_units; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (units[middle].hash == hash)
            return &units[middle];
        if (units[middle].hash < hash)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

static void apply_mode(struct cg_module *module) {
    if (current_mode == CG_GUIDED)
        cg_copy(module->modes, CG_TABLE(uint8_t, guided) + find_unit(module->hash)->first_func, module->num_funcs);
    else
        cg_fill(module->modes, current_mode == CG_TRACED, module->num_funcs);
}

void cg_set_mode(enum cg_mode mode, bool early_stop) {
    if (!blank_colours && !(blank_colours = cg_reserve(cg_control.request->num_blocks + 1)))
        cg_fail(ENOMEM);
    __colorgo_colours = early_stop ? CG_TABLE(const uint8_t, colours) : blank_colours;
    if (mode == CG_LEAN && current_mode == CG_LEAN)
        return;
    current_mode = mode;
    for (struct cg_module *module = modules; module; module = module->next)
        apply_mode(module);
}

void cg_guide_function(uint32_t function) {
    for (struct cg_module *module = modules; module; module = module->next) {
        uint32_t local = function - find_unit(module->hash)->first_func;
        if (local < module->num_funcs)
            module->modes[local] = 1;
    }
}

static void list_library(const char *path) {
    char *list = CG_TABLE(char, libraries);
    size_t used = cg_control.progress->libraries_used, size = strlen(path) + 1;
    if (used + size > CG_LIBRARIES_SIZE || memmem(list, used, path, size))
        return;
    cg_copy(list + used, path, size);
    cg_control.progress->libraries_used = used + size;
}

bool cg_file_holds(const struct dl_phdr_info *file, const void *address) {
    for (int i = 0; i < file->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &file->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && (uintptr_t)address - file->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

static int list_library_if_it_holds(struct dl_phdr_info *library, size_t size, void *address) {
    (void)size;
    if (!cg_file_holds(library, address))
        return 0;
    char path[PATH_MAX];
    if (library->dlpi_name[0] == '/')
        list_library(library->dlpi_name);
    else if (realpath(library->dlpi_name, path))
        list_library(path);
    return 1;
}

/* Only a run that is alone has its marks read. Others write theirs where no restore has to clear them. */
static uint8_t *marks_of(const struct cg_unit *unit) {
    static uint8_t *unread;
    if (cg_control.request->flags & CG_ALONE)
        return CG_TABLE(uint8_t, trace) + CG_BACKTRACE_SIZE + unit->first_block;
    if (!unread && !(unread = cg_reserve(cg_control.request->num_blocks + 1)))
        cg_fail(ENOMEM);
    return unread;
}

void __colorgo_register(struct cg_module *module) {
    if (!cg_control.request)
        return;
    if (module->abi_version != CG_ABI_VERSION) {
        cg_report(CG_OTHER_ABI);
        return;
    }
    const struct cg_unit *unit = find_unit(module->hash);
    if (!unit || unit->num_funcs != module->num_funcs || unit->num_blocks != module->num_blocks ||
        unit->num_probes != module->num_probes) {
        if (is_in_executable(module))
            cg_report(CG_OTHER_PROGRAM);
        else
            dl_iterate_phdr(list_library_if_it_holds, module);
        return;
    }
    module->probes = CG_TABLE(uint8_t, probes) + unit->first_probe;
    module->marks = marks_of(unit);
    module->first_block = unit->first_block;
    module->next = modules;
    modules = module;
    if (current_mode != CG_LEAN)
        apply_mode(module);
}

/* A library may be about to go, so its counters are collected now. */
void __colorgo_unregister(struct cg_module *module) {
    if (is_in_executable(module))
        return;
    for (struct cg_module **link = &modules; *link; link = &(*link)->next) {
        if (*link == module) {
            *link = module->next;
            cg_coverage_add(module->counters, module->num_blocks, module->first_block);
            return;
        }
    }
}

void cg_collect_counters(void) {
    for (struct cg_module *module = modules; module; module = module->next)
        cg_coverage_add(module->counters, module->num_blocks, module->first_block);
}
