/* A network within the process. Each socket that the program makes is one end of a socket pair, so the kernel does its
   reads and readiness. When the program waits, the next message is put in at the other end. The folder needs nothing
   of the runtime but kernel.c, so that it can be preloaded into a plain build too. */
#ifndef COLORGO_SOCKET_H
#define COLORGO_SOCKET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

#include "control_format.h"

#pragma GCC visibility push(hidden)

struct cg_socket_message {
    const uint8_t *bytes;
    size_t length;
    int64_t place; /* in the input */
};

/* Takes the network away from the process, for good. end is called where the program would wait for ever. It returns an error number. */
int cg_sockets_start(void (*end)(void));
/* Starts with the messages in the folder that CG_MESSAGES_VARIABLE names, if it is set. */
void cg_sockets_replay(char **environment);
bool cg_sockets_are_on(void);
/* Begins a run, whose messages are then added in order. */
void cg_sockets_begin(void);
void cg_sockets_add(struct cg_socket_message message);

/* Carries a system call out, if it concerns the network. */
bool cg_socket_call(long number, const long args[6], long *result);

/* The place of the next byte that a descriptor will give, or -1. If a buffer holds bytes of it, the place after those. */
int64_t cg_socket_place(int fd, bool buffered);

#pragma GCC visibility pop

#endif
