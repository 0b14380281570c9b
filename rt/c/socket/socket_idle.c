/* Whether the rest of the program has come to rest. Until it has, one thread's wait says nothing of what the program wants. */
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/single_threaded.h>
#include <sys/wait.h>

#include "socket_internal.h"

bool cg_has_company(void) {
    siginfo_t info;
    return !__libc_single_threaded || cg_syscall(SYS_waitid, P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) != -ECHILD;
}

static long read_file(long folder, const char *name, char *to, size_t room) {
    long fd = cg_syscall(SYS_openat, folder, name, O_RDONLY | O_CLOEXEC), size = cg_syscall(SYS_read, fd, to, room);
    cg_syscall(SYS_close, fd);
    return size;
}

static long open_folder(long parent, const char *name) { return cg_syscall(SYS_openat, parent, name, O_DIRECTORY | O_CLOEXEC); }

static bool is_running(long task) {
    char line[64]; /* "number (name) state ..." */
    long at = read_file(task, "stat", line, sizeof line) - 3;
    while (at > 0 && line[at] != ')')
        at--;
    return at > 0 && (line[at + 2] == 'R' || line[at + 2] == 'D');
}

static unsigned count_running(long proc, const char *process, int depth);

static unsigned count_in_children(long proc, long task, int depth) {
    char list[256];
    unsigned count = 0;
    for (long size = read_file(task, "children", list, sizeof list), start = 0, i = 0; i < size; i++) {
        if (list[i] == ' ') {
            list[i] = 0;
            count += count_running(proc, list + start, depth - 1);
            start = i + 1;
        }
    }
    return count;
}

/* Counts the threads of a process and of its descendants that are not asleep. */
static unsigned count_running(long proc, const char *process, int depth) {
    _Alignas(struct dirent64) char entries[512];
    long own = open_folder(proc, process), tasks = open_folder(own, "task");
    unsigned count = 0;
    for (long size; (size = cg_syscall(SYS_getdents64, tasks, entries, sizeof entries)) > 0;) {
        for (struct dirent64 *e = (void *)entries; (char *)e < entries + size; e = (void *)((char *)e + e->d_reclen)) {
            if (e->d_name[0] == '.')
                continue;
            long task = open_folder(tasks, e->d_name);
            count += is_running(task) + (depth ? count_in_children(proc, task, depth) : 0);
            cg_syscall(SYS_close, task);
        }
    }
    cg_syscall(SYS_close, tasks);
    cg_syscall(SYS_close, own);
    return count;
}

bool cg_others_are_busy(void) {
    enum { GENERATIONS = 2 };
    long proc = open_folder(AT_FDCWD, "/proc");
    unsigned running = count_running(proc, "self", GENERATIONS);
    cg_syscall(SYS_close, proc);
    return running > 1;
}
