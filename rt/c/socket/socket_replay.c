/* The messages of a replay, which come from a folder. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "socket_internal.h"

static void end_replay(void) {
    fflush_unlocked(stdout);
    cg_exit(0);
}

static void fail(const char *text) {
    enum { CANNOT_EXECUTE = 126 };
    cg_syscall(SYS_write, 2, text, strlen(text));
    cg_exit(CANNOT_EXECUTE);
}

static void load_message(long folder, int number) {
    char name[] = "message.00";
    name[sizeof name - 3] += number / 10, name[sizeof name - 2] += number % 10;
    long fd = cg_syscall(SYS_openat, folder, name, O_RDONLY);
    if (fd < 0)
        return;
    long bytes = cg_syscall(SYS_mmap, 0, CG_MAX_TEXT, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    long length = cg_syscall(SYS_read, fd, bytes, CG_MAX_TEXT);
    if (length < 0)
        fail("colorgo: a message cannot be read\n");
    cg_syscall(SYS_close, fd);
    cg_sockets_add((struct cg_socket_message){(const uint8_t *)bytes, length, -1});
}

void cg_sockets_replay(char **environment) {
    /* The section tells colorgo that the program needs nothing preloaded. */
    __attribute__((used, section("colorgo_network"))) static const char wanted[] = CG_MESSAGES_VARIABLE "=";
    for (; environment && *environment; environment++) {
        if (strncmp(*environment, wanted, sizeof wanted - 1) != 0 || !(*environment)[sizeof wanted - 1] || getauxval(AT_SECURE))
            continue;
        char *path = *environment + sizeof wanted - 1;
        long folder = cg_syscall(SYS_open, path, O_DIRECTORY);
        if (folder < 0 || cg_sockets_start(end_replay))
            fail("colorgo: the messages cannot be delivered: that needs their folder, and seccomp\n");
        for (int number = 1; number <= CG_MAX_MESSAGES; number++)
            load_message(folder, number);
        cg_syscall(SYS_close, folder);
        *path = 0; /* programs that this one executes get none */
        return;
    }
}

#ifdef CG_PRELOADED
__attribute__((constructor)) static void start(int argc, char **argv, char **environment) {
    (void)argc, (void)argv;
    cg_sockets_replay(environment);
}
#endif
