/* The constructs that llir cannot take as they are. It prints the same however it is transformed. */
#include <complex.h>
#include <emmintrin.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

__asm__(".globl from_assembly\nfrom_assembly: movl $9, %eax # \"*\"\n ret");
int from_assembly(void);

struct big { long a[5]; };
struct ops { int id; int (*apply)(int); const char *name; };
struct __attribute__((packed)) tight { char c; void *p; };

static int negate(int x) { return -x; }
int square(int x) { return x * x; }
int squared(int) __attribute__((alias("square")));
static void *choose(void) { return negate; }
int chosen(int) __attribute__((ifunc("choose")));
extern int absent(void) __attribute__((weak));

struct ops table[] = {{1, negate, "a@b*"}, {2, square, "}"}};
struct tight tight = {1, &table[1].name};
_Thread_local int per_thread = 3;
const int limits[4] __attribute__((section("bounds"))) = {1, 4096, -4096, 0x7fffffff};
int naïve$ = 1;

__attribute__((constructor, used)) static void first(void) { per_thread++; }

int old_style();
int call_old_style(void) { return old_style(1, 2.0); }
int old_style(a, b) short a; float b; { return a + b; }

static struct big by_value(struct big b, signed char c) { b.a[4] += c; return b; }
__attribute__((ms_abi, noinline)) int other_abi(int a, int b) { return a - b; }
int tail(int x) { __attribute__((musttail)) return square(x); }

static double sum(int n, ...) {
    va_list args;
    va_start(args, n);
    double total = 0;
    while (n--) total += va_arg(args, double);
    va_end(args);
    return total;
}

static int interpret(const char *code) {
    static void *const labels[] = {&&add, &&stop, &&never};
    int total = 0;
    goto *labels[*code++ - '0'];
add:
    total += 2;
    goto *labels[*code++ - '0'];
never:
    total = -1;
stop:
    return total;
}

static int assembly(int x) {
    __asm__("addl %1, %0" : "+r"(x) : "m"(limits[1]));
    __asm__ goto("testl %0, %0; jnz %l1" : : "r"(x) : "cc" : taken);
    return 0;
taken:
    return x;
}

static jmp_buf landing;
static int jumps(void) {
    volatile int count = 0;
    if (setjmp(landing) < 3) longjmp(landing, ++count);
    return count;
}

static void release(int *p) { printf("release %d\n", *p); }

int scopes(int n) {
    int total = 0, a = 1, b = 2;
    for (int i = 0; i < n; i++) {
        __attribute__((cleanup(release))) int outer = i;
        int varying[i + 1];
        varying[i] = a, a = b, b = varying[i];
        if (i == 1) continue;
        for (;;) {
            __attribute__((cleanup(release))) int inner = -i;
            if (i == 4) return total + a;
            if (total++ & 1) break;
            if (i == 2) goto next;
        }
        if (n == 4 && i == 3) break;
    next:;
    }
    return -total - b;
}

static void numbers(int n) {
    float exact[] = {33554432.0f + n, 67108864.0f * n, __builtin_nanf("0x123"), -0.0f, __builtin_inff()};
    for (int i = 0; i < 5; i++) {
        unsigned bits;
        memcpy(&bits, &exact[i], 4);
        printf("%x ", bits);
    }
    double complex z = (1.5 + 2 * I) * (n + I);
    unsigned __int128 wide = ((unsigned __int128)0x8000000000000001 << 64) / (n + 2);
    __m128i lanes = _mm_add_epi32(_mm_set1_epi32(n), _mm_slli_epi32(_mm_set_epi32(1, 2, 3, 4), 2));
    typedef int ints __attribute__((vector_size(16)));
    typedef float floats __attribute__((vector_size(16)));
    ints shifted = (ints)lanes + 5;
    floats scaled = __builtin_convertvector(shifted, floats) * 2.5f;
    printf("%La %g %g %llx %g\n", 1.1L * n, (double)(0.1Q * n), creal(z), (unsigned long long)(wide >> 60), scaled[3]);
}

static int atomics(int n) {
    static _Atomic int counter;
    static _Atomic float real;
    int expected = 0;
    atomic_compare_exchange_strong(&counter, &expected, n);
    atomic_thread_fence(memory_order_seq_cst);
    atomic_signal_fence(memory_order_acquire);
#if __clang_major__ >= 19
    __c11_atomic_fetch_max(&real, 2.0f, __ATOMIC_SEQ_CST);
#endif
    return atomic_fetch_add(&counter, 2) + atomic_load(&counter) + (int)real;
}

int segment(int __seg_gs *p) { return *p + *(int __seg_gs *)16; }
#if __clang_major__ >= 19
__bf16 brain(__bf16 x) { return x + (__bf16)1.5; }
#endif

int main(int argc, char **argv) {
    const char *aligned = __builtin_assume_aligned(argv[0], 1);
    struct big b = by_value((struct big){{1, 2, 3, 4, 5}}, -argc);
    printf("%d %d %d %d %d\n", from_assembly(), table[argc].apply(5), squared(3), chosen(4), absent ? 1 : 0);
    printf("%d %d %ld %d %d %g\n", per_thread + naïve$, call_old_style(), b.a[4], other_abi(5, 3), tail(6), sum(2, 1.5, 2.25));
    printf("%d %d %d %d %d\n", interpret("0001"), assembly(1), jumps(), atomics(argc), *aligned != 0);
    for (int n = 0; n < 6; n++) printf("%d\n", scopes(n));
    numbers(argc);
}
