#define _GNU_SOURCE
#include "first_use.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "checkpoint.h"
#include "control.h"
#include "guard.h"
#include "hooks.h"
#include "input.h"
#include "kernel.h"
#include "reserve.h"
#include "snapshot.h"

#define MAX_VECTOR_STATE (12 << 10)

/* What outlasts a restore. */
static struct {
    bool filtering; /* the guard is shown the calls that may use an input file */
    uint8_t *buffer;
} *lasting;

static const struct cg_input *watched;

/* The registers at the first use. They are part of the checkpoint, like the rest of the program's memory. */
static struct {
    _Alignas(64) char vector_state[MAX_VECTOR_STATE];
    ucontext_t context;
} saved;

bool cg_first_use_init(void) { return (lasting = cg_reserve(sizeof *lasting)) && cg_checkpoints_init(); }

bool cg_first_use_pending(void) { return watched; }
const uint8_t *cg_first_use_buffer(void) { return lasting->buffer; }

static bool is_buffered(const struct cg_input *input) { return input->delivery == CG_DELIVER_BUFFER; }

static void fill_buffer(const struct cg_input *input) {
    enum { CLEARED = 64 }; /* so that reading a little too far does not show an earlier input */
    cg_copy(lasting->buffer, input->bytes, input->length);
    cg_fill(lasting->buffer + input->length, 0, CLEARED);
}

static void protect_buffer(int protection) {
    cg_syscall(SYS_mprotect, lasting->buffer, cg_round_to_pages(watched->length), protection);
}

/* A sanitizer, or the program, may have taken the signal. */
static bool faults_are_ours(void) {
    struct cg_sigaction action;
    cg_syscall(SYS_rt_sigaction, SIGSEGV, NULL, &action, sizeof action.mask);
    return action.handler == (void *)cg_on_crash && !cg_has_shadow_sanitizer();
}

bool cg_first_use_watch(const struct cg_input *input) {
    if (!is_buffered(input)) {
        if (input->delivery == CG_DELIVER_ARGUMENT || !(lasting->filtering = lasting->filtering || cg_filter_input_calls()))
            return false;
        watched = input;
        return true;
    }
    if (!faults_are_ours() || !(lasting->buffer || (lasting->buffer = cg_reserve(cg_control.request->max_input + CG_PAGE))))
        return false;
    watched = input;
    protect_buffer(PROT_NONE);
    if (cg_trace.labelling)
        cg_shadow_await(lasting->buffer, input->length);
    return true;
}

bool cg_first_use_is_fault(const void *address) {
    return watched && is_buffered(watched) && (uintptr_t)address - (uintptr_t)lasting->buffer < cg_round_to_pages(watched->length);
}

static bool names_input(long folder, long path) {
    struct stat status;
    return cg_syscall(SYS_newfstatat, folder, path, &status, AT_EMPTY_PATH) == 0 && !is_buffered(watched) &&
           status.st_dev == watched->device && status.st_ino == watched->inode;
}

/* A call that is not listed could not be left out of a resumed run, so the prelude ends before it too. */
bool cg_first_use_is_call(long number, const long args[6]) {
    if (!watched)
        return false;
    for (int i = 0; i < 2; i++)
        if (cg_first_use_is_fault((const void *)args[i]))
            return true;
    switch (number) {
    case SYS_brk: case SYS_munmap: case SYS_getrandom: case SYS_uname: case SYS_sysinfo: case SYS_getcwd:
    case SYS_getuid: case SYS_geteuid: case SYS_getgid: case SYS_getegid: case SYS_getrlimit: case SYS_sched_getaffinity:
    case SYS_time: case SYS_gettimeofday: case SYS_clock_gettime: case SYS_clock_getres: case SYS_getrusage: case SYS_times:
    case SYS_access: case SYS_readlink: case SYS_getdents64: case SYS_exit_group:
        return false;
    case SYS_mmap:
        return !(args[3] & MAP_ANONYMOUS) && names_input(args[4], (long)"");
    case SYS_prlimit64:
        return args[2] != 0;
    case SYS_ioctl:
        return args[1] != TCGETS && args[1] != TIOCGWINSZ;
    case SYS_stat: case SYS_lstat:
        return names_input(AT_FDCWD, args[0]);
    case SYS_openat:
        return args[2] & (O_WRONLY | O_RDWR | O_TRUNC | O_CREAT) || names_input(args[0], args[1]);
    case SYS_newfstatat: case SYS_statx:
        return names_input(args[0], args[1]);
    default:
        return true;
    }
}

void cg_first_use_end(void) {
    if (watched && is_buffered(watched)) {
        protect_buffer(PROT_READ | PROT_WRITE);
        cg_shadow_await(NULL, 0);
    }
    watched = NULL;
}

/* Frames keep their bodies and their colours, so each kind of run has checkpoints of its own. */
static uint32_t family(void) {
    const struct cg_request *request = cg_control.request;
    return 2 * request->mode + (request->mode != CG_LEAN && request->flags & CG_EARLY_STOP);
}

static uint32_t number_for(size_t input_length) { return cg_is_harness() ? input_length : 0; }

const struct cg_checkpoint *cg_first_use_find(size_t input_length) {
    return cg_checkpoint_find(family(), number_for(input_length));
}

static bool save_context(const ucontext_t *context) {
    enum { SOFTWARE_BYTES = 464, LEGACY_SIZE = 512 };
    const char *state = (const char *)context->uc_mcontext.fpregs;
    const struct _fpx_sw_bytes *note = (const struct _fpx_sw_bytes *)(state + SOFTWARE_BYTES);
    size_t size = note->magic1 == FP_XSTATE_MAGIC1 ? note->extended_size : LEGACY_SIZE;
    if (size > MAX_VECTOR_STATE)
        return false;
    cg_copy(saved.vector_state, state, size);
    cg_copy(&saved.context, context, offsetof(ucontext_t, uc_sigmask) + sizeof(uint64_t));
    saved.context.uc_mcontext.fpregs = (fpregset_t)saved.vector_state;
    return true;
}

void cg_first_use_save(const ucontext_t *context, uintptr_t heap_end) {
    if (!save_context(context))
        return;
    cg_checkpoint_begin(family(), number_for(cg_current_input()->length));
    if (cg_control.request->mode != CG_LEAN) {
        cg_trace_drop_prelude(CG_TABLE(const uint8_t, colours), cg_control.request->num_blocks);
        cg_trace_keep(cg_checkpoint_keep);
    }
    if (cg_snapshot_visit_changes(heap_end, cg_checkpoint_keep_changes))
        cg_checkpoint_end();
}

void cg_first_use_begin(const struct cg_input *input) {
    if (cg_trace.labelling)
        cg_input_replace(input);
    if (is_buffered(input)) {
        fill_buffer(input);
        cg_trace_label_input(lasting->buffer, 0, input->length);
    }
}

void cg_first_use_resume(void) {
    __asm__ volatile("mov %0, %%rsp\n\tsyscall" : : "r"(&saved.context), "a"(SYS_rt_sigreturn) : "memory");
    __builtin_unreachable();
}
