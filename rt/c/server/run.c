/* A runner's life: how each run begins, and the ways in which it ends. */
#define _GNU_SOURCE
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <time.h>
#include <unistd.h>

#include "checkpoint.h"
#include "control.h"
#include "first_use.h"
#include "guard.h"
#include "hooks_internal.h"
#include "input.h"
#include "kernel.h"
#include "module.h"
#include "objects.h"
#include "reserve.h"
#include "snapshot.h"
#include "thinning.h"
#include "trace.h"
#include "watch.h"

#define STACK_SIZE (256 << 10)

static const int crash_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};

static struct {
    uint32_t index;
    struct cg_input input;
    uint64_t start;
    atomic_bool reported;
    bool exiting;
    int exit_status;
} run;

/* What outlasts a restore. */
static struct {
    char stack[STACK_SIZE]; /* for the work between runs, while the program's own is restored */
    uint32_t next;
    const struct cg_checkpoint *checkpoint;
    void *resume[5];
} *runner;

static uint64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000ull + time.tv_nsec;
}

uint64_t cg_run_age(void) { return now() - run.start; }

static void clear_probes(void) {
    const struct cg_request *request = cg_control.request;
    uint8_t *probes = CG_TABLE(uint8_t, probes);
    if (request->flags & CG_ALL_PROBES) {
        cg_fill(probes, 0, request->num_probes);
        return;
    }
    for (uint32_t i = 0; i < request->num_watched; i++)
        probes[CG_TABLE(const uint32_t, watched)[i]] = 0;
}

static bool watched_probe_is_set(void) {
    for (uint32_t i = 0; i < cg_control.request->num_watched; i++)
        if (CG_TABLE(uint8_t, probes)[CG_TABLE(const uint32_t, watched)[i]] == 1)
            return true;
    return false;
}

const struct cg_input *cg_current_input(void) { return &run.input; }

static void take_input(void) {
    const struct cg_request *request = cg_control.request;
    run.index = runner->next;
    cg_control.progress->runner = cg_control.runner;
    if (request->mode != CG_LEAN || request->flags & CG_ALL_PROBES)
        clear_probes();
    cg_rewind_descriptors();
    cg_deliver(run.index, &run.input);
    /* Only a restore or an exit can clean up after a run that stops halfway. */
    cg_set_mode(request->mode, request->flags & CG_EARLY_STOP && cg_control.isolation != CG_LOOP);
}

/* Limits count from the end of a prelude, and steps from the first that the search is shown. */
static void set_limits(void) {
    const struct cg_request *request = cg_control.request;
    if (request->mode != CG_LEAN) {
        cg_thinning_begin(request->site_budget, *cg_trace_first_step() + request->site_budget_from, request->later_site_budget);
        if (request->horizon)
            cg_trace_set_step_limit(cg_trace.header->path_length + request->horizon);
        if (request->flags & CG_WATCH)
            cg_watch_begin();
    } else if (request->teardown && cg_control.isolation == CG_SNAPSHOT && cg_hot) {
        cg_guide_function(request->teardown - 1);
        cg_hot->step_limit = 0; /* so the first full body stops the run */
    }
    run.start = now();
    if (cg_control.isolation == CG_SNAPSHOT)
        cg_timer_begin_run(cg_control.request->time_limit);
}

static void resume_run(void) {
    cg_checkpoint_apply(runner->checkpoint);
    cg_guard_clock_resume();
    take_input();
    cg_first_use_begin(&run.input);
    set_limits();
    cg_first_use_resume();
}

void cg_end_prelude(const ucontext_t *context) {
    cg_control.progress->prelude_microseconds += cg_run_age() / 1000;
    cg_first_use_end();
    uintptr_t heap_end = cg_guard_only_heap();
    /* A resumed run would not set the probe. */
    if (heap_end && (cg_control.request->mode == CG_LEAN || !watched_probe_is_set()))
        cg_first_use_save(context, heap_end);
    cg_first_use_begin(&run.input);
    set_limits();
}

static void begin_run(void) {
    const struct cg_request *request = cg_control.request;
    const uint32_t *bounds = CG_TABLE(const uint32_t, bounds) + runner->next;
    bool resumes = cg_control.isolation == CG_SNAPSHOT && (request->flags & (CG_RESUME | CG_MUTATE)) == CG_RESUME;
    if (resumes && (runner->checkpoint = cg_first_use_find(bounds[1] - bounds[0])))
        cg_switch_stack(resume_run, runner->stack + STACK_SIZE);
    cg_coverage_begin();
    take_input();
    if (request->mode != CG_LEAN) {
        cg_thinning_begin(0, 0, 0);
        int mode = request->mode == CG_TRACED ? CG_TRACE_LABELLED : CG_TRACE_GUIDED;
        cg_trace_begin(CG_TABLE(void, trace), request->size - request->trace, mode);
        if (mode == CG_TRACE_LABELLED)
            cg_input_begin(&run.input);
    }
    if (run.input.delivery == CG_DELIVER_ARGUMENT)
        cg_deliver_argument(&run.input);
    else if (request->layout)
        cg_make_words();
    if (resumes && cg_first_use_watch(&run.input)) {
        run.start = now(); /* no input is to blame for a prelude, so only the search limits its time */
        return;
    }
    set_limits();
}

