/* The calls in which a program waits for its sockets. */
#define _GNU_SOURCE
#include <errno.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <time.h>

#include "socket_internal.h"

#ifndef SYS_epoll_pwait2
#define SYS_epoll_pwait2 441
#endif

/* A thread that has been busy for so many naps, which is about 200 ms, is taken to spin. */
#define MOST_NAPS 230
/* A program that looks so often without waiting, when no message is left, is waiting too. */
#define MOST_LOOKS_IN_VAIN 64

struct wait {
    long number;
    const long *args;
    cg_socket_set sockets;
    bool only_looks;   /* its time-out is zero */
    fd_set asked[3];   /* select overwrites them */
};

static size_t set_size(const struct wait *w) { return (w->args[0] + 63) / 64 * 8; }

/* Makes the call, with a time-out of at most a millisecond. */
static long look(const struct wait *w, long nanoseconds) {
    const long *a = w->args;
    struct timespec time = {.tv_nsec = nanoseconds};
    switch (w->number) {
    case SYS_poll: case SYS_ppoll:
        return cg_syscall(SYS_ppoll, a[0], a[1], &time, NULL);
    case SYS_select: case SYS_pselect6:
        for (int i = 0; i < 3; i++)
            if (a[1 + i])
                cg_copy((void *)a[1 + i], &w->asked[i], set_size(w));
        return cg_syscall(SYS_pselect6, a[0], a[1], a[2], a[3], &time, NULL);
    default:
        if (nanoseconds)
            cg_syscall(SYS_ppoll, (&(struct pollfd){.fd = a[0], .events = POLLIN}), 1, &time, NULL);
        return cg_syscall(SYS_epoll_wait, a[0], a[1], a[2], 0);
    }
}

static long nap_length(int naps) { return naps < 32 ? 20000 + 1000 * naps * naps : 1000000; }

enum company { AT_REST, BUSY, LOOKING };

/* One thread at a time looks at the others. Two that did so at once would each find the other awake. */
static enum company company(void) {
    if (!cg_has_company())
        return AT_REST;
    if (atomic_flag_test_and_set(&cg_network->looking))
        return LOOKING;
    bool busy = cg_others_are_busy();
    atomic_flag_clear(&cg_network->looking);
    return busy ? BUSY : AT_REST;
}

/* The peer answers at once, so a wait is never interrupted and never times out. */
static long converse(const struct wait *w) {
    for (long naps = 0, nanoseconds = 0;;) {
        long ready = look(w, nanoseconds);
        if (ready && ready != -EINTR)
            return ready;
        enum company others = naps < MOST_NAPS ? company() : AT_REST;
        if (others != AT_REST && w->only_looks)
            return 0;
        if (others != AT_REST) {
            nanoseconds = nap_length(others == LOOKING && naps < 24 ? 24 : naps);
            naps++;
            continue;
        }
        bool waited_out = naps >= MOST_NAPS;
        naps = nanoseconds = 0;
        if (cg_peer_act(w->sockets))
            continue;
        if ((ready = look(w, 0)) > 0) /* another thread has just acted */
            return ready;
        if (w->only_looks && cg_network->in_vain++ < MOST_LOOKS_IN_VAIN)
            return 0;
        if (waited_out || company() == AT_REST)
            cg_network->end();
    }
}

void cg_await_socket(int fd, struct cg_socket *s) {
    struct pollfd one = {.fd = fd, .events = POLLIN};
    converse(&(struct wait){.number = SYS_poll, .args = (long[6]){(long)&one, 1}, .sockets = cg_socket_bit(s)});
}

/* For a timeval or a timespec. */
static bool is_zero(long time) { return time && !((const long *)time)[0] && !((const long *)time)[1]; }

static void read_poll(struct wait *w) {
    const struct pollfd *fds = (const struct pollfd *)w->args[0];
    for (unsigned i = 0; i < (unsigned)w->args[1]; i++)
        if (fds[i].events & (POLLIN | POLLRDNORM))
            w->sockets |= cg_socket_bit(cg_socket_of(fds[i].fd));
    w->only_looks = w->number == SYS_poll ? !(int)w->args[2] : is_zero(w->args[2]);
}

static void read_select(struct wait *w) {
    if (!w->args[1] || (unsigned long)w->args[0] > FD_SETSIZE)
        return;
    for (int i = 0; i < 3; i++)
        if (w->args[1 + i])
            cg_copy(&w->asked[i], (const void *)w->args[1 + i], set_size(w));
    for (int fd = 0; fd < w->args[0]; fd++)
        if (FD_ISSET(fd, &w->asked[0]))
            w->sockets |= cg_socket_bit(cg_socket_of(fd));
    w->only_looks = is_zero(w->args[4]);
}

static void read_epoll(struct wait *w) {
    for (struct cg_socket *s = cg_network->sockets; s < cg_network->sockets + cg_network->num_sockets; s++)
        if (s->epoll == (int)w->args[0] && cg_socket_is_held(s))
            w->sockets |= cg_socket_bit(s);
    w->only_looks = w->number == SYS_epoll_pwait2 ? is_zero(w->args[3]) : !(int)w->args[3];
}

bool cg_wait_call(long number, const long args[6], long *result) {
    struct wait w = {.number = number, .args = args};
    switch (number) {
    case SYS_poll: case SYS_ppoll:
        read_poll(&w);
        break;
    case SYS_select: case SYS_pselect6:
        read_select(&w);
        break;
    case SYS_epoll_wait: case SYS_epoll_pwait: case SYS_epoll_pwait2:
        read_epoll(&w);
        break;
    }
    if (!w.sockets)
        return false;
    for (struct cg_socket *s = cg_network->sockets; s < cg_network->sockets + cg_network->num_sockets; s++)
        s->refused = false;
    *result = converse(&w);
    return true;
}
