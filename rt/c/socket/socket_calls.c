/* What the calls on a socket do. Every address is on loopback, and all that is sent is dropped. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/stat.h>

#include "socket_internal.h"

enum { DNS_PORT = 53, FIRST_OWN_PORT = 40000, PEER_PORT = 50000 };

static bool is_internet(int family) { return family == AF_INET || family == AF_INET6; }

/* Both kinds of internet address have it in the same place. */
static in_port_t *port_of(struct cg_socket_address *address) { return &((struct sockaddr_in *)&address->bytes)->sin_port; }

static struct cg_socket_address loopback(int family, int port) {
    struct cg_socket_address address = {.size = sizeof(sa_family_t), .bytes.sun_family = family};
    uint8_t *bytes = (uint8_t *)&address.bytes;
    if (family == AF_INET) {
        address.size = sizeof(struct sockaddr_in);
        cg_copy(bytes + offsetof(struct sockaddr_in, sin_addr), "\x7f\0\0\1", 4);
    } else if (family == AF_INET6) {
        address.size = sizeof(struct sockaddr_in6);
        bytes[offsetof(struct sockaddr_in6, sin6_addr) + 15] = 1;
    }
    if (is_internet(family))
        *port_of(&address) = __builtin_bswap16(port);
    return address;
}

static long take_address(struct cg_socket_address *to, const long args[6]) {
    if (!args[1] || (socklen_t)args[2] < sizeof(sa_family_t))
        return -EINVAL;
    *to = (struct cg_socket_address){.size = (socklen_t)args[2] < sizeof to->bytes ? (socklen_t)args[2] : sizeof to->bytes};
    cg_copy(&to->bytes, (const void *)args[1], to->size);
    return 0;
}

static void give_address(const struct cg_socket_address *address, void *to, socklen_t *size) {
    if (to && size) {
        cg_copy(to, &address->bytes, *size < address->size ? *size : address->size);
        *size = address->size;
    }
}

static long create(int family, int type, struct cg_socket **s) {
    int plain = type & ~(SOCK_NONBLOCK | SOCK_CLOEXEC);
    if ((!is_internet(family) && family != AF_UNIX) || (plain != SOCK_STREAM && plain != SOCK_DGRAM && plain != SOCK_SEQPACKET))
        return -EACCES;
    long fd = cg_socket_create(family, type, s);
    if (fd >= 0) {
        (*s)->local = loopback(family, FIRST_OWN_PORT + (*s - cg_network->sockets));
        (*s)->remote = loopback(family, PEER_PORT);
        (*s)->state = plain == SOCK_DGRAM ? CG_SOCKET_OPEN : CG_SOCKET_NEW;
    }
    return fd;
}

static long bind_socket(struct cg_socket *s, const long args[6]) {
    in_port_t own = *port_of(&s->local);
    long error = take_address(&s->local, args);
    if (!error && is_internet(s->family) && !*port_of(&s->local))
        *port_of(&s->local) = own;
    else if (!error && s->family == AF_UNIX && s->local.bytes.sun_path[0]) /* the program may go on to set its mode */
        cg_syscall(SYS_mknod, s->local.bytes.sun_path, S_IFSOCK | 0777, 0);
    return error;
}

/* The C library's own look-ups of names would use up the messages. */
static bool is_name_service(struct cg_socket_address *address) {
    const char *path = address->bytes.sun_path;
    if (address->bytes.sun_family != AF_UNIX)
        return *port_of(address) == __builtin_bswap16(DNS_PORT);
    size_t length = strnlen(path, sizeof address->bytes.sun_path);
    return memmem(path, length, "/nscd/", 6) || memmem(path, length, "/run/systemd/", 13) || memmem(path, length, "/sss/pipes/", 11);
}

static long connect_socket(struct cg_socket *s, const long args[6]) {
    long error = take_address(&s->remote, args);
    if (error || is_name_service(&s->remote))
        return error ? error : -ECONNREFUSED;
    if (s->state != CG_SOCKET_NEW && s->type != SOCK_DGRAM)
        return -EISCONN;
    s->state = CG_SOCKET_OPEN;
    return 0;
}

