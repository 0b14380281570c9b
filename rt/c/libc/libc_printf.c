/* Models of the printf family that write to memory. The output is concrete, but for what %s and %c copy. */
#include "model.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

int __vsprintf_chk(char *, int, size_t, const char *, va_list);
int __vsnprintf_chk(char *, size_t, int, size_t, const char *, va_list);
int __vasprintf_chk(char **, int, const char *, va_list);

enum { MAX_FORMAT = 256, MAX_CHARACTERS = 8 };

struct printing {
    const char *format;
    va_list arguments;
    cg_label labels[MAX_CHARACTERS]; /* of the first variadic arguments */
};

/* Where the output of the conversion that starts at a place in the format begins. */
static size_t output_before(struct printing *printing, size_t place) {
    char start[MAX_FORMAT];
    cg_copy_bytes(start, printing->format, place);
    start[place] = 0;
    va_list arguments;
    va_copy(arguments, printing->arguments);
    int saved = errno, length = vsnprintf(NULL, 0, start, arguments);
    errno = saved;
    va_end(arguments);
    return length;
}

struct conversion {
    char letter, length;
    size_t precision;
    unsigned arguments; /* that its width and precision took */
};

static const char *parse_conversion(const char *format, va_list arguments, struct conversion *c) {
    *c = (struct conversion){.precision = SIZE_MAX};
    for (bool after_point = false; cg_is_one_of(*format, "-+ #'I0123456789.*"); format++) {
        if (*format == '.') {
            after_point = true;
            c->precision = 0;
        } else if (*format == '*') {
            int value = va_arg(arguments, int);
            c->precision = after_point && value >= 0 ? (size_t)value : SIZE_MAX;
            c->arguments++;
        } else if (after_point) {
            c->precision = 10 * c->precision + (*format - '0');
        }
    }
    for (; cg_is_one_of(*format, "hlqLjzt"); format++)
        c->length = *format;
    c->letter = *format;
    return *format ? format + 1 : format;
}

static void carry_string(struct printing *printing, size_t place, char *to, size_t size, const char *string,
                         size_t precision) {
    size_t length = string ? cg_index_of(string, 0, precision) : 0;
    if (!cg_shadow_any(string, length))
        return;
    size_t start = output_before(printing, place);
    while (start < size && to[start] == ' ' && *string != ' ')
        start++;
    if (start < size && cg_same_bytes(to + start, string, length = cg_least(length, size - start)))
        cg_shadow_copy(to + start, string, length);
}

static void carry_character(struct printing *printing, size_t place, char *to, size_t size, unsigned index) {
    cg_label label = index < MAX_CHARACTERS ? printing->labels[index] : 0;
    size_t start = label ? output_before(printing, place) : size;
    if (start < size)
        cg_store(to + start, cg_resize(cg_term(label, cg_width(label), cg_value(label)), 8));
}

/* Stops at %n and at numbered arguments, whose prefixes cannot be printed again safely. */
static void carry_labels(struct printing *printing, char *to, size_t size, va_list arguments) {
    unsigned index = 0;
    for (const char *format = printing->format; *format && format - printing->format < MAX_FORMAT;) {
        size_t place = format - printing->format;
        if (*format++ != '%')
            continue;
        struct conversion c;
        format = parse_conversion(format, arguments, &c);
        index += c.arguments;
        if (cg_is_one_of(c.letter, "%m"))
            continue;
        if (c.letter == 's' && !c.length) {
            carry_string(printing, place, to, size, va_arg(arguments, const char *), c.precision);
        } else if (cg_is_one_of(c.letter, "cdiuoxXp")) {
            (void)va_arg(arguments, long);
            if (c.letter == 'c')
                carry_character(printing, place, to, size, index);
        } else if (cg_is_one_of(c.letter, "aefgAEFG") && c.length != 'L') {
            (void)va_arg(arguments, double);
        } else {
            return;
        }
        index++;
    }
}

/* The first variadic argument is in position first. Those of a va_list have no known position. */
static void begin_printing(struct printing *printing, const char *format, va_list arguments, unsigned first) {
    printing->format = format;
    va_copy(printing->arguments, arguments);
    for (unsigned i = 0; i < MAX_CHARACTERS; i++)
        printing->labels[i] = first ? cg_arg_label(first + i) : 0;
}

static int end_printing(struct printing *printing, char *to, size_t capacity, int length) {
    if (length >= 0 && capacity) {
        size_t size = cg_least(length, capacity - 1);
        cg_shadow_clear(to, size + 1);
        va_list arguments;
        va_copy(arguments, printing->arguments);
        carry_labels(printing, to, size, arguments);
        va_end(arguments);
    }
    va_end(printing->arguments);
    return length;
}

static int end_allocating(struct printing *printing, char **to, int length) {
    if (length < 0)
        return end_printing(printing, NULL, 0, length);
    cg_shadow_clear(to, sizeof *to);
    cg_allocated(*to, length + 1);
    return end_printing(printing, *to, SIZE_MAX, length);
}

#define LIST(...) __VA_ARGS__

/* Defines the variadic and the va_list form of a function, given the position of its first variadic
   argument, its parameters before the format, and what is left to do after the real call. */
#define PRINTF_MODELS(name, list_name, first, parameters, names, ending)                             \
    static int print_##name(LIST parameters, const char *format, va_list arguments, unsigned from) { \
        CG_UNLESS_LABELLING(list_name(LIST names, format, arguments));                               \
        struct printing printing;                                                                    \
        begin_printing(&printing, format, arguments, from);                                          \
        int length = list_name(LIST names, format, arguments);                                       \
        return ending;                                                                               \
    }                                                                                                \
    CG_MODEL(int, list_name, (LIST parameters, const char *format, va_list arguments)) {             \
        return print_##name(LIST names, format, arguments, 0);                                       \
    }                                                                                                \
    CG_MODEL(int, name, (LIST parameters, const char *format, ...)) {                                \
        CG_RETURN_WITH_ARGUMENTS(print_##name(LIST names, format, arguments, first));                \
    }

PRINTF_MODELS(sprintf, vsprintf, 2, (char *to), (to), end_printing(&printing, to, SIZE_MAX, length))
PRINTF_MODELS(snprintf, vsnprintf, 3, (char *to, size_t size), (to, size), end_printing(&printing, to, size, length))
PRINTF_MODELS(asprintf, vasprintf, 2, (char **to), (to), end_allocating(&printing, to, length))
PRINTF_MODELS(__sprintf_chk, __vsprintf_chk, 4, (char *to, int level, size_t room), (to, level, room),
              end_printing(&printing, to, SIZE_MAX, length))
PRINTF_MODELS(__snprintf_chk, __vsnprintf_chk, 5, (char *to, size_t size, int level, size_t room),
              (to, size, level, room), end_printing(&printing, to, size, length))
PRINTF_MODELS(__asprintf_chk, __vasprintf_chk, 3, (char **to, int level), (to, level),
              end_allocating(&printing, to, length))
