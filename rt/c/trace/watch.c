#include "watch.h"

#include "hooks_internal.h"

enum { MAX_TEXT = 64 };

void cg_watch_begin(void) {
    if (cg_hot)
        cg_hot->watching = UINT32_MAX;
}

void cg_watch_values(unsigned op, unsigned width, uint64_t a, uint64_t b, uint64_t address) {
    cg_append_event((struct cg_event){
        .kind = CG_EVENT_COMPARISON, .detail = op, .size = width, .value = a, .base = b, .limit = address});
    if (!cg_trace.labelling) /* the trace has ended */
        cg_hot->watching = 0;
}

static size_t copy_text(uint8_t *to, const uint8_t *text, size_t limit, bool terminated) {
    size_t reach = cg_object_reach(text), size = 0;
    for (; size < limit && size < reach && size < MAX_TEXT && (!terminated || text[size]); size++)
        to[size] = text[size];
    return size;
}

void cg_watch_texts(const uint8_t *a, const uint8_t *b, size_t limit, bool terminated) {
    uint8_t *copy = cg_reserve_data(2 * MAX_TEXT);
    if (!copy)
        return;
    size_t first = copy_text(copy, a, limit, terminated), second = copy_text(copy + first, b, limit, terminated);
    cg_append_event((struct cg_event){
        .kind = CG_EVENT_COMPARED_TEXTS, .size = first, .base = cg_data_offset(copy), .limit = first + second});
}

static bool leads_to_labels(const void *pointer) {
    size_t reach = cg_object_reach(pointer);
    return pointer && cg_shadow_any(pointer, reach < MAX_TEXT ? reach : MAX_TEXT);
}

void cg_watch_lent(const void *a, const void *b, const void *callee) {
    enum { SPARE_SLOT = CG_VARIADIC_SLOT - 1 };
    struct cg_object object;
    bool first = leads_to_labels(a), second = leads_to_labels(b);
    if ((!first && !second) || !callee || cg_is_instrumented(callee))
        return;
    if (!cg_call_argument(SPARE_SLOT)) /* only outside code leaves it there */
        cg_call_pass(callee, SPARE_SLOT, cg_constant(1, 0));
    if (first != second && cg_object_find_segment((uintptr_t)(first ? b : a), &object) && cg_object_find((uintptr_t)(first ? a : b), &object))
        cg_watch_texts(a, b, MAX_TEXT, true);
}