/* A read that may not wait fails once, since that is how a program finds the end of what has come. Its next try is a wait. */
static long prepare_read(int fd, struct cg_socket *s, int flags) {
    struct pollfd one = {.fd = fd, .events = POLLIN};
    if (cg_syscall(SYS_poll, &one, 1, 0) <= 0) {
        if ((flags & MSG_DONTWAIT || cg_syscall(SYS_fcntl, fd, F_GETFL) & O_NONBLOCK) && !s->refused) {
            s->refused = true;
            return -EAGAIN;
        }
        cg_await_socket(fd, s);
    }
    s->refused = false;
    return 0;
}

static long accept_connection(struct cg_socket *listener, const long args[6], int flags) {
    char token;
    struct cg_socket *s;
    long result = listener->state == CG_SOCKET_LISTENING ? -EAGAIN : -EINVAL;
    while (result == -EAGAIN) { /* another thread may take it first */
        if ((result = prepare_read(args[0], listener, 0)))
            return result;
        result = cg_syscall(SYS_recvfrom, args[0], &token, 1, MSG_DONTWAIT);
    }
    if (result <= 0 || (result = create(listener->family, listener->type | flags, &s)) < 0)
        return result ? result : -EINVAL;
    if (is_internet(s->family))
        *port_of(&s->local) = *port_of(&listener->local);
    s->state = CG_SOCKET_OPEN, s->accepted = true;
    cg_network->current = s;
    give_address(&s->remote, (void *)args[1], (socklen_t *)args[2]);
    return result;
}

static long prepare_receive(int fd, struct cg_socket *s, int flags) {
    if (s->state == CG_SOCKET_NEW || s->state == CG_SOCKET_LISTENING)
        return -ENOTCONN;
    return flags & (MSG_ERRQUEUE | MSG_OOB) ? -EAGAIN : prepare_read(fd, s, flags);
}

static long receive_from(struct cg_socket *s, const long args[6]) {
    int flags = args[3];
    bool wants_all = flags & MSG_WAITALL && s->type == SOCK_STREAM && !(flags & MSG_PEEK);
    long done = 0, got;
    do {
        if (!(got = prepare_receive(args[0], s, flags)))
            got = cg_syscall(SYS_recvfrom, args[0], args[1] + done, args[2] - done, flags & ~MSG_WAITALL);
    } while (got > 0 && (done += got) < args[2] && wants_all);
    if (got < 0 && !done)
        return got;
    give_address(s->type == SOCK_DGRAM ? &s->remote : &(struct cg_socket_address){0}, (void *)args[4], (socklen_t *)args[5]);
    return done;
}

static long receive_message(int fd, struct cg_socket *s, struct msghdr *header, int flags) {
    socklen_t room = header->msg_namelen;
    long got = prepare_receive(fd, s, flags);
    if (!got && (got = cg_syscall(SYS_recvmsg, fd, header, flags & ~MSG_WAITALL)) >= 0 && s->type == SOCK_DGRAM && header->msg_name) {
        header->msg_namelen = room;
        give_address(&s->remote, header->msg_name, &header->msg_namelen);
    }
    return got;
}

static long total_size(const struct iovec *parts, size_t count) {
    long size = 0;
    while (count--)
        size += parts++->iov_len;
    return size;
}

/* The kernel has to move the file's position, so this much is really sent. */
static long send_file(const struct cg_socket *s, const long args[6]) {
    enum { MOST = 32 << 10 };
    char dropped[1024];
    long sent = cg_syscall(SYS_sendfile, args[0], args[1], args[2], (size_t)args[3] < MOST ? args[3] : MOST);
    while (cg_syscall(SYS_recvfrom, s->peer, dropped, sizeof dropped, MSG_DONTWAIT) > 0)
        continue;
    return sent;
}

