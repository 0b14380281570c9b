#include "term.h"

static int64_t signed_value(struct cg_term a) { return (int64_t)(a.value << (64 - a.width)) >> (64 - a.width); }

static uint64_t compute(enum cg_op op, struct cg_term a, struct cg_term b) {
    switch (op) {
    case CG_ADD: return a.value + b.value;
    case CG_SUB: return a.value - b.value;
    case CG_MUL: return a.value * b.value;
    case CG_UDIV: return b.value ? a.value / b.value : UINT64_MAX;
    case CG_AND: return a.value & b.value;
    case CG_OR: return a.value | b.value;
    case CG_UMIN: return a.value < b.value ? a.value : b.value;
    case CG_USUB_SAT: return a.value < b.value ? 0 : a.value - b.value;
    case CG_EQ: return a.value == b.value;
    case CG_NE: return a.value != b.value;
    case CG_ULT: return a.value < b.value;
    case CG_SLT: return signed_value(a) < signed_value(b);
    case CG_CONCAT: return a.value << b.width | b.value;
    default: __builtin_trap();
    }
}

struct cg_term cg_combine(enum cg_op op, struct cg_term a, struct cg_term b) {
    if (a.width == 1 && (op == CG_AND || op == CG_OR) && !(a.label && b.label)) {
        struct cg_term fixed = a.label ? b : a, other = a.label ? a : b;
        return fixed.value == (op == CG_AND) ? other : fixed;
    }
    if (!b.label && ((op == CG_UDIV && b.value == 1) || (op == CG_USUB_SAT && b.value == 0)))
        return a;
    unsigned width = op == CG_CONCAT ? a.width + b.width : op >= CG_EQ ? 1 : a.width;
    uint64_t value = compute(op, a, b);
    return cg_term(cg_binary(op, width, a.label, a.value, b.label, b.value, value), width, value);
}

struct cg_term cg_within(struct cg_term a, uint64_t first, uint64_t last) {
    return first == last ? cg_is(a, first) : cg_combine_fixed(CG_ULT, cg_plus(a, -first), last - first + 1);
}

struct cg_term cg_choose(struct cg_term condition, struct cg_term a, struct cg_term b) {
    struct cg_term chosen = condition.value ? a : b;
    if (condition.label && (a.label != b.label || a.value != b.value))
        chosen.label = cg_ternary(CG_ITE, a.width, condition.label, condition.value, a.label, a.value, b.label,
                                  b.value, chosen.value);
    return chosen;
}

struct cg_term cg_resize(struct cg_term a, unsigned width) {
    if (width > a.width)
        return cg_term(cg_unary(CG_ZEXT, width, a.label, a.value), width, a.value);
    return cg_term(cg_extract(a.label, 0, width, a.value), width, a.value);
}

struct cg_term cg_sign_extend(struct cg_term a, unsigned width) {
    if (a.width == width)
        return a;
    return cg_term(cg_unary(CG_SEXT, width, a.label, signed_value(a)), width, signed_value(a));
}

typedef uint64_t unaligned_word __attribute__((aligned(1), may_alias));

bool cg_same_bytes(const void *a, const void *b, size_t size) {
    uint64_t difference = 0;
    for (size_t i = 0; i < size / 8; i++)
        difference |= ((const unaligned_word *)a)[i] ^ ((const unaligned_word *)b)[i];
    for (size_t i = size & ~(size_t)7; i < size; i++)
        difference |= ((const uint8_t *)a)[i] ^ ((const uint8_t *)b)[i];
    return !difference;
}

void cg_copy_bytes(void *to, const void *from, size_t size) {
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

size_t cg_index_of(const void *bytes, uint8_t byte, size_t limit) {
    size_t index = 0;
    while (index < limit && ((const volatile uint8_t *)bytes)[index] != byte)
        index++;
    return index;
}
