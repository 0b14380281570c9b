/* The way from a full body into the runtime. */
#include <asm/prctl.h>

#include "hooks_internal.h"
#include "kernel.h"
#include "module.h"
#include "reserve.h"
#include "thinning.h"

#define LIES_AT(field, offset) \
    _Static_assert(offsetof(struct cg_hot, field) == offsetof(struct cg_hot, filter) + (offset), #field)

LIES_AT(run, CG_HOT_RUN);
LIES_AT(header, CG_HOT_HEADER);
LIES_AT(zeros, CG_HOT_ZEROS);
LIES_AT(max_path, CG_HOT_MAX_PATH);
LIES_AT(labelling, CG_HOT_LABELLING);
LIES_AT(pending, CG_HOT_PENDING);
LIES_AT(outer_dead, CG_HOT_OUTER_DEAD);
LIES_AT(step_limit, CG_HOT_STEP_LIMIT);
LIES_AT(watching, CG_HOT_WATCHING);
_Static_assert(offsetof(struct cg_trace_header, path_length) == CG_HEADER_PATH_LENGTH, "layout");
_Static_assert(offsetof(struct cg_site, until) == 8, "layout");

/* Address space only, with room for a wide test of the last count. */
#define FILTER_SIZE (((size_t)1 << 32) + CG_PAGE)
#define MAX_MODULE_BLOCKS ((size_t)1 << 26)

#define SITES (CG_HOT_RUN - CG_SITES_SIZE) /* their offset in the segment */
#define SIZE_BEFORE_FILTER (CG_SITES_SIZE + CG_PAGE)
#define QUOTE(text) #text
#define TEXT(macro) QUOTE(macro)

/* Runs the program at r11, whose slots lie in the red zone below the return address, and answers
   in r11. It keeps all other registers but the flags and what AVX adds, so that a hook costs
   the concrete path no spill. A site that is paused gets zero at once. */
__attribute__((naked)) static void run_program(void) {
    __asm__("sub $128, %rsp\n"
            ".cfi_adjust_cfa_offset 128\n"
            "mov %rax, -8(%rsp)\n"
            "mov %r11d, %eax\n"
            "and $" TEXT(CG_SITE_MASK) ", %eax\n"
            "cmp %r11, %gs:" TEXT(SITES) "(%rax)\n"
            "jne 2f\n"
            "mov %r11, -16(%rsp)\n"
            "mov %gs:" TEXT(SITES) "+8(%rax), %eax\n"
            "mov %gs:" TEXT(CG_HOT_HEADER) ", %r11\n"
            "cmp %eax, " TEXT(CG_HEADER_PATH_LENGTH) "(%r11)\n"
            "jae 1f\n"
            "mov -8(%rsp), %rax\n"
            "xor %r11d, %r11d\n"
            "add $128, %rsp\n"
            ".cfi_adjust_cfa_offset -128\n"
            "ret\n"
            ".cfi_adjust_cfa_offset 128\n"
            "1: mov -16(%rsp), %r11\n"
            "2: mov -8(%rsp), %rax\n"
            "push %rbp\n"
            ".cfi_adjust_cfa_offset 8\n"
            ".cfi_rel_offset %rbp, 0\n"
            "mov %rsp, %rbp\n"
            ".cfi_def_cfa_register %rbp\n"
            ".irp r, rax, rcx, rdx, rsi, rdi, r8, r9, r10\n"
            "push %\\r\n"
            ".endr\n"
            "sub $256, %rsp\n"
            "and $-16, %rsp\n"
            ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
            "movaps %xmm\\n, 16*\\n(%rsp)\n"
            ".endr\n"
            "mov %r11, %rdi\n"
            "lea 128(%rbp), %rsi\n"
            "call cg_interpret\n"
            "mov %rax, %r11\n"
            ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
            "movaps 16*\\n(%rsp), %xmm\\n\n"
            ".endr\n"
            "lea -64(%rbp), %rsp\n"
            ".irp r, r10, r9, r8, rdi, rsi, rdx, rcx, rax\n"
            "pop %\\r\n"
            ".endr\n"
            "pop %rbp\n"
            ".cfi_def_cfa %rsp, 136\n"
            "add $128, %rsp\n"
            ".cfi_adjust_cfa_offset -128\n"
            "ret");
}

bool cg_hooks_init(void) {
    uint8_t *memory = cg_reserve(SIZE_BEFORE_FILTER + FILTER_SIZE + MAX_MODULE_BLOCKS);
    if (!memory)
        return false;
    cg_hot = (struct cg_hot *)(memory + SIZE_BEFORE_FILTER) - 1;
    cg_hot->run = run_program;
    cg_hot->zeros = cg_hot->filter + FILTER_SIZE;
    cg_hooks_end();
    /* Threads and child processes inherit the segment's base. */
    return cg_syscall(SYS_arch_prctl, ARCH_SET_GS, cg_hot->filter) == 0;
}

void cg_hooks_begin(struct cg_trace_header *header, uint32_t max_path, bool labelling) {
    if (!cg_hot)
        return;
    cg_hot->header = header;
    cg_hot->max_path = max_path;
    cg_hot->labelling = labelling;
    cg_hot->step_limit = UINT32_MAX;
    cg_hot->watching = 0;
    cg_hot->outer_dead = CG_DEAD_AFTER_CALL;
}

void cg_hooks_end(void) {
    static struct cg_trace_header no_header;
    cg_hooks_begin(&no_header, 0, false);
}

void __colorgo_add_globals(struct cg_globals *globals) { cg_object_add_globals(globals); }
void __colorgo_remove_globals(struct cg_globals *globals) { cg_object_remove_globals(globals); }
