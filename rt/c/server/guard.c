/* What the guard does with each system call that the filter sends it. */
#define _GNU_SOURCE
#include "guard.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/time.h>
#include <ucontext.h>
#include <xmmintrin.h>

#include "control.h"
#include "first_use.h"
#include "kernel.h"
#include "reserve.h"
#include "seccomp.h"
#include "socket.h"

#define NUM_SIGNALS 64
#define OUR_SIGNALS (cg_signal_bit(SIGSYS) | cg_signal_bit(CG_TIMER_SIGNAL))

/* What the run has changed. A restore clears it. */
static struct {
    uint64_t actions; /* a bit for each signal */
    bool mask, timer, standard_descriptors, opened_for_writing;
} changed;

static struct cg_sigaction *first_actions;
static uint64_t first_mask;
static unsigned first_sse_state;
static uint16_t first_x87_state;

bool cg_guard_opened_for_writing(void) { return changed.opened_for_writing; }

uintptr_t cg_guard_only_heap(void) {
    bool only_memory = !changed.actions && !changed.mask && !changed.timer && !changed.standard_descriptors && !changed.opened_for_writing;
    return only_memory && cg_descriptors_are_as_at_start() ? cg_mappings_only_heap() : 0;
}

static long perform(long number, const long args[6]) {
    return cg_syscall6(number, args[0], args[1], args[2], args[3], args[4], args[5]);
}

static bool is_our_descriptor(unsigned fd) { return fd - cg_control.first_slot < CG_NUM_SLOTS; }

/* For a call that closes fd, or puts another file in its place. */
static long replace_descriptor(unsigned fd, long number, const long args[6]) {
    if (is_our_descriptor(fd) && number == SYS_close)
        return -EBADF;
    if (fd < 3)
        changed.standard_descriptors = true;
    else if (fd < (unsigned)cg_control.first_free || is_our_descriptor(fd))
        cg_give_up();
    return perform(number, args);
}

static long open_file(long number, const long args[6]) {
    changed.opened_for_writing = true;
    cg_input_touched();
    return perform(number, args);
}

/* The program is shown the default action where we catch a crash, and gets our handler when it asks for that. */
static long set_action(int signal, const struct cg_sigaction *wanted, struct cg_sigaction *old) {
    struct cg_sigaction current;
    long result = cg_syscall(SYS_rt_sigaction, signal, NULL, &current, sizeof current.mask);
    if (result == 0 && wanted) {
        if (OUR_SIGNALS & cg_signal_bit(signal))
            cg_give_up();
        if (!(changed.actions & cg_signal_bit(signal)))
            first_actions[signal] = current;
        changed.actions |= cg_signal_bit(signal);
        changed.mask = true; /* the run may end inside the handler */
        struct cg_sigaction action = *wanted;
        action.mask &= ~OUR_SIGNALS;
        if (!action.handler && cg_is_crash_signal(signal))
            cg_catch_signal(signal, (void *)cg_on_crash);
        else
            result = cg_syscall(SYS_rt_sigaction, signal, &action, NULL, sizeof action.mask);
    }
    if (result == 0 && old) {
        bool ours = current.handler == (void *)cg_on_crash || OUR_SIGNALS & cg_signal_bit(signal);
        *old = ours ? (struct cg_sigaction){0} : current;
    }
    return result;
}

static long set_mask(const long args[6], ucontext_t *context) {
    uint64_t *mask = (uint64_t *)&context->uc_sigmask, before = *mask;
    long result = cg_change_mask(context, args, OUR_SIGNALS);
    changed.mask |= *mask != before;
    return result;
}

static long send_signal(int signal, long number, const long args[6], const ucontext_t *context) {
    uint64_t blocked = *(const uint64_t *)&context->uc_sigmask;
    if (args[0] != cg_control.runner || signal < 1 || signal > NUM_SIGNALS ||
        (blocked | OUR_SIGNALS) & cg_signal_bit(signal))
        cg_give_up();
    if (cg_is_crash_signal(signal) && !(changed.actions & cg_signal_bit(signal))) {
        struct cg_sigaction action;
        cg_syscall(SYS_rt_sigaction, signal, NULL, &action, sizeof action.mask);
        if (action.handler == (void *)cg_on_crash)
            cg_end_run(CG_CRASHED, signal);
    }
    return perform(number, args);
}

