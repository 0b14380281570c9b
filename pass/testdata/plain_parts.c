#include <stdio.h>

__attribute__((naked)) static int bare(void) { __asm__("movl $4, %eax\n ret"); }

static int jumper(int x) {
    __asm__ goto("jmp %l0" :::: taken);
    return 0;
taken:
    return x;
}

static int inner(int x) {
    return x + 1; // inner
}

static int listed(int x) { return inner(x); }

int main(void) { return bare() + jumper(10) + listed(getchar()); }
