/* The program's sockets. They are known by their inodes, so that dup and close need no attention. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/sockios.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "socket_internal.h"

/* Our ends lie from here up, where they do not change the numbers that the program gets. */
#define FIRST_PEER 512

struct cg_network *cg_network;

bool cg_sockets_are_on(void) { return cg_network; }

void cg_sockets_begin(void) {
    cg_network_unlock(); /* the last run may have been ended anywhere */
    atomic_flag_clear(&cg_network->looking);
    cg_network->num_sockets = cg_network->num_messages = cg_network->next_message = 0;
    cg_network->current = NULL;
    cg_network->turn = cg_network->in_vain = 0;
    /* Once there are threads, the kernel takes milliseconds to enlarge the table of descriptors. */
    cg_syscall(SYS_close, cg_syscall(SYS_fcntl, 2, F_DUPFD_CLOEXEC, FIRST_PEER));
}

void cg_sockets_add(struct cg_socket_message message) {
    if (cg_network->num_messages < CG_MAX_MESSAGES)
        cg_network->messages[cg_network->num_messages++] = message;
}

static uint64_t inode_of(int fd) {
    struct stat status;
    return cg_syscall(SYS_fstat, fd, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

struct cg_socket *cg_socket_of(int fd) {
    uint64_t inode = cg_network && cg_network->num_sockets ? inode_of(fd) : 0;
    for (int i = 0; inode && i < cg_network->num_sockets; i++)
        if (cg_network->sockets[i].inode == inode)
            return &cg_network->sockets[i];
    return NULL;
}

static bool has_peer(const struct cg_socket *s) { return inode_of(s->peer) == s->peer_inode; }

bool cg_socket_is_held(const struct cg_socket *s) {
    struct pollfd peer = {.fd = s->peer};
    return has_peer(s) && cg_syscall(SYS_poll, &peer, 1, 0) <= 0;
}

int cg_socket_unread(int fd) {
    int count = 0;
    cg_syscall(SYS_ioctl, fd, FIONREAD, &count);
    return count;
}

bool cg_socket_is_drained(const struct cg_socket *s) {
    int queued = 0;
    cg_syscall(SYS_ioctl, s->peer, SIOCOUTQ, &queued);
    return !queued;
}

static struct cg_socket *free_entry(void) {
    if (cg_network->num_sockets < CG_MAX_SOCKETS)
        return &cg_network->sockets[cg_network->num_sockets++];
    for (struct cg_socket *s = cg_network->sockets; s < cg_network->sockets + CG_MAX_SOCKETS; s++) {
        if (s == cg_network->current || cg_socket_is_held(s))
            continue;
        if (has_peer(s))
            cg_syscall(SYS_close, s->peer);
        return s;
    }
    return NULL;
}

long cg_socket_create(int family, int type_and_flags, struct cg_socket **created) {
    int ends[2], flags = type_and_flags & (SOCK_NONBLOCK | SOCK_CLOEXEC), type = type_and_flags & ~flags;
    /* A pair for packets keeps the bounds of datagrams too, and unlike one for datagrams it shows a close. */
    long error = cg_syscall(SYS_socketpair, AF_UNIX, (type == SOCK_STREAM ? SOCK_STREAM : SOCK_SEQPACKET) | flags, 0, ends);
    if (error)
        return error;
    long peer = cg_syscall(SYS_fcntl, ends[1], F_DUPFD_CLOEXEC, FIRST_PEER);
    if (peer >= 0)
        cg_syscall(SYS_close, ends[1]);
    else
        peer = ends[1];
    cg_network_lock();
    if ((*created = free_entry()))
        **created = (struct cg_socket){
            .inode = inode_of(ends[0]), .peer_inode = inode_of(peer), .peer = peer, .family = family, .type = type, .epoll = -1, .message = -1,
        };
    cg_network_unlock();
    if (*created)
        return ends[0];
    cg_syscall(SYS_close, ends[0]);
    cg_syscall(SYS_close, peer);
    return -EMFILE;
}

int64_t cg_socket_place(int fd, bool buffered) {
    const struct cg_socket *s = cg_socket_of(fd);
    if (!s)
        return -1;
    size_t unread = cg_socket_unread(fd);
    if (s->message >= 0 && (unread || buffered || s->state == CG_SOCKET_ENDED)) {
        const struct cg_socket_message *last = &cg_network->messages[s->message];
        return unread <= last->length ? last->place + (int64_t)(last->length - unread) : -1;
    }
    return cg_network->next_message < cg_network->num_messages ? cg_network->messages[cg_network->next_message].place : -1;
}
