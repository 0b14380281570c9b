/* How the runtime learns that colorgo started the process, and where the server starts. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "control.h"
#include "kernel.h"
#include "module.h"
#include "socket.h"
#include "trace.h"

#define HIGHEST_DESCRIPTOR 255

#pragma weak __colorgo_is_harness
__attribute__((weak)) void __asan_init(void), __msan_init(void), __tsan_init(void);

bool cg_is_harness(void) { return &__colorgo_is_harness != NULL; }
bool cg_has_shadow_sanitizer(void) { return __asan_init || __msan_init || __tsan_init; }
bool cg_has_address_sanitizer(void) { return __asan_init; }

/* Finds our variable and switches it off, so that programs which this one executes run as usual. */
static bool take_variable(char **environment) {
    static const char wanted[] = CG_CONTROL_VARIABLE "=1";
    for (; environment && *environment; environment++) {
        char *entry = *environment;
        size_t i = 0;
        while (wanted[i] && entry[i] == wanted[i])
            i++;
        if (!wanted[i]) {
            entry[i - 1] = '0';
            return !getauxval(AT_SECURE);
        }
    }
    return false;
}

static void move_descriptors(void) {
    struct rlimit limit = {0, 0};
    cg_syscall(SYS_getrlimit, RLIMIT_NOFILE, &limit);
    int end = limit.rlim_cur > HIGHEST_DESCRIPTOR ? HIGHEST_DESCRIPTOR + 1 : (int)limit.rlim_cur;
    cg_control.first_slot = end - CG_NUM_SLOTS;
    for (int slot = CG_SLOT_COMMANDS; slot <= CG_SLOT_INPUT; slot++)
        cg_syscall(SYS_dup3, CG_FD_COMMANDS + slot, cg_fd(slot), O_CLOEXEC);
}

static void map_shared_memory(void) {
    struct cg_request request = {0};
    cg_syscall(SYS_pread64, CG_FD_MEMORY, &request, sizeof request, 0);
    if (request.version != CG_CONTROL_VERSION) {
        cg_reply(CG_READY, CG_CONTROL_VERSION);
        cg_fail(EPROTO);
    }
    long start = cg_syscall(SYS_mmap, 0, request.size, PROT_READ | PROT_WRITE, MAP_SHARED, CG_FD_MEMORY, 0);
    if (start < 0)
        cg_fail(-start);
    cg_syscall(SYS_mprotect, start, request.progress, PROT_READ);
    cg_control.request = (const struct cg_request *)start;
    cg_control.progress = CG_TABLE(struct cg_progress, progress);
}

/* A limit of one byte also keeps the kernel from piping the core to a crash reporter. */
static void forbid_core_dumps(void) {
    struct rlimit one_byte = {1, 1};
    cg_syscall(SYS_setrlimit, RLIMIT_CORE, &one_byte);
}

static void attach(int argc, char **argv, char **environment) {
    (void)argc;
    if (!take_variable(environment)) {
        cg_sockets_replay(environment);
        return;
    }
    cg_control.argv = argv;
    move_descriptors();
    map_shared_memory();
    cg_close_descriptors(CG_FD_MEMORY, cg_control.first_slot - 1);
    forbid_core_dumps();
    cg_syscall(SYS_prctl, PR_SET_CHILD_SUBREAPER, 1); /* orphans become ours to kill */
    if (cg_has_shadow_sanitizer())
        cg_report(CG_SANITIZED);
    if (cg_control.request->flags & CG_ALONE) {
        cg_serve();
        cg_run_alone();
        cg_sockets_replay(environment);
        return;
    }
    if (!cg_trace_init(__colorgo_stop_early))
        cg_fail(ENOMEM);
    cg_delivery_init();
    cg_catch_endings();
    if (cg_control.request->flags & CG_FORK_FIRST) {
        cg_serve();
        cg_run();
    } else {
        cg_set_mode(CG_TRACED, false); /* so that start-up sets the probes of its lines */
    }
}

static void (*const start_hook)(void);

/* The libraries are initialised and the modules registered, but no constructor of the executable has run. */
static void start_program(void) {
    if (cg_control.request && cg_control.request->flags & CG_BACKTRACE)
        cg_prepare_backtrace();
    if (cg_control.request && !cg_control.runner && !cg_is_harness()) {
        cg_serve();
        cg_run();
    }
    if (cg_control.runner && cg_control.request->layout)
        cg_pass_words(&start_hook + 1);
}

void __colorgo_serve_harness(cg_test_function *test) {
    if (!cg_control.request || cg_control.request->flags & CG_ALONE)
        return;
    cg_control.harness = test;
    if (!cg_control.runner) {
        cg_serve();
        cg_run();
    }
    cg_run_harness(test);
}

__attribute__((used, section(".preinit_array"))) static void (*const attach_hook)(int, char **, char **) = attach;
__attribute__((used, section(".init_array.00002"))) static void (*const start_hook)(void) = start_program;