static void pause_for_search(void) {
    cg_report(CG_PAUSED);
    while (*(const volatile uint32_t *)&cg_control.request->flags & CG_PAUSE)
        cg_syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 100000}, NULL);
}

/* Writes the run's result, and returns whether it hit a watched probe. */
static bool report(enum cg_outcome outcome, int status) {
    struct cg_result result = {.nanoseconds = cg_run_age(), .outcome = outcome, .status = status};
    result.hit = cg_control.request->mode != CG_LEAN && watched_probe_is_set();
    if (cg_control.request->flags & CG_PAUSE)
        pause_for_search();
    cg_collect_counters();
    cg_coverage_judge(&result);
    CG_TABLE(struct cg_result, results)[run.index] = result;
    atomic_signal_fence(memory_order_seq_cst);
    cg_control.progress->done = run.index + 1;
    return result.hit;
}

/* A forked run may have threads that end it at once, and children that must not speak for it. */
static void report_forked(enum cg_outcome outcome, int status) {
    if (cg_control.runner && cg_control.isolation == CG_FORK && cg_control.runner == cg_syscall(SYS_getpid) &&
        !atomic_exchange(&run.reported, true))
        report(outcome, status);
}

/* Tells the search if its request has been served, and returns whether it has. */
static bool finish_input(bool hit) {
    runner->next = run.index + 1;
    if (!hit && runner->next < cg_control.request->end)
        return false;
    cg_reply(CG_DONE, 0);
    return true;
}

static void await_request(void) {
    struct cg_message message;
    do { /* a runner that died may have left a request unread */
        if (cg_syscall(SYS_read, cg_fd(CG_SLOT_REQUESTS), &message, sizeof message) != sizeof message)
            cg_exit(0);
    } while (message.value != cg_control.request->sequence);
    runner->next = cg_control.request->first;
}

void cg_give_up(void) { cg_exit(0); }

static void go_back_to_snapshot(void) {
    bool hit = CG_TABLE(struct cg_result, results)[run.index].hit;
    cg_first_use_end();
    if (cg_control.request->mode != CG_LEAN)
        cg_trace_end();
    bool traced = cg_control.request->mode == CG_TRACED;
    bool served = finish_input(hit);
    if (traced)
        cg_trace_forget_labels();
    cg_snapshot_restore(cg_guard_undo());
    if (served) {
        cg_timer_pause();
        await_request();
    }
    __builtin_longjmp(runner->resume, 1);
}

void cg_end_run(enum cg_outcome outcome, int status) {
    if (cg_control.isolation != CG_SNAPSHOT) {
        report_forked(outcome, status);
        cg_exit(status);
    }
    cg_timer_end_run();
    if (atomic_exchange(&run.reported, true)) /* we crashed on what the run left */
        cg_give_up();
    report(outcome, status);
    if (outcome == CG_TIMED_OUT && cg_control.request->mode == CG_TRACED)
        cg_give_up(); /* the shadow tables may be half updated */
    cg_switch_stack(go_back_to_snapshot, runner->stack + STACK_SIZE);
}

static void do_without_snapshots(void) {
    cg_report(CG_NO_SNAPSHOT);
    cg_give_up();
}

static void take_snapshot(void) {
    if (!cg_snapshot_take() || !cg_guard_install())
        do_without_snapshots();
    __builtin_longjmp(runner->resume, 1);
}

void cg_run(void) {
    runner->next = cg_control.request->first;
    if (cg_control.isolation == CG_SNAPSHOT) {
        cg_guard_prepare();
        if (!cg_timer_create() || !cg_first_use_init())
            do_without_snapshots();
        if (!__builtin_setjmp(runner->resume))
            cg_switch_stack(take_snapshot, runner->stack + STACK_SIZE);
    }
    begin_run();
    if (cg_control.isolation == CG_FORK)
        cg_close_descriptors(cg_fd(0), cg_fd(CG_NUM_SLOTS - 1));
}