/* A tick would cut the wait short. */
static long wait_undisturbed(long number, const long args[6]) {
    uint64_t period = cg_timer_pause();
    long result = perform(number, args);
    cg_timer_resume(period);
    return result;
}

/* These change nothing, or only what a new process would find changed too, or descriptors that we close. */
static bool is_harmless(long number, const long args[6]) {
    switch (number) {
    case SYS_read: case SYS_pread64: case SYS_lseek: case SYS_fstat: case SYS_newfstatat:
    case SYS_readv: case SYS_pwrite64: case SYS_preadv: case SYS_pwritev: case SYS_sendfile: case SYS_getdents64:
    case SYS_stat: case SYS_lstat: case SYS_statx: case SYS_statfs: case SYS_fstatfs: case SYS_access:
    case SYS_faccessat: case SYS_faccessat2: case SYS_readlink: case SYS_readlinkat: case SYS_getcwd:
    case SYS_fadvise64: case SYS_fsync: case SYS_fdatasync: case SYS_ftruncate: case SYS_msync:
    case SYS_mkdir: case SYS_mkdirat: case SYS_rmdir: case SYS_dup: case SYS_pipe: case SYS_pipe2:
    case SYS_write: case SYS_writev: case SYS_socketpair: case SYS_epoll_create: case SYS_epoll_create1: case SYS_epoll_ctl:
    case SYS_eventfd2: case SYS_timerfd_create: case SYS_timerfd_settime: case SYS_memfd_create:
    case SYS_getuid: case SYS_geteuid: case SYS_getgid: case SYS_getegid: case SYS_getppid: case SYS_getpgrp:
    case SYS_uname: case SYS_sysinfo: case SYS_getrandom: case SYS_getrlimit: case SYS_sched_getaffinity:
    case SYS_sched_yield: case SYS_time: case SYS_gettimeofday: case SYS_clock_getres:
        return true;
    case SYS_prlimit64:
        return args[2] == 0;
    case SYS_sigaltstack:
        return args[0] == 0;
    case SYS_ioctl:
        return args[1] == TCGETS || args[1] == TIOCGWINSZ || args[1] == FIONREAD ||
               ((args[1] == FIONBIO || args[1] == FIOCLEX) && args[0] >= cg_control.first_free && !is_our_descriptor(args[0]));
    case SYS_fcntl:
        return args[1] == F_GETFD || args[1] == F_GETFL || args[1] == F_DUPFD || args[1] == F_DUPFD_CLOEXEC ||
               (args[0] >= cg_control.first_free && !is_our_descriptor(args[0]));
    default:
        return false;
    }
}

static long guard_call(long number, const long args[6], ucontext_t *context) {
    switch (number) {
    case SYS_exit: case SYS_exit_group:
        cg_end_run(CG_EXITED, args[0]);
    case SYS_brk:
        return cg_guard_brk(args[0]);
    case SYS_mmap: case SYS_munmap: case SYS_mremap: case SYS_mprotect: case SYS_madvise:
        return cg_guard_mapping(number, args);
    case SYS_openat:
        return args[2] & (O_WRONLY | O_RDWR | O_TRUNC) ? open_file(number, args) : perform(number, args);
    case SYS_open: case SYS_creat: case SYS_truncate: case SYS_chmod: case SYS_fchmod:
    case SYS_fchmodat:
        return open_file(number, args);
    case SYS_unlink: case SYS_unlinkat: case SYS_rename: case SYS_renameat:
        cg_input_touched();
        return perform(number, args);
    case SYS_close:
        return replace_descriptor(args[0], number, args);
    case SYS_dup2: case SYS_dup3:
        return replace_descriptor(args[1], number, args);
    case SYS_rt_sigaction:
        return set_action(args[0], (const struct cg_sigaction *)args[1], (struct cg_sigaction *)args[2]);
    case SYS_rt_sigprocmask:
        return set_mask(args, context);
    case SYS_kill:
        return send_signal(args[1], number, args, context);
    case SYS_tgkill:
        return send_signal(args[2], number, args, context);
    case SYS_nanosleep: case SYS_clock_nanosleep: case SYS_poll: case SYS_select: case SYS_pselect6: case SYS_epoll_wait:
        return wait_undisturbed(number, args);
    case SYS_clock_gettime: case SYS_getrusage: case SYS_times:
        return cg_guard_clock(number, args);
    case SYS_alarm:
        changed.timer = true;
        return perform(number, args);
    default:
        if (!is_harmless(number, args))
            cg_give_up();
        return perform(number, args);
    }
}

