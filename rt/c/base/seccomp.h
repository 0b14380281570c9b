/* Writing seccomp filters, and handling the calls that they trap. */
#ifndef COLORGO_SECCOMP_H
#define COLORGO_SECCOMP_H

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/prctl.h>
#include <ucontext.h>

#include "kernel.h"

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define LOAD_HIGH_HALF(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field) + 4)
/* A test of the loaded word, and how many steps to skip if it holds and if it does not. */
#define TEST(how, value, if_so, if_not) BPF_JUMP(BPF_JMP | how | BPF_K, (uint32_t)(value), if_so, if_not)
#define ALLOW BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)
#define TRAP BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP)
#define ALLOW_CALL(number) TEST(BPF_JEQ, number, 0, 1), ALLOW

#define ALLOW_OWN_CALLS                                         \
    LOAD(instruction_pointer),                                  \
    TEST(BPF_JEQ, (uintptr_t)cg_syscall_return, 0, 3),          \
    LOAD_HIGH_HALF(instruction_pointer),                        \
    TEST(BPF_JEQ, (uintptr_t)cg_syscall_return >> 32, 0, 1),    \
    ALLOW

static inline bool cg_install_filter(struct sock_filter *steps, size_t count) {
    struct sock_fprog program = {count, steps};
    return cg_syscall(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1) == 0 &&
           cg_syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program) == 0;
}

/* Carries out a trapped rt_sigprocmask, and never blocks the spared signals.
   Returning from the handler sets the mask, so that is where it has to change. */
static inline long cg_change_mask(ucontext_t *context, const long args[6], uint64_t spared) {
    uint64_t *mask = (uint64_t *)&context->uc_sigmask, before = *mask;
    const uint64_t *set = (const uint64_t *)args[1];
    int how = args[0];
    if (set) {
        if (how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK)
            return -EINVAL;
        *mask = (how == SIG_BLOCK ? before | *set : how == SIG_UNBLOCK ? before & ~*set : *set) & ~spared;
    }
    if (args[2])
        *(uint64_t *)args[2] = before;
    return 0;
}

#endif
