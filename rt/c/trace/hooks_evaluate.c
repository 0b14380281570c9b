/* Repeats an operation of the program, so that its record carries the result. */
#include <emmintrin.h>

#include "hooks_internal.h"

typedef __int128 signed_bits;

unsigned cg_arity(unsigned op) {
    if (op >= CG_ITE && op <= CG_FSHR)
        return 3;
    return (op >= CG_EXTRACT && op <= CG_CTZ) || (op >= CG_FNEG && op <= CG_UITOF) ? 1 : 2;
}

static signed_bits with_sign(cg_bits bits, unsigned width) {
    return (signed_bits)(bits << (128 - width)) >> (128 - width);
}

static cg_bits sign_bit(unsigned width) { return (cg_bits)1 << (width - 1); }
static cg_bits magnitude(signed_bits x) { return x < 0 ? -(cg_bits)x : (cg_bits)x; }

static bool overflows(unsigned op, unsigned width, cg_bits a, cg_bits b) {
    signed_bits x = with_sign(a, width), y = with_sign(b, width);
    cg_bits largest = cg_low_bits(~(cg_bits)0, width);
    switch (op) {
    case CG_UADD_OVERFLOW: return a > largest - b;
    case CG_USUB_OVERFLOW: return a < b;
    case CG_SADD_OVERFLOW: return (~(a ^ b) & (a ^ (a + b)) & sign_bit(width)) != 0;
    case CG_SSUB_OVERFLOW: return ((a ^ b) & (a ^ (a - b)) & sign_bit(width)) != 0;
    case CG_UMUL_OVERFLOW: return b && a > largest / b;
    default: return y && magnitude(x) > (sign_bit(width) - ((x < 0) == (y < 0))) / magnitude(y);
    }
}

/* Where LLVM leaves a result undefined, this gives the one that SMT-LIB does. */
static cg_bits divide(unsigned op, unsigned width, cg_bits a, cg_bits b) {
    signed_bits x = with_sign(a, width), y = with_sign(b, width);
    if (op == CG_UDIV)
        return b ? a / b : ~(cg_bits)0;
    if (op == CG_UREM)
        return b ? a % b : a;
    cg_bits result = divide(op == CG_SDIV ? CG_UDIV : CG_UREM, width, magnitude(x), magnitude(y));
    return (x < 0) != (op == CG_SDIV && y < 0) ? -result : result;
}

static cg_bits evaluate_binary(unsigned op, unsigned width, cg_bits a, cg_bits b) {
    signed_bits x = with_sign(a, width), y = with_sign(b, width);
    cg_bits saturated = sign_bit(width) - (x >= 0);
    switch (op) {
    case CG_ADD: return a + b;
    case CG_SUB: return a - b;
    case CG_MUL: return a * b;
    case CG_UDIV ... CG_SREM: return divide(op, width, a, b);
    case CG_AND: return a & b;
    case CG_OR: return a | b;
    case CG_XOR: return a ^ b;
    case CG_SHL: return b < width ? a << b : 0;
    case CG_LSHR: return b < width ? a >> b : 0;
    case CG_ASHR: return x >> (b < width ? b : width - 1);
    case CG_UMIN: return a < b ? a : b;
    case CG_UMAX: return a > b ? a : b;
    case CG_SMIN: return x < y ? a : b;
    case CG_SMAX: return x > y ? a : b;
    case CG_UADD_SAT: return overflows(CG_UADD_OVERFLOW, width, a, b) ? ~(cg_bits)0 : a + b;
    case CG_SADD_SAT: return overflows(CG_SADD_OVERFLOW, width, a, b) ? saturated : a + b;
    case CG_USUB_SAT: return a < b ? 0 : a - b;
    case CG_SSUB_SAT: return overflows(CG_SSUB_OVERFLOW, width, a, b) ? saturated : a - b;
    case CG_EQ: return a == b;
    case CG_NE: return a != b;
    case CG_UGT: return a > b;
    case CG_UGE: return a >= b;
    case CG_ULT: return a < b;
    case CG_ULE: return a <= b;
    case CG_SGT: return x > y;
    case CG_SGE: return x >= y;
    case CG_SLT: return x < y;
    case CG_SLE: return x <= y;
    default: return overflows(op, width, a, b);
    }
}

static cg_bits reverse(cg_bits bits, unsigned width, unsigned unit) {
    cg_bits reversed = 0;
    for (unsigned done = 0; done < width; done += unit, bits >>= unit)
        reversed = reversed << unit | cg_low_bits(bits, unit);
    return reversed;
}

static unsigned trailing_zeros(cg_bits bits, unsigned width) {
    unsigned count = 0;
    while (count < width && !(bits >> count & 1))
        count++;
    return count;
}

static cg_bits evaluate_unary(unsigned op, unsigned width, cg_bits a) {
    switch (op) {
    case CG_SEXT: return with_sign(a, width);
    case CG_ABS: return magnitude(with_sign(a, width));
    case CG_BSWAP: return reverse(a, width, 8);
    case CG_BITREVERSE: return reverse(a, width, 1);
    case CG_POPCOUNT: return __builtin_popcountll(a) + __builtin_popcountll(a >> 64);
    case CG_CLZ: return trailing_zeros(reverse(a, width, 1), width);
    case CG_CTZ: return trailing_zeros(a, width);
    default: return a;
    }
}

static cg_bits funnel_shift(unsigned op, unsigned width, cg_bits high, cg_bits low, cg_bits amount) {
    unsigned shift = amount % width;
    if (!shift)
        return op == CG_FSHL ? high : low;
    if (op == CG_FSHR)
        shift = width - shift;
    return high << shift | low >> (width - shift);
}

