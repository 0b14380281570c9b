/* System calls that leave errno alone, that no sanitizer intercepts, and that the guard lets through. */
#ifndef COLORGO_KERNEL_H
#define COLORGO_KERNEL_H

#include <stddef.h>
#include <sys/syscall.h>

#pragma GCC visibility push(hidden)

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

#pragma GCC visibility pop

#endif
