#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>

#include "keep.h"

struct pair { int64_t low, high; };
struct point { float x, y, z; };
struct large { int64_t cells[9]; };

struct pair swap(struct pair p) { return (struct pair){p.high, p.low}; }
static struct point flip(struct point p) { return (struct point){p.z, p.y, p.x}; }
struct large shift(struct large l) { l.cells[0] = l.cells[8]; return l; }
static int tenth(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j) { return a + b + c + d + e + f + g + h + i * j; }
static int twice(int x) { return 2 * x; }
__attribute__((const)) int square(int x) { return x * x; }
__attribute__((weak)) int replaceable(int x) { return x + 1; }
int renamed(int x) __attribute__((alias("square")));
static inline __attribute__((always_inline)) int forced(int x, int y) { return y ? x + y : x; }
static int depth(int n, int x) { return n ? depth(n - 1, x) + 1 : x; }

static int64_t pick(int wanted, const char *kinds, ...) {
    va_list list;
    va_start(list, kinds);
    int64_t value = 0;
    for (int i = 0; i <= wanted; i++) {
        if (kinds[i] == 'i')
            value = va_arg(list, int);
        else if (kinds[i] == 'd')
            value = (int64_t)va_arg(list, double);
        else
            value = va_arg(list, struct large).cells[8];
    }
    va_end(list);
    return value;
}

static int interpret(const char *program, int x) {
    static void *const steps[] = {&&add, &&triple, &&end};
    goto *steps[*program++ - '0'];
add:
    x += 1;
    goto *steps[*program++ - '0'];
triple:
    x *= 3;
    goto *steps[*program++ - '0'];
end:
    return x;
}

static int count_down(int n, int x) {
    if (n == 0) {
        KEEP(x);
        return 0;
    }
    __attribute__((musttail)) return count_down(n - 1, x + 1);
}

static jmp_buf escape;
static int thrown;
static void leave(int x) { char frame[4] = {(char)x}; thrown = frame[0]; longjmp(escape, 1); }

static void *worker(void *result) {
    *(int *)result = twice(in[20]);
    KEEP(*(int *)result);
    return NULL;
}

static void test(void) {
    KEEP(swap((struct pair){in[0], 2}).high);
    KEEP((int)flip((struct point){1, 2, in[1]}).x);
    struct large l = {{[8] = in[2]}};
    KEEP(shift(l).cells[0]);
    KEEP(tenth(in[0], in[1], in[2], in[3], in[4], in[5], in[6], in[7], in[8], in[9]));
    int (*volatile indirect)(int) = twice;
    KEEP(indirect(in[3]));
    int (*volatile compare)(const void *, const void *, size_t) = memcmp;
    KEEP(compare(in, "ab", 2) < 0);
    KEEP(square(in[4]));
    KEEP(renamed(in[4]));
    KEEP(replaceable(in[5]));
    KEEP(forced(in[6], 2));
    KEEP(depth(5, in[7]));
    KEEP(pick(1, "ii", 1, in[8]));
    KEEP(pick(1, "id", 1, in[9] * 1.5));
    KEEP(pick(7, "iiiiidii", 1, 2, 3, 4, 5, 6.0, 7, in[10]));
    KEEP(pick(1, "il", 1, l));
    KEEP(interpret("01102", in[11]));
    count_down(3, in[12]);
    if (!setjmp(escape))
        leave(in[13]);
    KEEP(thrown);
    pthread_t thread;
    int result;
    if (pthread_create(&thread, NULL, worker, &result) || pthread_join(thread, NULL))
        abort();
    KEEP(result);
}
