/* The machine and the kernel, without libc. These system calls leave errno alone, no sanitizer
   intercepts them, and the guard lets them through. */
#ifndef COLORGO_KERNEL_H
#define COLORGO_KERNEL_H

#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>

#pragma GCC visibility push(hidden)

/* Older headers lack these. */
#ifndef SYS_close_range
#define SYS_close_range 436
#endif
#ifndef SYS_faccessat2
#define SYS_faccessat2 439
#endif

#define CG_PAGE ((size_t)4096)

static inline size_t cg_round_to_pages(size_t size) { return (size + CG_PAGE - 1) & ~(CG_PAGE - 1); }

/* Returns the call's result, or a negated error number. */
long cg_syscall6(long number, long a, long b, long c, long d, long e, long f);

/* The address that follows cg_syscall6's `syscall` instruction. */
extern const char cg_syscall_return[];

/* cg_syscall(number, arguments...) takes up to six integers or pointers. */
#define cg_syscall(...) CG_SYSCALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define CG_SYSCALL_PADDED(number, a, b, c, d, e, f, ...) \
    cg_syscall6(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

__attribute__((noreturn)) static inline void cg_exit(int status) {
    for (;;)
        cg_syscall(SYS_exit_group, status);
}

/* The kernel's own layout, which is not libc's. */
struct cg_sigaction {
    void *handler;
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

static inline uint64_t cg_signal_bit(int signal) { return 1ull << (signal - 1); }

/* Installs a handler that runs on the alternate stack and blocks nothing, so that it need not return. */
void cg_catch_signal(int signal, void *handler);

/* Calls a function that never returns, on another stack. */
__attribute__((noreturn)) void cg_switch_stack(void (*function)(void), void *stack_top);

/* Copying and clearing that no sanitizer intercepts. */
static inline void cg_copy(void *to, const void *from, size_t size) {
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

static inline void cg_fill(void *to, int byte, size_t size) {
    __asm__ volatile("rep stosb" : "+D"(to), "+c"(size) : "a"(byte) : "memory");
}

#pragma GCC visibility pop

#endif