/* Floats are worked on as doubles, which rounds their sums, products, quotients and roots the same. */
union real {
    uint64_t bits;
    float single;
    double wide;
};

static double to_real(const struct cg_scalar *value) {
    union real real = {value->bits};
    return value->width == 32 ? real.single : real.wide;
}

static cg_bits from_real(double x, unsigned width) {
    return (width == 32 ? (union real){.single = x} : (union real){.wide = x}).bits;
}

/* The runtime cannot count on libm. */
static double round_real(unsigned op, double x) {
    const double all_whole = 0x1p52;
    if (!(__builtin_fabs(x) < all_whole))
        return x;
    int64_t whole = x;
    double rest = __builtin_fabs(x - whole);
    bool away = (op == CG_FFLOOR && x < whole) || (op == CG_FCEIL && x > whole) || (op == CG_FROUND && rest >= 0.5) ||
                (op == CG_FRINT && (rest > 0.5 || (rest == 0.5 && whole % 2)));
    return __builtin_copysign(__builtin_fabs((double)whole) + away, x);
}

static double evaluate_real(unsigned op, double x, double y) {
    switch (op) {
    case CG_FADD: return x + y;
    case CG_FSUB: return x - y;
    case CG_FMUL: return x * y;
    case CG_FDIV: return x / y;
    case CG_FMIN: return y < x || x != x ? y : x;
    case CG_FMAX: return y > x || x != x ? y : x;
    case CG_FSQRT: return _mm_cvtsd_f64(_mm_sqrt_pd(_mm_set_sd(x)));
    case CG_FCONVERT: return x;
    default: return round_real(op, x);
    }
}

static cg_bits evaluate_float(unsigned op, unsigned width, const struct cg_scalar *a, const struct cg_scalar *b) {
    int64_t whole = with_sign(a->bits, a->width);
    uint64_t natural = a->bits;
    switch (op) {
    case CG_SITOF: return from_real(width == 32 ? (float)whole : (double)whole, width);
    case CG_UITOF: return from_real(width == 32 ? (float)natural : (double)natural, width);
    case CG_FNEG: return a->bits ^ sign_bit(width);
    case CG_FABS: return a->bits & ~sign_bit(width);
    case CG_FCOPYSIGN: return (a->bits & ~sign_bit(width)) | (b->bits & sign_bit(width));
    }
    double x = to_real(a), y = to_real(b);
    if (op == CG_FTOSI && width <= 32)
        return _mm_cvttsd_si32(_mm_set_sd(x));
    if (op == CG_FTOUI && width == 64 && x >= 0x1p63 && x < 0x1p64)
        return (uint64_t)x;
    if (op == CG_FTOSI || op == CG_FTOUI)
        return _mm_cvttsd_si64(_mm_set_sd(x));
    if (op >= CG_FCMP)
        return ((op - CG_FCMP) & (x == y ? 1 : x > y ? 2 : x < y ? 4 : 8)) != 0;
    return from_real(evaluate_real(op, x, y), width);
}

static cg_bits evaluate(unsigned op, unsigned width, const struct cg_scalar *in) {
    if (op < CG_CONCAT)
        return evaluate_binary(op, in->width, in[0].bits, in[1].bits);
    if (op == CG_CONCAT)
        return in[0].bits << in[1].width | in[1].bits;
    if (op < CG_ITE)
        return evaluate_unary(op, in->width, in->bits);
    if (op == CG_ITE)
        return in[0].bits ? in[1].bits : in[2].bits;
    if (op < CG_FADD)
        return funnel_shift(op, width, in[0].bits, in[1].bits, in[2].bits);
    /* The program must see no exception flag, and take no trap, that it did not cause. */
    unsigned status = _mm_getcsr();
    _mm_setcsr(status | _MM_MASK_MASK);
    volatile cg_bits result = evaluate_float(op, width, &in[0], &in[cg_arity(op) - 1]);
    _mm_setcsr(status);
    return result;
}

/* A record holds a concrete operand only if it fits in 64 bits. */
static cg_label operand_label(const struct cg_scalar *value) {
    if (value->label || !(value->bits >> 64))
        return value->label;
    cg_label high = cg_constant(value->width - 64, value->bits >> 64), low = cg_constant(64, value->bits);
    return cg_binary(CG_CONCAT, value->width, high, 0, low, value->bits, value->bits);
}

static cg_label record(unsigned op, unsigned width, const struct cg_scalar *in, uint64_t result) {
    switch (cg_arity(op)) {
    case 1:
        return op == CG_EXTRACT ? cg_extract(in->label, 0, width, result) : cg_unary(op, width, in->label, result);
    case 2:
        if (!(in[0].label | in[1].label))
            return 0;
        return cg_binary(op, width, operand_label(&in[0]), in[0].bits, operand_label(&in[1]), in[1].bits, result);
    default:
        if (op == CG_ITE && !in->label)
            return in->bits ? in[1].label : in[2].label;
        if (!(in[0].label | in[1].label | in[2].label))
            return 0;
        return cg_ternary(op, width, operand_label(&in[0]), in[0].bits, operand_label(&in[1]), in[1].bits,
                          operand_label(&in[2]), in[2].bits, result);
    }
}

void cg_apply(unsigned op, unsigned width, struct cg_scalar *operands) {
    cg_bits result = cg_low_bits(evaluate(op, width, operands), width);
    *operands = (struct cg_scalar){result, record(op, width, operands, result), width};
}
