/* What the files of this folder share. */
#ifndef COLORGO_SOCKET_INTERNAL_H
#define COLORGO_SOCKET_INTERNAL_H

#include <stdatomic.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "kernel.h"
#include "socket.h"

#pragma GCC visibility push(hidden)

enum { CG_MAX_SOCKETS = 64 };

enum cg_socket_state { CG_SOCKET_NEW, CG_SOCKET_LISTENING, CG_SOCKET_OPEN, CG_SOCKET_ENDED };

struct cg_socket_address {
    socklen_t size;
    struct sockaddr_un bytes; /* the longest kind */
};

struct cg_socket {
    uint64_t inode, peer_inode;
    int peer; /* our end */
    int family, type;
    enum cg_socket_state state;
    bool accepted;
    bool refused;  /* a read has just found it empty, and has not waited */
    int epoll;     /* the last that was asked to report it readable, or -1 */
    int message;   /* the last that it was given, or -1 */
    struct cg_socket_address local, remote;
};

/* Children share it. */
struct cg_network {
    atomic_flag lock, looking;
    struct cg_socket sockets[CG_MAX_SOCKETS];
    struct cg_socket_message messages[CG_MAX_MESSAGES];
    int num_sockets, num_messages, next_message;
    struct cg_socket *current; /* that the messages are going to */
    unsigned turn;             /* which of the waiting sockets is next */
    unsigned in_vain;          /* connections and looks since the last message */
    void (*end)(void);
};

extern struct cg_network *cg_network;

/* A bit for each socket, by its position. */
typedef uint64_t cg_socket_set;

static inline cg_socket_set cg_socket_bit(const struct cg_socket *s) { return s ? 1ull << (s - cg_network->sockets) : 0; }

static inline long cg_perform(long number, const long args[6]) {
    return cg_syscall6(number, args[0], args[1], args[2], args[3], args[4], args[5]);
}

static inline void cg_network_lock(void) {
    while (atomic_flag_test_and_set(&cg_network->lock))
        cg_syscall(SYS_sched_yield);
}

static inline void cg_network_unlock(void) { atomic_flag_clear(&cg_network->lock); }

/* socket_table.c */
struct cg_socket *cg_socket_of(int fd);
/* Returns a descriptor, or a negated error number. */
long cg_socket_create(int family, int type_and_flags, struct cg_socket **created);
int cg_socket_unread(int fd);
/* Whether the program still has it open, and whether it has read all that it was given. */
bool cg_socket_is_held(const struct cg_socket *s);
bool cg_socket_is_drained(const struct cg_socket *s);

/* socket_peer.c */
/* Gives one of these sockets a message or a connection. Returns false if there is nothing left to give. */
bool cg_peer_act(cg_socket_set waiting);

/* socket_wait.c */
/* Returns once a socket that was empty can be read. */
void cg_await_socket(int fd, struct cg_socket *s);
/* Carries out a poll, a select or an epoll_wait, if it waits for any of the sockets. */
bool cg_wait_call(long number, const long args[6], long *result);

/* socket_idle.c */
/* Whether the process has other threads or children, and whether any of them is at work. */
bool cg_has_company(void);
bool cg_others_are_busy(void);

#pragma GCC visibility pop

#endif
