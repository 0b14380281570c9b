/* Appending to a trace. Every count lives in the shared header, so it is right whenever the process dies. */
#include "trace.h"

#include "hooks.h"

struct cg_trace_header cg_idle_header;
struct cg_trace cg_trace = {.header = &cg_idle_header};
struct cg_hot *cg_hot;

static void cut(void) {
    cg_trace.labelling = false;
    if (cg_hot)
        cg_hot->labelling = false;
    cg_trace.header->flags |= CG_TRACE_CUT;
}

#define NO_ROOM UINT32_MAX

/* Takes count entries of a table, and returns the index of the first. */
static inline uint32_t claim(uint32_t *used, size_t count, uint32_t limit) {
    uint32_t first = __atomic_load_n(used, __ATOMIC_RELAXED);
    for (;;) {
        if (first > limit || count > limit - first)
            return NO_ROOM;
        if (__builtin_expect(!cg_concurrent(), 1)) {
            *used = first + count;
            return first;
        }
        if (__atomic_compare_exchange_n(used, &first, first + count, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return first;
    }
}

static cg_label reserve_record(void) {
    if (!cg_trace.labelling)
        return 0;
    uint32_t first = claim(&cg_trace.header->num_records, 1, cg_trace.max_records);
    if (first != NO_ROOM)
        return first;
    cut();
    return 0;
}

void *cg_reserve_data(size_t size) {
    if (!cg_trace.labelling)
        return NULL;
    uint32_t offset = claim(&cg_trace.header->data_size, (size + 7) & ~(size_t)7, cg_trace.max_data);
    return offset == NO_ROOM ? NULL : cg_trace.data + offset;
}

cg_label cg_record(unsigned op, unsigned width, cg_label a, cg_label b, cg_label c, uint64_t constant,
                   uint64_t value) {
    cg_label label = reserve_record();
    if (label)
        cg_trace.records[label] = (struct cg_record){op, width, a, b, c, constant, value & cg_mask(width)};
    return label;
}

cg_label cg_constant(unsigned width, uint64_t value) {
    return cg_record(CG_CONSTANT, width, 0, 0, 0, value & cg_mask(width), value);
}

cg_label cg_unary(unsigned op, unsigned width, cg_label a, uint64_t value) {
    return a ? cg_record(op, width, a, 0, 0, 0, value) : 0;
}

cg_label cg_extract(cg_label a, unsigned low_bit, unsigned width, uint64_t value) {
    if (!a || !cg_trace.labelling)
        return 0;
    const struct cg_record *from = &cg_trace.records[a];
    if (low_bit == 0 && from->width == width)
        return a;
    if (low_bit == 0 && (from->op == CG_ZEXT || from->op == CG_SEXT) && cg_width(from->a) == width)
        return from->a;
    return cg_record(CG_EXTRACT, width, a, 0, 0, low_bit, value);
}

/* Folds (x + j) + k, so that a counter or a cursor stays one record away from where it started. */
static cg_label add_constant(unsigned width, cg_label a, uint64_t constant, uint64_t value) {
    if (!cg_trace.labelling)
        return 0;
    const struct cg_record *from = &cg_trace.records[a];
    if (from->op == CG_ADD && !from->b) {
        a = from->a;
        constant += from->constant;
    }
    constant &= cg_mask(width);
    return constant ? cg_record(CG_ADD, width, a, 0, 0, constant, value) : a;
}

cg_label cg_binary(unsigned op, unsigned width, cg_label a, uint64_t a_value, cg_label b, uint64_t b_value,
                   uint64_t value) {
    if (a && b)
        return cg_record(op, width, a, b, 0, 0, value);
    if (!a && !b)
        return 0;
    uint64_t constant = a ? b_value : a_value;
    if (op == CG_ADD && width <= 64)
        return add_constant(width, a | b, constant, value);
    if (op == CG_SUB && width <= 64 && a)
        return add_constant(width, a, -constant, value);
    if ((op == CG_AND || op == CG_MUL) && constant == 0)
        return 0;
    if (((op == CG_OR || op == CG_XOR) && constant == 0) || (op == CG_MUL && constant == 1))
        return a | b;
    return cg_record(op, width, a, b, 0, constant, value);
}

cg_label cg_ternary(unsigned op, unsigned width, cg_label a, uint64_t a_value, cg_label b, uint64_t b_value,
                    cg_label c, uint64_t c_value, uint64_t value) {
    if (op == CG_ITE && !a)
        return a_value ? b : c;
    if (!(a | b | c))
        return 0;
    /* A record has room for one constant. */
    uint64_t constant = !c ? c_value : !b ? b_value : a_value;
    if (!a && a_value != constant)
        a = cg_constant(width, a_value);
    if (!b && b_value != constant)
        b = cg_constant(width, b_value);
    return cg_record(op, width, a, b, c, constant, value);
}

void cg_append_event(struct cg_event event) {
    if (!cg_trace.labelling)
        return;
    uint32_t steps = cg_trace.header->path_length;
    uint32_t index = steps < cg_trace.max_path ? claim(&cg_trace.header->num_events, 1, cg_trace.max_events) : NO_ROOM;
    if (index == NO_ROOM) {
        cut();
        return;
    }
    event.step = steps - 1;
    cg_trace.events[index] = event;
}

void cg_event(enum cg_event_kind kind, cg_label label, uint64_t value) {
    if (label)
        cg_append_event((struct cg_event){.kind = kind, .label = label, .value = value});
}

void cg_pin(enum cg_use use, cg_label label, uint64_t value) {
    if (label)
        cg_append_event((struct cg_event){.kind = CG_EVENT_PIN, .detail = use, .label = label, .value = value});
}

void cg_loss(enum cg_cause cause, cg_label label) {
    cg_append_event((struct cg_event){.kind = CG_EVENT_LOSS, .detail = cause, .label = label});
}
