/* Taking the network away. A seccomp filter sends the C library's calls to a handler, so that code which colorgo did not
   build is served too. Other code, and any program that this one executes, is refused a socket. */
#define _GNU_SOURCE
#include <errno.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <linux/audit.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/personality.h>

#include "seccomp.h"
#include "socket_internal.h"

#ifndef SYS_epoll_pwait2
#define SYS_epoll_pwait2 441
#endif

#define REFUSE(error) BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (error))
#define REFUSE_CALL(number, error) TEST(BPF_JEQ, number, 0, 1), REFUSE(error)
#define TRAP_CALL(number) TEST(BPF_JEQ, number, 0, 1), TRAP

/* Skips some steps if the call comes from a range whose addresses share their high half. */
#define IF_WITHIN(first, last, skipped)                    \
    LOAD_HIGH_HALF(instruction_pointer),                   \
    TEST(BPF_JEQ, (first) >> 32, 0, 3),                    \
    LOAD(instruction_pointer),                             \
    TEST(BPF_JGE, first, 0, 1),                            \
    TEST(BPF_JGT, last, 0, skipped)

struct range {
    uintptr_t first, last;
};

static int find_libc(struct dl_phdr_info *file, size_t size, void *found) {
    (void)size;
    for (const ElfW(Phdr) *segment = file->dlpi_phdr; segment < file->dlpi_phdr + file->dlpi_phnum; segment++) {
        uintptr_t start = file->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (uintptr_t)gnu_get_libc_version - start < segment->p_memsz)
            *(struct range *)found = (struct range){start, start + segment->p_memsz};
    }
    return 0;
}

static bool install_filter(void) {
    enum { FOR_OTHERS = 10, WITHIN = 5 }; /* numbers of steps */
    struct range libc = {0, 0};
    dl_iterate_phdr(find_libc, &libc);
    bool straddles = libc.first >> 32 != libc.last >> 32;
    uintptr_t middle = straddles ? libc.last & ~0xfffffffful : libc.first;
    struct sock_filter steps[] = {
        LOAD(arch),
        TEST(BPF_JEQ, AUDIT_ARCH_X86_64, 1, 0),
        REFUSE(ENOSYS),
        ALLOW_OWN_CALLS,
        LOAD(nr),
        REFUSE_CALL(SYS_io_uring_setup, ENOSYS),
        IF_WITHIN(libc.first, straddles ? middle - 1 : libc.last, WITHIN + FOR_OTHERS),
        IF_WITHIN(middle, libc.last, FOR_OTHERS),

        LOAD(nr),
        TEST(BPF_JGE, __X32_SYSCALL_BIT, 0, 1), REFUSE(ENOSYS),
        REFUSE_CALL(SYS_connect, ENETUNREACH),
        TEST(BPF_JEQ, SYS_socket, 0, 3),
        LOAD(args[0]),
        TEST(BPF_JEQ, AF_NETLINK, 1, 0),
        REFUSE(EACCES),
        ALLOW,

        LOAD(nr),
        TRAP_CALL(SYS_read), TRAP_CALL(SYS_write), TRAP_CALL(SYS_readv), TRAP_CALL(SYS_writev), TRAP_CALL(SYS_accept4),
        TRAP_CALL(SYS_recvmmsg), TRAP_CALL(SYS_sendmmsg), TRAP_CALL(SYS_poll), TRAP_CALL(SYS_ppoll), TRAP_CALL(SYS_select),
        TRAP_CALL(SYS_pselect6), TRAP_CALL(SYS_epoll_ctl), TRAP_CALL(SYS_epoll_wait), TRAP_CALL(SYS_epoll_pwait),
        TRAP_CALL(SYS_epoll_pwait2), TRAP_CALL(SYS_rt_sigaction), TRAP_CALL(SYS_rt_sigprocmask),
        TEST(BPF_JGE, SYS_sendfile, 0, 2), /* the older calls on sockets are numbered in a row */
        TEST(BPF_JGT, SYS_getsockopt, 1, 0),
        TRAP,
        ALLOW,
    };
    return cg_install_filter(steps, sizeof steps / sizeof *steps);
}

/* A trapped call kills a thread that has blocked the signal, so none may. */
static long set_action(const long args[6]) {
    struct cg_sigaction action;
    if (args[1]) {
        action = *(const struct cg_sigaction *)args[1];
        action.mask &= ~cg_signal_bit(SIGSYS);
    }
    return cg_syscall(SYS_rt_sigaction, args[0], args[1] && (int)args[0] != SIGSYS ? &action : NULL, args[2], args[3]);
}

static void on_system_call(int signal, siginfo_t *info, ucontext_t *context) {
    (void)signal;
    greg_t *r = context->uc_mcontext.gregs;
    long number = info->si_syscall, result, args[6] = {r[REG_RDI], r[REG_RSI], r[REG_RDX], r[REG_R10], r[REG_R8], r[REG_R9]};
    if (number == SYS_rt_sigprocmask)
        result = cg_change_mask(context, args, cg_signal_bit(SIGSYS));
    else if (number == SYS_rt_sigaction)
        result = set_action(args);
    else if (!cg_socket_call(number, args, &result))
        result = cg_perform(number, args);
    r[REG_RAX] = result;
}

int cg_sockets_start(void (*end)(void)) {
    long memory = cg_syscall(SYS_mmap, 0, sizeof *cg_network, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory < 0)
        return -memory;
    cg_network = (struct cg_network *)memory;
    cg_network->end = end;
    /* A program that this one executes has the filter and no handler, so its C library must lie elsewhere. */
    cg_syscall(SYS_personality, cg_syscall(SYS_personality, ~0u) & ~ADDR_NO_RANDOMIZE);
    uint64_t ours = cg_signal_bit(SIGSYS);
    cg_syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &ours, NULL, sizeof ours);
    cg_catch_signal(SIGSYS, (void *)on_system_call);
    return install_filter() ? 0 : ENOSYS;
}