static long get_option(const struct cg_socket *s, const long args[6]) {
    int name = args[2], value = name == SO_TYPE ? s->type : name == SO_DOMAIN ? s->family : s->state == CG_SOCKET_LISTENING;
    socklen_t *size = (socklen_t *)args[4];
    if ((int)args[1] != SOL_SOCKET) {
        cg_fill((void *)args[3], 0, *size);
        return 0;
    }
    if ((name != SO_TYPE && name != SO_DOMAIN && name != SO_ACCEPTCONN) || *size < sizeof value)
        return cg_perform(SYS_getsockopt, args);
    cg_copy((void *)args[3], &value, *size = sizeof value);
    return 0;
}

static long call_on(struct cg_socket *s, long number, const long args[6]) {
    struct mmsghdr *many = (struct mmsghdr *)args[1];
    long result;
    switch (number) {
    case SYS_bind:
        return bind_socket(s, args);
    case SYS_listen:
        if (s->type == SOCK_DGRAM)
            return -EOPNOTSUPP;
        s->state = CG_SOCKET_LISTENING;
        return 0;
    case SYS_connect:
        return connect_socket(s, args);
    case SYS_accept: case SYS_accept4:
        return accept_connection(s, args, number == SYS_accept4 ? args[3] : 0);
    case SYS_getsockname: case SYS_getpeername:
        give_address(number == SYS_getsockname ? &s->local : &s->remote, (void *)args[1], (socklen_t *)args[2]);
        return 0;
    case SYS_setsockopt:
        return 0;
    case SYS_getsockopt:
        return get_option(s, args);
    case SYS_read: case SYS_readv:
        return args[2] && (result = prepare_receive(args[0], s, 0)) ? result : cg_perform(number, args);
    case SYS_recvfrom:
        return receive_from(s, args);
    case SYS_recvmsg:
        return receive_message(args[0], s, (struct msghdr *)args[1], args[2]);
    case SYS_recvmmsg:
        if (!args[2] || (result = receive_message(args[0], s, &many->msg_hdr, args[3] & ~MSG_WAITFORONE)) < 0)
            return args[2] ? result : 0;
        many->msg_len = result;
        return 1;
    case SYS_write: case SYS_sendto:
        return args[2];
    case SYS_writev:
        return total_size((const struct iovec *)args[1], args[2]);
    case SYS_sendmsg:
        return total_size(many->msg_hdr.msg_iov, many->msg_hdr.msg_iovlen);
    case SYS_sendmmsg:
        for (unsigned i = 0; i < (unsigned)args[2]; i++)
            many[i].msg_len = total_size(many[i].msg_hdr.msg_iov, many[i].msg_hdr.msg_iovlen);
        return (unsigned)args[2];
    case SYS_sendfile:
        return send_file(s, args);
    default:
        return cg_perform(number, args);
    }
}

static bool takes_socket(long number) {
    switch (number) {
    case SYS_bind: case SYS_listen: case SYS_connect: case SYS_accept: case SYS_accept4: case SYS_getsockname: case SYS_getpeername:
    case SYS_setsockopt: case SYS_getsockopt: case SYS_shutdown: case SYS_read: case SYS_readv: case SYS_recvfrom: case SYS_recvmsg:
    case SYS_recvmmsg: case SYS_write: case SYS_writev: case SYS_sendto: case SYS_sendmsg: case SYS_sendmmsg: case SYS_sendfile:
        return true;
    default:
        return false;
    }
}

bool cg_socket_call(long number, const long args[6], long *result) {
    struct cg_socket *s;
    if (!cg_network)
        return false;
    if (number == SYS_socket && (int)args[0] != AF_NETLINK) {
        *result = create(args[0], args[1], &s);
    } else if (number == SYS_epoll_ctl && (s = cg_socket_of(args[2]))) {
        if (!(*result = cg_perform(number, args)))
            s->epoll = (int)args[1] != EPOLL_CTL_DEL && ((const struct epoll_event *)args[3])->events & EPOLLIN ? (int)args[0] : -1;
    } else if (takes_socket(number) && (s = cg_socket_of(args[0]))) {
        *result = call_on(s, number, args);
    } else {
        return cg_wait_call(number, args, result);
    }
    return true;
}
