/* The layout of a trace in shared memory. trace_format.go is its twin; a test keeps them equal. */
#ifndef COLORGO_TRACE_FORMAT_H
#define COLORGO_TRACE_FORMAT_H

#include <stdint.h>

#define CG_TRACE_VERSION 1

/* A region holds the header, then four tables that share the rest in sixteenths, in this order. */
#define CG_TRACE_HEADER_SIZE 128
#define CG_PATH_SHARE 2
#define CG_DATA_SHARE 1
#define CG_EVENT_SHARE 3
#define CG_RECORD_SHARE 10

/* Zero is a concrete value; anything else is the index of a record. */
typedef uint32_t cg_label;

/* A place is a byte of the input: the number of its part shifted by this, plus its offset there. The main part
   is number zero, and the others count from one. Fields, events and the header have offsets in the flat form instead. */
#define CG_PART_SHIFT 48

enum cg_op {
    CG_CONSTANT = 1, /* constant, zero-extended */
    CG_INPUT_BYTE, /* the input's byte at the place constant; value, if its part ends before it */
    CG_INPUT_CHAR, /* the same as getc returns it: 32 bits, and -1 past the end */
    CG_INPUT_LENGTH, /* of the part that starts at the place constant: 64 bits */
    CG_FIELD, /* a variable that stands for a piece of text; constant locates a cg_field in the data */
    CG_TABLE, /* a load from the address a; constant locates a cg_table in the data */
    CG_ADD,
    CG_SUB,
    CG_MUL,
    CG_UDIV,
    CG_SDIV,
    CG_UREM,
    CG_SREM,
    CG_AND,
    CG_OR,
    CG_XOR,
    CG_SHL,
    CG_LSHR,
    CG_ASHR,
    CG_UMIN,
    CG_UMAX,
    CG_SMIN,
    CG_SMAX,
    CG_UADD_SAT,
    CG_SADD_SAT,
    CG_USUB_SAT,
    CG_SSUB_SAT,
    CG_EQ, /* from here to SMUL_OVERFLOW the result has one bit */
    CG_NE,
    CG_UGT,
    CG_UGE,
    CG_ULT,
    CG_ULE,
    CG_SGT,
    CG_SGE,
    CG_SLT,
    CG_SLE,
    CG_UADD_OVERFLOW,
    CG_SADD_OVERFLOW,
    CG_USUB_OVERFLOW,
    CG_SSUB_OVERFLOW,
    CG_UMUL_OVERFLOW,
    CG_SMUL_OVERFLOW,
    CG_CONCAT, /* a is the high part, b the low part */
    CG_EXTRACT, /* the bits of a from bit number constant upward; also truncation */
    CG_ZEXT,
    CG_SEXT,
    CG_ABS,
    CG_BSWAP,
    CG_BITREVERSE,
    CG_POPCOUNT,
    CG_CLZ, /* of zero: the width */
    CG_CTZ, /* of zero: the width */
    CG_ITE, /* a ? b : c */
    CG_FSHL, /* funnel shifts of a:b by c, modulo the width */
    CG_FSHR,
    CG_FADD, /* floating point works on the bit patterns of floats and doubles */
    CG_FSUB,
    CG_FMUL,
    CG_FDIV,
    CG_FREM,
    CG_FMIN,
    CG_FMAX,
    CG_FCOPYSIGN,
    CG_FNEG,
    CG_FABS,
    CG_FSQRT,
    CG_FFLOOR,
    CG_FCEIL,
    CG_FTRUNC,
    CG_FROUND, /* ties away from zero */
    CG_FRINT, /* ties to even */
    CG_FCONVERT, /* float to double, or back */
    CG_FTOSI,
    CG_FTOUI,
    CG_SITOF,
    CG_UITOF,
    CG_FCMP, /* the first of 16: add the outcomes that make it true (1 equal, 2 greater, 4 less, 8 unordered) */
    CG_NUM_OPS = CG_FCMP + 16
};

/* One operation. Its operands have smaller labels than it has. */
struct cg_record {
    uint16_t op;
    uint16_t width; /* of the result, in bits */
    cg_label a, b, c;
    uint64_t constant; /* the value of every operand that the operation needs and whose label is zero */
    uint64_t value;    /* the low 64 bits of the result that the run saw, zero-extended */
};

enum cg_event_kind {
    CG_EVENT_BRANCH = 1, /* value is 0 or 1 */
    CG_EVENT_SWITCH,     /* value is the operand, zero-extended */
    CG_EVENT_PIN,        /* the label was used as the concrete value; detail is a cg_use */
    CG_EVENT_ACCESS,     /* a table read at the labelled address value */
    CG_EVENT_DIVISOR,
    CG_EVENT_TEXT, /* size bytes of input at offset value were compared with limit bytes at base in the data */
    CG_EVENT_LOSS, /* detail is a cg_cause */
    /* Only a watched run has these, and they have no label. */
    CG_EVENT_COMPARISON,     /* detail is a cg_op on value and base, of size bits; one was loaded from limit */
    CG_EVENT_COMPARED_TEXTS, /* limit bytes at base in the data hold two texts, the first of size bytes */
};

enum cg_use {
    CG_USE_LOAD = 1,
    CG_USE_STORE,
    CG_USE_SIZE, /* of a copy, fill or read: base is its first byte, limit the end of that object */
    CG_USE_ALLOCATION,
    CG_USE_CALLEE,
    CG_USE_SEEK,
    CG_USE_OTHER,
};

enum cg_cause {
    CG_LOSS_OUTSIDE_CALL = 1,
    CG_LOSS_ASSEMBLY,
    CG_LOSS_INTRINSIC,
    CG_LOSS_INSTRUCTION, /* or a type, such as long double, that has no records */
    CG_LOSS_TABLE,       /* too large, or of unknown extent */
    CG_LOSS_OVERWRITTEN,
    CG_LOSS_FORMAT, /* a conversion of scanf or printf that is not modelled */
    CG_LOSS_THINNED, /* a hot site gives no labels or events until the path's length is value */
};

struct cg_event {
    uint16_t kind, detail;
    cg_label label;
    uint32_t step; /* index in the path of the block that it happened in */
    uint32_t size; /* of an access, in bytes */
    uint64_t value;
    uint64_t base, limit; /* the object accessed; zero if unknown */
};

/* A snapshot of memory: entry i was at address base + i*stride. The entries follow, packed. */
struct cg_table {
    uint64_t base;
    uint32_t count, stride;
};

enum cg_field_form {
    CG_FIELD_SIGNED = 1, /* the number that the text spells */
    CG_FIELD_UNSIGNED,
    CG_FIELD_FLOAT,
    CG_FIELD_LENGTH,    /* the length of a line or word */
    CG_FIELD_INSERTION, /* one bit: whether to insert the room bytes that follow the cg_field */
};

/* A piece of the input that the search rewrites as a whole, shifting what follows. */
struct cg_field {
    uint32_t offset, length;
    uint32_t room;  /* the longest text that the program would take */
    uint16_t radix; /* zero: told by a prefix */
    uint16_t form;
};

enum cg_trace_flag {
    CG_TRACE_CUT = 1,        /* a table filled up */
    CG_TRACE_INPUT_READ = 2, /* the program tried to read the input */
};

struct cg_trace_header {
    uint32_t version, flags;
    uint32_t path_length, num_records, num_events, data_size;
    uint32_t bytes_read; /* the highest offset read, plus one */
    uint32_t wanted;     /* the longest input that a short read asked for */
};

/* A 32-bit number follows the header: the path's first step. Those before it were dropped, and steps still count them. */

#endif
