#include "kernel.h"

#include <signal.h>

__asm__(".text\n"
        ".globl cg_syscall6, cg_syscall_return\n"
        ".hidden cg_syscall6, cg_syscall_return\n"
        ".type cg_syscall6, @function\n"
        "cg_syscall6:\n"
        "    .cfi_startproc\n"
        "    mov %rdi, %rax\n"
        "    mov %rsi, %rdi\n"
        "    mov %rdx, %rsi\n"
        "    mov %rcx, %rdx\n"
        "    mov %r8, %r10\n"
        "    mov %r9, %r8\n"
        "    mov 8(%rsp), %r9\n"
        "    syscall\n"
        "cg_syscall_return:\n"
        "    ret\n"
        "    .cfi_endproc\n"
        ".size cg_syscall6, . - cg_syscall6\n");

/* Unwinders know a signal's frame by these very bytes. */
__attribute__((visibility("hidden"))) void cg_return_from_signal(void);
__asm__(".text\n"
        "    nop\n"
        "cg_return_from_signal:\n"
        "    movq $15, %rax\n"
        "    syscall\n");

void cg_catch_signal(int signal, void *handler) {
    enum { HAS_RESTORER = 0x04000000 };
    struct cg_sigaction action = {
        .handler = handler,
        .flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART | HAS_RESTORER,
        .restorer = cg_return_from_signal,
    };
    cg_syscall(SYS_rt_sigaction, signal, &action, NULL, sizeof action.mask);
}

void cg_switch_stack(void (*function)(void), void *stack_top) {
    __asm__ volatile("mov %1, %%rsp\n\tcall *%0" : : "r"(function), "r"(stack_top) : "memory");
    __builtin_unreachable();
}
