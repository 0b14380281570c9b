/* Labels of arguments and results. Outside code may stand between two full bodies, so labels are
   tagged with the function that they are meant for, or come from. */
#include "hooks_internal.h"

#define MODEL ((const void *)CG_MODEL_TAG)

static __thread __attribute__((tls_model("initial-exec"))) struct {
    const void *callee, *returner; /* null when no labels are on their way */
    bool counted;                  /* in cg_hot->pending */
    cg_label result;
    cg_label arguments[CG_CALL_SLOTS]; /* all zero while there is no callee */
    cg_label received[CG_CALL_SLOTS];
} call;

static void update_pending(void) {
    bool pending = call.callee || call.returner;
    int change = pending - call.counted;
    call.counted = pending;
    if (change && __libc_single_threaded)
        cg_hot->pending += change;
    else if (change)
        __atomic_fetch_add(&cg_hot->pending, change, __ATOMIC_RELAXED);
}

static void drop_arguments(void) {
    call.callee = NULL;
    __builtin_memset(call.arguments, 0, sizeof call.arguments);
}

void cg_call_forget(void) {
    drop_arguments();
    call.returner = NULL;
    update_pending();
}

void cg_call_pass(const void *callee, unsigned index, cg_label label) {
    if (!label || !callee)
        return;
    if (call.callee && call.callee != callee)
        drop_arguments();
    call.callee = callee;
    call.arguments[index] = label;
    update_pending();
}

cg_label cg_call_argument(unsigned index) { return call.arguments[index]; }

const cg_label *cg_call_enter(const void *self) {
    const cg_label *labels = cg_hot->zeros;
    if (call.callee == self) {
        __builtin_memcpy(call.received, call.arguments, sizeof call.received);
        labels = call.received;
        drop_arguments();
    }
    /* A result that outside code never collected must not pass for that of this call. */
    call.returner = NULL;
    update_pending();
    return labels;
}

void cg_call_leave(const void *self, cg_label label) {
    call.returner = label ? self : NULL;
    call.result = label;
    update_pending();
}

static cg_label any_argument(void) {
    for (unsigned i = 0; i < CG_CALL_SLOTS; i++)
        if (call.arguments[i])
            return cg_any_record(call.arguments[i]);
    return 0;
}

cg_label cg_call_returned(const void *callee) {
    cg_label result = call.returner == callee ? call.result : 0;
    if (call.callee == callee) {
        if (callee != MODEL)
            cg_loss(CG_LOSS_OUTSIDE_CALL, any_argument());
        drop_arguments();
    }
    call.returner = NULL;
    update_pending();
    return result;
}

cg_label cg_arg_label(unsigned index) {
    cg_label label = index < CG_CALL_SLOTS && call.callee == MODEL ? call.arguments[index] : 0;
    return cg_is_image(label) ? 0 : label;
}

void cg_set_result_label(cg_label label) {
    if (label || call.returner)
        cg_call_leave(MODEL, label);
}

/* The System V va_list. */
struct variadic_list {
    uint32_t integer_offset, float_offset;
    void *stack_arguments, *saved_registers;
};

void cg_call_start_variadic(const void *list, cg_label label) {
    const struct variadic_list *areas = list;
    struct cg_image image = cg_image_find(label);
    cg_shadow_clear((void *)list, sizeof *areas);
    if (image.size < CG_REGISTER_SAVE_SIZE) {
        cg_shadow_clear(areas->saved_registers, CG_REGISTER_SAVE_SIZE);
        return;
    }
    cg_shadow_write((uintptr_t)areas->saved_registers, image.cells, CG_REGISTER_SAVE_SIZE);
    cg_shadow_write((uintptr_t)areas->stack_arguments, image.cells + CG_REGISTER_SAVE_SIZE,
                    image.size - CG_REGISTER_SAVE_SIZE);
}
