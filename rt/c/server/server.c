/* The server: it forks runners, and kills all that they leave behind. It outlives a killed
   colorgo just long enough to do so. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "control.h"
#include "kernel.h"
#include "trace.h"

#define MAX_STARTUP_DESCRIPTORS 32

/* Unlike fork, it runs no handlers: to the program, a runner is the process that it started as. */
#pragma weak _Fork
pid_t _Fork(void);

/* std::locale::classic, in a program that has libstdc++. Its first call builds every facet. */
void _ZNSt6locale7classicEv(void) __attribute__((weak));

static long startup_offsets[MAX_STARTUP_DESCRIPTORS];

void cg_reply(enum cg_message_kind kind, uint32_t value) {
    struct cg_message message = {kind, value};
    cg_syscall(SYS_write, cg_fd(CG_SLOT_REPLIES), &message, sizeof message);
}

void cg_fail(int error) {
    cg_reply(CG_FAILED, error);
    cg_exit(1);
}

void cg_close_descriptors(unsigned first, unsigned last) {
    if (cg_syscall(SYS_close_range, first, last, 0) == 0)
        return;
    for (unsigned fd = first; fd <= last; fd++)
        cg_syscall(SYS_close, fd);
}

void cg_rewind_descriptors(void) {
    for (int fd = 3; fd < cg_control.first_free; fd++)
        if (startup_offsets[fd] >= 0)
            cg_syscall(SYS_lseek, fd, startup_offsets[fd], SEEK_SET);
}

bool cg_descriptors_are_as_at_start(void) {
    struct pollfd fds[MAX_STARTUP_DESCRIPTORS];
    for (int i = 0; i < MAX_STARTUP_DESCRIPTORS; i++)
        fds[i] = (struct pollfd){.fd = cg_control.first_free + i};
    if (cg_syscall(SYS_poll, fds, MAX_STARTUP_DESCRIPTORS, 0) != MAX_STARTUP_DESCRIPTORS)
        return false;
    for (int i = 0; i < MAX_STARTUP_DESCRIPTORS; i++)
        if (fds[i].revents != POLLNVAL)
            return false;
    for (int fd = 3; fd < cg_control.first_free; fd++)
        if (cg_syscall(SYS_lseek, fd, 0, SEEK_CUR) != startup_offsets[fd])
            return false;
    return true;
}

/* Runs can share the files that start-up opened if these have the lowest numbers and can be rewound. */
static bool survey_descriptors(void) {
    struct pollfd fds[MAX_STARTUP_DESCRIPTORS];
    for (int fd = 0; fd < MAX_STARTUP_DESCRIPTORS; fd++)
        fds[fd] = (struct pollfd){.fd = fd};
    cg_syscall(SYS_poll, fds, MAX_STARTUP_DESCRIPTORS, 0);
    int fd = 0;
    for (; fd < MAX_STARTUP_DESCRIPTORS && !(fds[fd].revents & POLLNVAL); fd++)
        if (fd >= 3 && (startup_offsets[fd] = cg_syscall(SYS_lseek, fd, 0, SEEK_CUR)) < 0)
            return false;
    cg_control.first_free = fd;
    if (fd < 3 || fd == MAX_STARTUP_DESCRIPTORS)
        return false;
    for (; fd < MAX_STARTUP_DESCRIPTORS; fd++)
        if (!(fds[fd].revents & POLLNVAL))
            return false;
    return true;
}

static bool has_children(void) {
    siginfo_t info;
    return cg_syscall(SYS_waitid, P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) != -ECHILD;
}

static void kill_listed_children(void) {
    char list[4096];
    long fd = cg_syscall(SYS_open, "/proc/thread-self/children", O_RDONLY);
    long size = cg_syscall(SYS_read, fd, list, sizeof list);
    cg_syscall(SYS_close, fd);
    for (long i = 0, pid = 0; i < size; i++) {
        if (list[i] != ' ') {
            pid = pid * 10 + (list[i] - '0');
            continue;
        }
        cg_syscall(SYS_kill, -pid, SIGKILL);
        cg_syscall(SYS_kill, pid, SIGKILL);
        cg_syscall(SYS_wait4, pid, NULL, __WALL, NULL);
        pid = 0;
    }
    if (size <= 0) /* a kernel without the list: the children that stayed in the runner's group are dying */
        cg_syscall(SYS_poll, NULL, 0, 1);
}

/* Orphans become our children, however they have hidden, so each round kills a generation. */
static void kill_orphans(void) {
    enum { MAX_ROUNDS = 500 };
    for (int round = 0; round < MAX_ROUNDS; round++) {
        long reaped;
        while ((reaped = cg_syscall(SYS_wait4, -1, NULL, WNOHANG | __WALL, NULL)) > 0)
            continue;
        if (reaped == -ECHILD)
            return;
        kill_listed_children();
    }
}

/* libc keeps a locale's files once it has loaded them, which spares each run dozens of system calls. */
static void load_locale(void) {
    if (strcmp(setlocale(LC_ALL, NULL), "C") == 0 && setlocale(LC_ALL, ""))
        setlocale(LC_ALL, "C");
}

