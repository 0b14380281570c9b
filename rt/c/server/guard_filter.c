/* The seccomp filter that sends system calls to the guard. It is no sandbox: it only watches. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <linux/audit.h>

#include "control.h"
#include "guard.h"
#include "seccomp.h"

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
    return cg_install_filter(steps, sizeof steps / sizeof *steps);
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
    return cg_install_filter(steps, sizeof steps / sizeof *steps);
}
