/* The seccomp filter that sends system calls to the guard. It is no sandbox: it only watches. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>

#include "control.h"
#include "guard.h"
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

static bool install(struct sock_filter *steps, size_t count) {
    struct sock_fprog program = {count, steps};
    return cg_syscall(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1) == 0 &&
           cg_syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program) == 0;
}

/* Only the calls that most runs make are here, since each step makes the filter dearer to install. */
bool cg_filter_install(void) {
    struct sock_filter steps[] = {
        LOAD(arch),
        TEST(BPF_JEQ, AUDIT_ARCH_X86_64, 1, 0),
        TRAP,

        ALLOW_OWN_CALLS,

        LOAD(nr),
        ALLOW_CALL(SYS_read),
        ALLOW_CALL(SYS_write),
        ALLOW_CALL(SYS_newfstatat),
        ALLOW_CALL(SYS_lseek),
        ALLOW_CALL(SYS_fstat),
        ALLOW_CALL(SYS_rt_sigreturn),
        ALLOW_CALL(SYS_pread64),
        ALLOW_CALL(SYS_writev),
        ALLOW_CALL(SYS_futex),
        ALLOW_CALL(SYS_getpid),
        ALLOW_CALL(SYS_gettid),

        TEST(BPF_JEQ, SYS_openat, 0, 4),
        LOAD(args[2]),
        TEST(BPF_JSET, O_WRONLY | O_RDWR | O_TRUNC, 1, 0),
        ALLOW,
        TRAP,

        TEST(BPF_JEQ, SYS_close, 0, 4),
        LOAD(args[0]),
        TEST(BPF_JGE, cg_control.first_free, 0, 2),
        TEST(BPF_JGE, cg_control.first_slot, 1, 0),
        ALLOW,
        TRAP,
    };
    return install(steps, sizeof steps / sizeof *steps);
}

bool cg_filter_input_calls(void) {
    struct sock_filter steps[] = {
        ALLOW_OWN_CALLS,

        LOAD(nr),
        TEST(BPF_JEQ, SYS_openat, 7, 0),
        TEST(BPF_JEQ, SYS_newfstatat, 6, 0),
        TEST(BPF_JEQ, SYS_read, 3, 0),
        TEST(BPF_JEQ, SYS_pread64, 2, 0),
        TEST(BPF_JEQ, SYS_lseek, 1, 0),
        TEST(BPF_JEQ, SYS_fstat, 0, 3),
        LOAD(args[0]),
        TEST(BPF_JEQ, 0, 0, 1),
        TRAP,
        ALLOW,
    };
    return install(steps, sizeof steps / sizeof *steps);
}
