/* A run that a verdict rests on. The program goes its own way, as if a shell had started it. */
#define _GNU_SOURCE
#include <errno.h>
#include <link.h>
#include <signal.h>
#include <stdatomic.h>
#include <ucontext.h>

#include "control.h"
#include "kernel.h"

#define MAX_FRAMES 96

/* The program may have a function of its own that is called backtrace. */
int __backtrace(void **frames, int capacity);

static size_t used; /* of the text, which stays ended by a zero */

static void put(char c) {
    char *text = CG_TABLE(char, trace);
    if (used + 1 < CG_BACKTRACE_SIZE) {
        text[used + 1] = 0;
        text[used++] = c;
    }
}

static int put_frame_if_within(struct dl_phdr_info *file, size_t size, void *instruction) {
    (void)size;
    uintptr_t address = (uintptr_t)instruction - file->dlpi_addr;
    if (!cg_file_holds(file, instruction))
        return 0;
    for (int shift = 60; shift >= 0; shift -= 4)
        put("0123456789abcdef"[address >> shift & 15]);
    put(' ');
    for (const char *c = file->dlpi_name; *c; c++)
        put(*c);
    put('\n');
    return 1;
}

static bool returns_from_signal(const unsigned char *code) {
    static const unsigned char sigreturn[] = {0x48, 0xc7, 0xc0, SYS_rt_sigreturn, 0, 0, 0, 0x0f, 0x05};
    for (size_t i = 0; i < sizeof sigreturn; i++)
        if (code[i] != sigreturn[i])
            return false;
    return true;
}

/* The faulting instruction is written first, since unwinding a damaged stack may fault again. */
static void write_backtrace(char *faulting) {
    void *frames[MAX_FRAMES];
    dl_iterate_phdr(put_frame_if_within, faulting);
    int count = __backtrace(frames, MAX_FRAMES), first = 0;
    while (first < count && frames[first] != faulting)
        first++;
    for (int i = first + 1; i < count; i++) /* a return address is that of the instruction after the call */
        dl_iterate_phdr(put_frame_if_within, (char *)frames[i] - !returns_from_signal(frames[i - 1]));
}

static void on_crash(int signal, siginfo_t *info, ucontext_t *context) {
    static atomic_bool crashed;
    (void)info;
    if (cg_syscall(SYS_getpid) == cg_control.runner && !atomic_exchange(&crashed, true))
        write_backtrace((char *)context->uc_mcontext.gregs[REG_RIP]);
    cg_die_of(signal);
}

void cg_run_alone(void) {
    cg_control.progress->runner = cg_control.runner;
    cg_close_descriptors(cg_fd(0), cg_fd(CG_NUM_SLOTS - 1));
    if (cg_control.request->flags & CG_BACKTRACE)
        cg_catch_crashes((void *)on_crash);
}

/* The first backtrace loads the unwinder, which a damaged heap would not allow. */
void cg_prepare_backtrace(void) {
    void *frame;
    int saved_errno = errno;
    __backtrace(&frame, 1);
    errno = saved_errno;
}
