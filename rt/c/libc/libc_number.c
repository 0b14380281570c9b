/* Models of parsing numbers, classifying characters, byte order and simple arithmetic. */
#include "model.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "field.h"

/* Parsing. */

static struct cg_term parsed(struct cg_term string, const char *stop, char **end, struct cg_number number,
                             uint64_t value) {
    const char *start = cg_address(string);
    cg_pin_pointer(CG_USE_LOAD, string, 1);
    /* With no number to follow them, spaces and a newline stay after the one that may be inserted. */
    struct cg_text text = cg_text_of_memory(start, stop - start);
    size_t at = cg_text_skip_space(&text, 0);
    struct cg_term result = cg_number_parsed(&text, at, text.length - at, number, value);
    if (end) {
        struct cg_term where = cg_fixed(64, (uintptr_t)stop);
        cg_store(end, stop == start ? cg_choose(cg_is(result, 0), where, cg_plus(where, 1)) : where);
    }
    return result;
}

static uint64_t bits_of_double(double value) { return cg_read_value(&value, sizeof value); }
static uint64_t bits_of_float(float value) { return cg_read_value(&value, sizeof value); }

/* <stdlib.h> renames these according to the C standard in use. */
#define INTEGER_MODEL(name, form)                                                \
    extern unsigned long real_##name(const char *, char **, int) __asm__(#name); \
    CG_MODEL(unsigned long, name, (const char *string, char **end, int radix)) { \
        if (!cg_trace.labelling || radix < 0 || radix == 1 || radix > 36)        \
            return real_##name(string, end, radix);                              \
        struct cg_term text = CG_ARG(0, string);                                 \
        char *own_end, **stop = end ? end : &own_end;                            \
        unsigned long value = real_##name(string, stop, radix);                  \
        struct cg_number number = {form, radix, 64, SIZE_MAX};                   \
        return cg_result(value, parsed(text, *stop, end, number, value));        \
    }

