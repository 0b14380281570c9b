/* A shallow look at how an address was computed, to find the part of a table that it can select. */
#include "access.h"

/* An index is rarely more than a few operations from the byte or the mask that bounds it. */
enum { MAX_DEPTH = 6 };

/* Nothing is mapped below this. */
#define LOWEST_POINTER 0x10000

static struct cg_range range_of(cg_label label, int depth);

static uint64_t gcd(uint64_t a, uint64_t b) {
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static int64_t clamp(__int128 bound) {
    return bound < -CG_UNBOUNDED ? -CG_UNBOUNDED : bound > CG_UNBOUNDED ? CG_UNBOUNDED : bound;
}

static struct cg_range between(__int128 low, __int128 high, uint64_t stride) {
    if (low <= -CG_UNBOUNDED || high >= CG_UNBOUNDED)
        return (struct cg_range){-CG_UNBOUNDED, CG_UNBOUNDED, stride, false};
    return (struct cg_range){clamp(low), clamp(high), stride, false};
}

static int64_t to_signed(uint64_t value, unsigned width) { return (int64_t)(value << (64 - width)) >> (64 - width); }

/* Reads a range as numbers from least on. If it wraps around, only its stride's power of two survives. */
static struct cg_range starting_at(struct cg_range range, __int128 least, unsigned width) {
    __int128 greatest = least + cg_mask(width);
    if (range.low >= least && range.high <= greatest && range.high < CG_UNBOUNDED)
        return range;
    return between(least, greatest, range.stride ? range.stride & -range.stride : 1);
}

static struct cg_range operand(const struct cg_record *record, cg_label label, int depth) {
    int64_t constant = to_signed(record->constant, record->width);
    return label ? range_of(label, depth - 1) : between(constant, constant, 0);
}

static struct cg_range unsigned_operand(const struct cg_record *record, cg_label label, int depth) {
    return label ? starting_at(range_of(label, depth - 1), 0, cg_width(label))
                 : between(record->constant, record->constant, 0);
}

static struct cg_range times(struct cg_range range, int64_t factor) {
    __int128 a = (__int128)range.low * factor, b = (__int128)range.high * factor;
    uint64_t stride = range.stride * (factor < 0 ? -(uint64_t)factor : (uint64_t)factor);
    return a < b ? between(a, b, stride) : between(b, a, stride);
}

static struct cg_range sum(struct cg_range a, struct cg_range b) {
    struct cg_range range = between(a.low + b.low, a.high + b.high, gcd(a.stride, b.stride));
    if (a.high == CG_UNBOUNDED || b.high == CG_UNBOUNDED)
        range = between(-CG_UNBOUNDED, CG_UNBOUNDED, range.stride);
    range.chooses_pointer = a.chooses_pointer || b.chooses_pointer;
    return range;
}

static struct cg_range either(struct cg_range a, struct cg_range b) {
    return between(a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high, 1);
}

static struct cg_range bitwise(const struct cg_record *record, int depth) {
    if (record->op == CG_AND && !(record->a && record->b) && record->constant < CG_UNBOUNDED)
        return between(0, record->constant, record->constant & -record->constant);
    int64_t a = unsigned_operand(record, record->a, depth).high, b = unsigned_operand(record, record->b, depth).high;
    if (record->op == CG_AND)
        return between(0, a < b ? a : b, 1);
    return between(0, cg_mask(64 - __builtin_clzll(a | b | 1)), 1);
}

/* Operations whose second operand is a constant. */
static struct cg_range by_constant(const struct cg_record *record, int depth) {
    uint64_t constant = record->constant;
    if (record->op == CG_SHL && constant < 60)
        return times(operand(record, record->a, depth), (int64_t)1 << constant);
    if (record->op == CG_UREM && constant)
        return between(0, constant - 1, 1);
    if (record->op == CG_SREM && constant && constant <= cg_mask(record->width - 1))
        return between(1 - (__int128)constant, constant - 1, 1);
    struct cg_range a = unsigned_operand(record, record->a, depth);
    uint64_t high = a.high == CG_UNBOUNDED ? cg_mask(record->width) : (uint64_t)a.high;
    bool positive = high <= cg_mask(record->width - 1);
    if (constant < record->width && (record->op == CG_LSHR || (record->op == CG_ASHR && positive)))
        return between(0, high >> constant, 1);
    if (constant && record->op == CG_UDIV)
        return between(0, high / constant, 1);
    return between(0, cg_mask(record->width), 1);
}

static struct cg_range computed_range(const struct cg_record *record, int depth) {
    cg_label a = record->a, b = record->b;
    switch (record->op) {
    case CG_CONSTANT:
        return operand(record, 0, depth);
    case CG_INPUT_CHAR:
        return between(-1, 255, 1);
    case CG_ZEXT:
        return unsigned_operand(record, a, depth);
    case CG_SEXT:
        return starting_at(operand(record, a, depth), -((__int128)1 << (cg_width(a) - 1)), cg_width(a));
    case CG_ADD:
        return sum(operand(record, a, depth), operand(record, b, depth));
    case CG_SUB:
        return sum(operand(record, a, depth), times(operand(record, b, depth), -1));
    case CG_MUL:
        if (!a || !b)
            return times(operand(record, a | b, depth), to_signed(record->constant, record->width));
        break;
    case CG_AND:
    case CG_OR:
    case CG_XOR:
        return bitwise(record, depth);
    case CG_SHL:
    case CG_LSHR:
    case CG_ASHR:
    case CG_UDIV:
    case CG_UREM:
    case CG_SREM:
        if (!b)
            return by_constant(record, depth);
        break;
    case CG_ITE:
        return either(operand(record, b, depth), operand(record, record->c, depth));
    }
    return between(0, cg_mask(record->width), 1);
}

static struct cg_range range_of(cg_label label, int depth) {
    const struct cg_record *record = &cg_trace.records[label];
    if (record->width > 64)
        return between(-CG_UNBOUNDED, CG_UNBOUNDED, 1);
    struct cg_range range = depth ? computed_range(record, depth) : between(0, cg_mask(record->width), 1);
    bool chooses = record->op == CG_ITE || record->op == CG_TABLE;
    if (chooses && record->width == 64 && (int64_t)record->value >= LOWEST_POINTER)
        range.chooses_pointer = true;
    return range;
}

struct cg_range cg_range_of(cg_label label) { return range_of(label, MAX_DEPTH); }