static void call_harness(cg_test_function *test) {
    size_t size = run.input.length;
    uint8_t *copy = NULL;
    if (cg_control.request->flags & CG_MUTATE) {
        cg_call_mutator(run.input.bytes, size);
        return;
    }
    if (!cg_first_use_pending()) {
        if (!(copy = malloc(size))) /* of the exact size, for AddressSanitizer */
            abort();
        cg_copy(copy, run.input.bytes, size);
        cg_trace_label_input(copy, 0, size);
    }
    const uint8_t *data = copy ? copy : cg_first_use_buffer();
    if (cg_control.request->mode == CG_TRACED) {
        cg_object_add_heap(data, size);
        cg_call_pass((const void *)test, 1, cg_input_length());
    }
    cg_call_test(test, data, size);
    free(copy);
}

void cg_run_harness(cg_test_function *test) {
    call_harness(test);
    while (cg_control.isolation == CG_LOOP) {
        if (cg_control.request->mode != CG_LEAN && watched_probe_is_set())
            cg_give_up(); /* what earlier runs left may be the cause */
        report(CG_EXITED, 0);
        cg_trace_end();
        if (finish_input(false))
            await_request();
        begin_run();
        call_harness(test);
    }
    cg_end_run(CG_EXITED, 0);
}

void __colorgo_stop_early(void) {
    if (cg_concurrent() || cg_control.request->flags & CG_MUST_FINISH)
        return;
    /* vfork runs no handlers, so its child is known only by its id. */
    if (cg_control.isolation == CG_SNAPSHOT || cg_control.runner == cg_syscall(SYS_getpid))
        cg_end_run(CG_STOPPED, 0);
}

bool cg_is_crash_signal(int signal) {
    for (size_t i = 0; i < sizeof crash_signals / sizeof *crash_signals; i++)
        if (crash_signals[i] == signal)
            return true;
    return false;
}

void cg_die_of(int signal) {
    cg_syscall(SYS_rt_sigaction, signal, &(struct cg_sigaction){0}, NULL, sizeof(uint64_t));
    cg_syscall(SYS_tkill, cg_syscall(SYS_gettid), signal);
}

void cg_on_crash(int signal, siginfo_t *info, void *context) {
    if (signal == SIGSEGV && cg_first_use_is_fault(info->si_addr)) {
        cg_end_prelude(context);
        return;
    }
    if (cg_control.isolation == CG_SNAPSHOT)
        cg_end_run(CG_CRASHED, signal);
    report_forked(CG_CRASHED, signal);
    cg_die_of(signal);
}

/* All that is left of exit is to flush the streams, which matters only if some lead to files. */
static void finish_exit(void) {
    if (cg_control.isolation != CG_SNAPSHOT)
        report_forked(CG_EXITED, run.exit_status);
    else if (!cg_guard_opened_for_writing())
        cg_end_run(CG_EXITED, run.exit_status);
}

/* Being the first handler registered, this is the last to run. In a static program the destructors still follow. */
static void on_last_exit_handler(int status, void *is_static) {
    run.exit_status = status;
    run.exiting = true;
    if (!is_static)
        finish_exit();
}

static void on_last_destructor(void) {
    if (run.exiting)
        finish_exit();
}

__attribute__((used, section(".fini_array.00000"))) static void (*const destructor_hook)(void) = on_last_destructor;

/* These do what libc's do, after saving the counters of a run. */
__attribute__((weak)) void _exit(int status) { cg_end_run(CG_EXITED, status); }
__attribute__((weak)) void _Exit(int status) { cg_end_run(CG_EXITED, status); }

void cg_catch_crashes(void *handler) {
    stack_t alternate = {.ss_sp = cg_reserve(STACK_SIZE), .ss_size = STACK_SIZE}, old;
    if (!alternate.ss_sp)
        cg_fail(ENOMEM);
    /* A sanitizer may have come first. Its report ends in abort. */
    if (cg_syscall(SYS_sigaltstack, NULL, &old) == 0 && old.ss_flags & SS_DISABLE)
        cg_syscall(SYS_sigaltstack, &alternate, NULL);
    for (size_t i = 0; i < sizeof crash_signals / sizeof *crash_signals; i++) {
        struct cg_sigaction action;
        cg_syscall(SYS_rt_sigaction, crash_signals[i], NULL, &action, sizeof action.mask);
        if (!action.handler)
            cg_catch_signal(crash_signals[i], handler);
    }
}

void cg_catch_endings(void) {
    if (!(runner = cg_reserve(sizeof *runner)))
        cg_fail(ENOMEM);
    cg_catch_crashes((void *)cg_on_crash);
    on_exit(on_last_exit_handler, getauxval(AT_BASE) ? NULL : &run);
}