static void on_system_call(int signal, siginfo_t *info, void *data) {
    enum { SENT_BY_SECCOMP = 1, SYSCALL_SIZE = 2 };
    (void)signal;
    if (info->si_code != SENT_BY_SECCOMP || info->si_arch != AUDIT_ARCH_X86_64)
        cg_give_up();
    ucontext_t *context = data;
    greg_t *r = context->uc_mcontext.gregs;
    long args[6] = {r[REG_RDI], r[REG_RSI], r[REG_RDX], r[REG_R10], r[REG_R8], r[REG_R9]};
    if (cg_first_use_is_call(info->si_syscall, args)) { /* the call is made again, by this run and by those that resume it */
        r[REG_RIP] -= SYSCALL_SIZE;
        r[REG_RAX] = info->si_syscall;
        cg_end_prelude(context);
        return;
    }
    if (cg_socket_call(info->si_syscall, args, (long *)&r[REG_RAX]))
        return;
    cg_timer_hold(true); /* a call must not be made and then go unnoted */
    r[REG_RAX] = guard_call(info->si_syscall, args, context);
    cg_timer_hold(false);
}

void cg_guard_prepare(void) {
    cg_mappings_prepare();
    if (!(first_actions = cg_reserve((NUM_SIGNALS + 1) * sizeof *first_actions)))
        cg_fail(ENOMEM);
    uint64_t ours = OUR_SIGNALS;
    cg_syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &ours, &first_mask, sizeof ours);
    first_mask &= ~ours;
    first_sse_state = _mm_getcsr();
    __asm__ volatile("fnstcw %0" : "=m"(first_x87_state));
}

static void close_new_descriptors(void) {
    cg_syscall(SYS_close_range, cg_control.first_free, cg_control.first_slot - 1, 0);
    cg_syscall(SYS_close_range, cg_fd(CG_NUM_SLOTS), ~0u, 0);
}

bool cg_guard_install(void) {
    for (int fd = 0; fd < 3; fd++)
        if (cg_syscall(SYS_dup3, fd, cg_fd(CG_SLOT_STDIN + fd), O_CLOEXEC) < 0)
            return false;
    cg_catch_signal(SIGSYS, (void *)on_system_call);
    return cg_syscall(SYS_close_range, cg_fd(CG_NUM_SLOTS), ~0u, 0) == 0 && cg_filter_install();
}

static void undo_signals(void) {
    if (changed.timer)
        cg_syscall(SYS_alarm, 0);
    for (uint64_t bits = changed.actions; bits; bits &= bits - 1) {
        int signal = __builtin_ctzll(bits) + 1;
        cg_syscall(SYS_rt_sigaction, signal, &first_actions[signal], NULL, sizeof bits);
    }
    if (changed.mask)
        cg_syscall(SYS_rt_sigprocmask, SIG_SETMASK, &first_mask, NULL, sizeof first_mask);
}

uintptr_t cg_guard_undo(void) {
    undo_signals();
    close_new_descriptors();
    if (changed.standard_descriptors)
        for (int fd = 0; fd < 3; fd++)
            cg_syscall(SYS_dup2, cg_fd(CG_SLOT_STDIN + fd), fd);
    _mm_setcsr(first_sse_state);
    __asm__ volatile("fninit\n\tfldcw %0" : : "m"(first_x87_state));
    return cg_mappings_undo();
}