/* Does once what each run would otherwise repeat, and sees whether start-up can be shared at all. */
static void finish_startup(void) {
    bool read_input = cg_control.request->delivery == CG_DELIVER_STDIN && cg_syscall(SYS_lseek, 0, 0, SEEK_CUR) != 0;
    if (!survey_descriptors() || !__libc_single_threaded || has_children() || read_input)
        cg_report(CG_UNCLEAN_START);
    kill_orphans(); /* if there are any, the search starts another server */
    if (cg_has_shadow_sanitizer() && !cg_has_address_sanitizer())
        cg_report(CG_NO_SNAPSHOT);
    if (cg_is_harness())
        cg_report(CG_IS_HARNESS);
    cg_set_mode(CG_LEAN, false);
    cg_collect_counters(); /* to clear them */
    setvbuf(stdout, NULL, _IOFBF, 0); /* allocates the buffer */
    if (cg_control.request->flags & CG_LOAD_LOCALE)
        load_locale();
    if (_ZNSt6locale7classicEv)
        _ZNSt6locale7classicEv();
}

/* Kills a runner with all its descendants, and returns its wait status. */
static int end_runner(int runner) {
    int status = 0;
    cg_syscall(SYS_kill, -runner, SIGKILL);
    cg_syscall(SYS_kill, runner, SIGKILL);
    cg_syscall(SYS_wait4, runner, &status, __WALL, NULL);
    kill_orphans();
    return status;
}

static bool has_ended(int runner) {
    siginfo_t info = {0};
    cg_syscall(SYS_waitid, P_PID, runner, &info, WEXITED | WNOHANG | WNOWAIT);
    return info.si_pid == runner;
}

/* What the server changes of the program's signals, and gives back to each runner. */
struct signals {
    uint64_t mask;
    struct cg_sigaction child_action;
    int child_events; /* a descriptor */
};

static void take_signals(struct signals *saved) {
    uint64_t all = ~0ull, child = cg_signal_bit(SIGCHLD);
    cg_syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &saved->mask, sizeof all);
    cg_syscall(SYS_rt_sigaction, SIGCHLD, &(struct cg_sigaction){0}, &saved->child_action, sizeof all);
    saved->child_events = cg_syscall(SYS_signalfd4, -1, &child, sizeof child, SFD_CLOEXEC | SFD_NONBLOCK);
    if (saved->child_events < 0)
        cg_fail(-saved->child_events);
}

static void become_runner(const struct signals *saved, enum cg_isolation isolation, long server) {
    cg_syscall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
    if (cg_syscall(SYS_getppid) != server)
        cg_exit(1);
    cg_syscall(SYS_setpgid, 0, 0);
    cg_syscall(SYS_close, saved->child_events);
    cg_syscall(SYS_close, cg_fd(CG_SLOT_COMMANDS));
    if (saved->child_action.handler)
        cg_syscall(SYS_rt_sigaction, SIGCHLD, &saved->child_action, NULL, sizeof saved->mask);
    cg_syscall(SYS_rt_sigprocmask, SIG_SETMASK, &saved->mask, NULL, sizeof saved->mask);
    cg_control.isolation = isolation;
    cg_control.runner = cg_syscall(SYS_getpid);
}

/* Waits for a command. The end of the runner counts as one to kill it. */
static struct cg_message next_command(int child_events, int runner) {
    for (;;) {
        struct pollfd fds[] = {{child_events, POLLIN, 0}, {cg_fd(CG_SLOT_COMMANDS), POLLIN, 0}};
        cg_syscall(SYS_poll, fds, 2, -1);
        struct cg_message command = {0, 0};
        if (fds[1].revents) {
            cg_syscall(SYS_read, fds[1].fd, &command, sizeof command);
            return command;
        }
        struct signalfd_siginfo event;
        cg_syscall(SYS_read, child_events, &event, sizeof event);
        if (runner && has_ended(runner))
            return (struct cg_message){CG_KILL, 0};
    }
}

void cg_serve(void) {
    int saved_errno = errno;
    if (!(cg_control.request->flags & CG_FORK_FIRST))
        finish_startup();
    struct signals saved;
    take_signals(&saved);
    cg_syscall(SYS_prctl, PR_SET_PDEATHSIG, 0); /* from now on the end of the commands tells us */
    long server = cg_syscall(SYS_getpid);
    cg_reply(CG_READY, CG_CONTROL_VERSION);

    for (int runner = 0;;) {
        struct cg_message command = next_command(saved.child_events, runner);
        if (runner)
            cg_reply(CG_DIED, end_runner(runner));
        runner = 0;
        if (command.kind == CG_KILL)
            continue;
        if (command.kind != CG_SPAWN) {
            kill_orphans();
            cg_exit(0);
        }
        if ((runner = _Fork ? _Fork() : fork()) < 0)
            cg_fail(errno);
        if (runner == 0) {
            become_runner(&saved, command.value, server);
            errno = saved_errno;
            return;
        }
    }
}