#define INTEGER_MODELS(prefix)                         \
    INTEGER_MODEL(prefix##strtol, CG_FIELD_SIGNED)     \
    INTEGER_MODEL(prefix##strtoll, CG_FIELD_SIGNED)    \
    INTEGER_MODEL(prefix##strtoimax, CG_FIELD_SIGNED)  \
    INTEGER_MODEL(prefix##strtoul, CG_FIELD_UNSIGNED)  \
    INTEGER_MODEL(prefix##strtoull, CG_FIELD_UNSIGNED) \
    INTEGER_MODEL(prefix##strtoumax, CG_FIELD_UNSIGNED)

INTEGER_MODELS()
#if __GLIBC_PREREQ(2, 38)
INTEGER_MODELS(__isoc23_)
#endif

#define ATOI_MODEL(type, name)                                                       \
    CG_MODEL(type, name, (const char *string)) {                                     \
        CG_UNLESS_LABELLING(name(string));                                           \
        struct cg_term text = CG_ARG(0, string);                                     \
        char *stop;                                                                  \
        type value = real_strtol(string, &stop, 10);                                 \
        struct cg_number number = {CG_FIELD_SIGNED, 10, 8 * sizeof value, SIZE_MAX}; \
        return cg_result(value, parsed(text, stop, NULL, number, value));            \
    }

ATOI_MODEL(int, atoi)
ATOI_MODEL(long, atol)
ATOI_MODEL(long long, atoll)

#define FLOAT_MODEL(type, name)                                                                    \
    CG_MODEL(type, name, (const char *string, char **end)) {                                       \
        CG_UNLESS_LABELLING(name(string, end));                                                    \
        struct cg_term text = CG_ARG(0, string);                                                   \
        char *own_end, **stop = end ? end : &own_end;                                              \
        type value = name(string, stop);                                                           \
        struct cg_number number = {CG_FIELD_FLOAT, 10, 8 * sizeof value, SIZE_MAX};                \
        cg_result(bits_of_##type(value), parsed(text, *stop, end, number, bits_of_##type(value))); \
        return value;                                                                              \
    }

FLOAT_MODEL(double, strtod)
FLOAT_MODEL(float, strtof)

/* libc++'s streams parse with these. */
#define LOCALE_MODEL(type, name, parameters, arguments, form, radix, bits)                                \
    extern type real_##name parameters __asm__(#name);                                                    \
    CG_MODEL(type, name, parameters) {                                                                    \
        if (!cg_trace.labelling || !end || radix < 0 || radix == 1 || radix > 36)                         \
            return real_##name arguments;                                                                 \
        struct cg_term text = CG_ARG(0, string);                                                          \
        type value = real_##name arguments;                                                               \
        struct cg_number number = {form, radix, 8 * sizeof value, SIZE_MAX};                              \
        cg_result(bits(value), parsed(text, *end, end, number, bits(value)));                             \
        return value;                                                                                     \
    }

LOCALE_MODEL(long, strtoll_l, (const char *string, char **end, int radix, void *locale), (string, end, radix, locale), CG_FIELD_SIGNED, radix, )
LOCALE_MODEL(long, strtoull_l, (const char *string, char **end, int radix, void *locale), (string, end, radix, locale), CG_FIELD_UNSIGNED, radix, )
LOCALE_MODEL(double, strtod_l, (const char *string, char **end, void *locale), (string, end, locale), CG_FIELD_FLOAT, 10, bits_of_double)
LOCALE_MODEL(float, strtof_l, (const char *string, char **end, void *locale), (string, end, locale), CG_FIELD_FLOAT, 10, bits_of_float)

CG_MODEL(double, atof, (const char *string)) { return __colorgo_model_strtod(string, NULL); }

/* Characters. The macros of <ctype.h> are table reads already; these are its functions. */

static int classify(struct cg_term c, unsigned class, int result) {
    if (!c.label || (int)c.value < -128 || (int)c.value > 255)
        return result;
    const unsigned short *table = *__ctype_b_loc(), *entry = table + (int)c.value;
    struct cg_term address = cg_plus(cg_combine_fixed(CG_MUL, cg_sign_extend(c, 64), sizeof *table), (uintptr_t)table);
    struct cg_term classes = cg_term(cg_load_through(address.label, entry, sizeof *entry), 16, *entry);
    return cg_result(result, cg_resize(cg_combine_fixed(CG_AND, classes, class), 32));
}

#define CLASS_MODEL(name)                                     \
    CG_MODEL(int, is##name, (int c)) {                        \
        CG_UNLESS_LABELLING((is##name)(c));                   \
        struct cg_term character = CG_ARG(0, c);              \
        return classify(character, _IS##name, (is##name)(c)); \
    }

CLASS_MODEL(alnum)
CLASS_MODEL(alpha)
CLASS_MODEL(blank)
CLASS_MODEL(cntrl)
CLASS_MODEL(digit)
CLASS_MODEL(graph)
CLASS_MODEL(lower)
CLASS_MODEL(print)
CLASS_MODEL(punct)
CLASS_MODEL(space)
CLASS_MODEL(upper)
CLASS_MODEL(xdigit)

static int change_case(struct cg_term c, int first, int shift, int result) {
    struct cg_term changed = cg_choose(cg_within(c, first, first + 25), cg_plus(c, shift), c);
    /* glibc turns a negative char into the unsigned one. */
    if (changed.value != (unsigned)result)
        changed = cg_combine_fixed(CG_AND, changed, 0xff);
    return cg_result(result, changed);
}

CG_MODEL(int, tolower, (int c)) {
    CG_UNLESS_LABELLING((tolower)(c));
    struct cg_term character = CG_ARG(0, c);
    return change_case(character, 'A', 'a' - 'A', (tolower)(c));
}

CG_MODEL(int, toupper, (int c)) {
    CG_UNLESS_LABELLING((toupper)(c));
    struct cg_term character = CG_ARG(0, c);
    return change_case(character, 'a', 'A' - 'a', (toupper)(c));
}

/* Functions that are one operation. */

static uint64_t unary(enum cg_op op, struct cg_term argument, uint64_t result) {
    cg_set_result_label(cg_unary(op, argument.width, argument.label, result));
    return result;
}

#define UNARY_MODEL(type, name, op)             \
    CG_MODEL(type, name, (type x)) {            \
        CG_UNLESS_LABELLING((name)(x));         \
        struct cg_term argument = CG_ARG(0, x); \
        return unary(op, argument, (name)(x));  \
    }

UNARY_MODEL(uint16_t, htons, CG_BSWAP)
UNARY_MODEL(uint32_t, htonl, CG_BSWAP)
UNARY_MODEL(uint16_t, ntohs, CG_BSWAP)
UNARY_MODEL(uint32_t, ntohl, CG_BSWAP)
UNARY_MODEL(int, abs, CG_ABS)
UNARY_MODEL(long, labs, CG_ABS)
UNARY_MODEL(long long, llabs, CG_ABS)

/* The runtime does not link libm, so it takes square roots as libm does. */
#define SQRT_MODEL(type, name, instruction)                                                         \
    CG_MODEL(type, name, (type x)) {                                                                \
        type root;                                                                                  \
        __asm__(instruction " %1, %0" : "=x"(root) : "x"(x));                                       \
        if (x < 0)                                                                                  \
            errno = EDOM;                                                                           \
        if (cg_trace.labelling)                                                                     \
            unary(CG_FSQRT, cg_argument(0, 8 * sizeof x, bits_of_##type(x)), bits_of_##type(root)); \
        return root;                                                                                \
    }

SQRT_MODEL(double, sqrt, "sqrtsd")
SQRT_MODEL(float, sqrtf, "sqrtss")
