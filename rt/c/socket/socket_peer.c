/* The other side of the conversation: which socket gets the next message.

   Messages go to one socket until it is closed, or the program waits only for others. An empty message ends a connection,
   and passes the turn to the next socket that the program waits for. */
#define _GNU_SOURCE
#include "socket_internal.h"

/* A program that closes so many connections in a row unread will not read the next either. */
#define MOST_CONNECTIONS_IN_VAIN 3

static void put(const struct cg_socket *s, const void *bytes, size_t size) {
    cg_syscall(SYS_sendto, s->peer, bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL);
}

static bool can_take(const struct cg_socket *s) {
    return (s->state == CG_SOCKET_LISTENING || s->state == CG_SOCKET_OPEN) && cg_socket_is_held(s);
}

/* Returns the socket whose turn it is, and counts those that could have one. */
static struct cg_socket *choose(cg_socket_set waiting, unsigned *count) {
    struct cg_socket *able[CG_MAX_SOCKETS], *accepted = NULL;
    *count = 0;
    for (struct cg_socket *s = cg_network->sockets; s < cg_network->sockets + cg_network->num_sockets; s++) {
        if (waiting & cg_socket_bit(s) && can_take(s)) {
            able[(*count)++] = s;
            accepted = s->accepted ? s : accepted;
        }
    }
    return accepted ? accepted : *count ? able[cg_network->turn % *count] : NULL;
}

/* Another thread or process may be waiting for it in a call that began before it was theirs. */
static bool is_still_current(const struct cg_socket *s, cg_socket_set waiting) {
    return s && can_take(s) && (waiting & cg_socket_bit(s) || (cg_has_company() && cg_socket_is_drained(s)));
}

static bool act(cg_socket_set waiting) {
    struct cg_network *n = cg_network;
    unsigned count;
    struct cg_socket *s = choose(waiting, &count);
    if (is_still_current(n->current, waiting))
        s = n->current;
    if (!s || n->next_message == n->num_messages)
        return false;
    if (s->state == CG_SOCKET_LISTENING) {
        put(s, "", 1); /* for accept to take */
        return n->in_vain++ < MOST_CONNECTIONS_IN_VAIN;
    }
    const struct cg_socket_message *message = &n->messages[s->message = n->next_message++];
    n->in_vain = 0, n->current = s;
    if (!message->length && (s->type != SOCK_DGRAM || count > 1)) {
        n->current = NULL, n->turn++;
        if (s->type != SOCK_DGRAM) {
            s->state = CG_SOCKET_ENDED;
            cg_syscall(SYS_shutdown, s->peer, SHUT_WR);
        }
        return true;
    }
    put(s, message->bytes, message->length);
    return true;
}

bool cg_peer_act(cg_socket_set waiting) {
    cg_network_lock();
    bool acted = act(waiting);
    cg_network_unlock();
    return acted;
}
