/* Models of the scanf family. The real function converts; the format is then walked over the same
   text, to learn which bytes each stored value came from. */
#include "model.h"

#include <stdarg.h>

#include "field.h"
#include "input.h"
#include "summary.h"

enum { MAX_SAMPLE = 256 };

/* One step of a format: a conversion, a literal byte or a run of white space. */
struct directive {
    char conversion; /* zero for a literal, and a space for white space */
    char literal;
    bool stores, allocates, wide;
    unsigned size; /* of a number, in bytes */
    size_t room;
    struct cg_byte_set set;
};

static const char *parse_set(const char *format, struct cg_byte_set *set) {
    bool inverted = *format == '^';
    const char *first = format += inverted;
    for (; *format && (*format != ']' || format == first); format++) {
        unsigned low = (uint8_t)*format, high = low;
        if (*format == '-' && format != first && format[1] && format[1] != ']' && format[-1] <= format[1])
            low = (uint8_t)format[-1], high = (uint8_t)format[1];
        while (low <= high)
            cg_set_add(set, low++);
    }
    if (inverted)
        cg_set_invert(set);
    return *format ? format + 1 : NULL;
}

static bool is_integer(const struct directive *d) { return cg_is_one_of(d->conversion, "diuoxXp"); }
static bool is_float(const struct directive *d) { return cg_is_one_of(d->conversion, "aefgAEFG"); }
static bool is_number(const struct directive *d) { return is_integer(d) || is_float(d); }
static bool skips_space(const struct directive *d) { return is_number(d) || cg_is_one_of(d->conversion, " s%"); }

static const char *parse_conversion(const char *format, struct directive *d) {
    for (d->stores = true; cg_is_one_of(*format, "*'I"); format++)
        d->stores &= *format != '*';
    for (; *format >= '0' && *format <= '9'; format++)
        d->room = 10 * d->room + (*format - '0');
    bool extended = false;
    for (d->size = 4; cg_is_one_of(*format, "hlqLjztm"); format++) {
        extended |= *format == 'L' || *format == 'q' || (*format == 'l' && d->wide);
        d->wide |= *format == 'l';
        d->allocates |= *format == 'm';
        d->size = *format == 'm' ? d->size : *format == 'h' ? (d->size + 1) / 2 : 8;
    }
    d->conversion = *format++;
    d->room = d->room ? d->room : d->conversion == 'c' ? 1 : SIZE_MAX;
    d->size = d->conversion == 'p' ? 8 : is_float(d) && extended ? 16 : d->size;
    if (d->conversion == '%')
        d->stores = false, d->literal = '%';
    if (is_number(d) || cg_is_one_of(d->conversion, "n%"))
        return format;
    if (d->wide || !cg_is_one_of(d->conversion, "cs["))
        return NULL;
    return d->conversion == '[' ? parse_set(format, &d->set) : format;
}

/* Returns the rest of the format, or null for what is not modelled. */
static const char *parse_directive(const char *format, struct directive *d) {
    *d = (struct directive){0};
    if (*format == '%')
        return parse_conversion(format + 1, d);
    if (cg_is_space(*format))
        d->conversion = ' ';
    else
        d->literal = *format;
    return format + 1;
}

static bool counts(const struct directive *d) { return d->stores && d->conversion != 'n'; }

static struct cg_number number_of(const struct directive *d) {
    struct cg_number number = {CG_FIELD_UNSIGNED, 10, 8 * d->size, d->room};
    if (is_float(d))
        number.form = CG_FIELD_FLOAT;
    if (cg_is_one_of(d->conversion, "di"))
        number.form = CG_FIELD_SIGNED;
    if (cg_is_one_of(d->conversion, "ioxXp"))
        number.radix = d->conversion == 'i' ? 0 : d->conversion == 'o' ? 8 : 16;
    return number;
}

/* How many bytes a directive takes at a place. Zero is a failure, except for white space and %n. */
static size_t match(const struct directive *d, const struct cg_text *text, size_t at) {
    size_t limit = cg_least(text->length - at, d->room), length = 0;
    if (is_number(d))
        return cg_number_length(text, at, number_of(d));
    switch (d->conversion) {
    case 'c':
        return limit;
    case 's':
        return cg_text_word(text, at, d->room);
    case '[':
        while (length < limit && cg_set_has(&d->set, text->bytes[at + length]))
            length++;
        return length;
    }
    return d->literal && at < text->length && text->bytes[at] == (uint8_t)d->literal;
}

static void label_string(const struct directive *d, const struct cg_text *text, size_t at, size_t size, char *to) {
    if (d->allocates) {
        cg_shadow_clear(to, sizeof to);
        to = *(char **)to;
        cg_allocated(to, size + (d->conversion != 'c'));
    }
    cg_text_label_copy(to, text, at, size);
    if (d->conversion == 'c')
        return;
    cg_shadow_clear(to + size, 1);
    int64_t origin = cg_text_origin(text, at, size);
    cg_note_piece(origin, size, d->room);
    if (d->room == SIZE_MAX && !d->allocates)
        cg_pin_size(to, size + 1, cg_plus(cg_piece_length(origin, size), 1).label);
}

static void label_value(const struct directive *d, const struct cg_text *text, size_t at, size_t size, void *to) {
    if (cg_is_one_of(d->conversion, "cs["))
        label_string(d, text, at, size, to);
    else if (is_number(d) && d->size <= 8)
        cg_store(to, cg_number_parsed(text, at, size, number_of(d), cg_read_value(to, d->size)));
    else
        cg_shadow_clear(to, d->size);
}

/* Text that satisfies the rest of a format. */
struct sample {
    char bytes[MAX_SAMPLE];
    size_t length;
    int conversions;
};

static char sample_byte(const struct directive *d) {
    if (d->conversion != '[')
        return d->literal ? d->literal : is_number(d) ? '1' : 'A';
    uint8_t byte = 'A';
    while (byte != 'A' - 1 && !cg_set_has(&d->set, byte))
        byte++;
    return byte;
}

static void write_sample(struct sample *sample, const char *format, bool after_text) {
    sample->length = sample->conversions = 0;
    bool separate = after_text;
    struct directive d;
    while (*format && (format = parse_directive(format, &d)) && sample->length + 2 < MAX_SAMPLE) {
        if (separate && skips_space(&d))
            sample->bytes[sample->length++] = ' ', separate = false;
        if (cg_is_one_of(d.conversion, " n"))
            continue;
        for (size_t n = d.conversion == 'c' ? d.room : 1; n > 0 && sample->length < MAX_SAMPLE; n--)
            sample->bytes[sample->length++] = sample_byte(&d);
        sample->conversions += counts(&d);
        separate = true;
        /* A number may follow a literal directly, unless the format has white space between them. */
        if (d.literal && !cg_is_space(*format))
            separate = false;
    }
    while (sample->length && sample->bytes[sample->length - 1] == ' ')
        sample->length--;
}

struct scan {
    struct cg_text text;
    int result, stored;
    size_t at;
    /* The end of the last directive that matched some bytes, in the text and in the format. */
    size_t matched;
    const char *unmatched;
    size_t first_number; /* where it is in the text, or SIZE_MAX */
    int stored_before_it;
};

/* Follows the format as far as the real function got. It returns whether that was to the end. */
static bool follow(struct scan *scan, const char *format, va_list arguments) {
    struct directive d;
    while (*format) {
        if (!(format = parse_directive(format, &d))) {
            cg_loss(CG_LOSS_FORMAT, 0);
            return true;
        }
        if (skips_space(&d))
            scan->at = cg_text_skip_space(&scan->text, scan->at);
        size_t size = match(&d, &scan->text, scan->at);
        if (counts(&d) && scan->stored >= scan->result)
            return false;
        if (!size && !cg_is_one_of(d.conversion, " n"))
            return scan->stored < scan->result;
        if (d.stores)
            label_value(&d, &scan->text, scan->at, size, va_arg(arguments, void *));
        if (is_number(&d) && scan->first_number == SIZE_MAX)
            scan->first_number = scan->at, scan->stored_before_it = scan->stored;
        scan->stored += counts(&d);
        scan->at += size;
        if (size)
            scan->matched = scan->at, scan->unmatched = format;
    }
    return true;
}

/* After a failure, the result can be changed by inserting text that satisfies the rest of the format. */
static struct cg_term could_succeed(const struct scan *scan, struct cg_term result) {
    size_t at = scan->matched;
    if (scan->text.offset < 0 && at && at == scan->text.length && scan->text.bytes[at - 1] == '\n')
        at--;
    int64_t origin = cg_text_origin(&scan->text, at, 0);
    if (origin < 0)
        return result;
    bool after_text = cg_within_part(origin) && (at || scan->text.offset >= 0) &&
                      !cg_is_space(*cg_input_bytes(origin - 1));
    struct sample sample;
    write_sample(&sample, scan->unmatched, after_text);
    struct cg_term complete = cg_fixed(32, scan->stored + sample.conversions);
    return cg_choose(cg_insertion(origin, sample.bytes, sample.length), complete, result);
}

/* After a success, by spoiling the first number or by cutting the input short. */
static struct cg_term could_fail(const struct scan *scan, struct cg_term result) {
    if (scan->first_number != SIZE_MAX) {
        struct cg_term spoilt = cg_insertion(cg_text_origin(&scan->text, scan->first_number, 0), "?", 1);
        result = cg_choose(spoilt, cg_fixed(32, scan->stored_before_it), result);
    }
    if (scan->text.offset >= 0 && scan->result > 0)
        result = cg_choose(cg_input_has(scan->text.offset), result, cg_fixed(32, EOF));
    return result;
}

static int end_scan(struct cg_text text, const char *format, va_list arguments, int result) {
    struct scan scan = {.text = text, .result = result, .unmatched = format, .first_number = SIZE_MAX};
    bool finished = follow(&scan, format, arguments);
    cg_input_asked(text.offset, scan.at + !finished);
    struct cg_term summary = cg_fixed(32, result);
    return cg_result(result, finished ? could_fail(&scan, summary) : could_succeed(&scan, summary));
}

typedef int stream_scanner(FILE *, const char *, va_list);
typedef int string_scanner(const char *, const char *, va_list);

static int scan_stream(stream_scanner *real, FILE *stream, const char *format, va_list arguments) {
    CG_UNLESS_LABELLING(real(stream, format, arguments));
    int64_t offset = cg_stream_offset(stream);
    va_list copy;
    va_copy(copy, arguments);
    int result = real(stream, format, arguments);
    cg_buffer_consumed(SIZE_MAX);
    cg_streams_begin();
    if (offset >= 0)
        result = end_scan(cg_text_of_input(offset), format, copy, result);
    va_end(copy);
    return result;
}

static int scan_string(string_scanner *real, const char *string, const char *format, va_list arguments) {
    CG_UNLESS_LABELLING(real(string, format, arguments));
    va_list copy;
    va_copy(copy, arguments);
    int result = real(string, format, arguments);
    result = end_scan(cg_text_of_memory(string, cg_string_length(string)), format, copy, result);
    va_end(copy);
    return result;
}

/* glibc has one family for each C standard, and <stdio.h> renames all but one of them. */
#define SCANF_MODELS(prefix)                                                                      \
    extern stream_scanner real_##prefix##vfscanf __asm__(#prefix "vfscanf");                      \
    extern string_scanner real_##prefix##vsscanf __asm__(#prefix "vsscanf");                      \
    CG_MODEL(int, prefix##vfscanf, (FILE *stream, const char *format, va_list arguments)) {       \
        return scan_stream(real_##prefix##vfscanf, stream, format, arguments);                    \
    }                                                                                             \
    CG_MODEL(int, prefix##vscanf, (const char *format, va_list arguments)) {                      \
        return scan_stream(real_##prefix##vfscanf, stdin, format, arguments);                     \
    }                                                                                             \
    CG_MODEL(int, prefix##vsscanf, (const char *string, const char *format, va_list arguments)) { \
        return scan_string(real_##prefix##vsscanf, string, format, arguments);                    \
    }                                                                                             \
    CG_MODEL(int, prefix##fscanf, (FILE *stream, const char *format, ...)) {                      \
        CG_RETURN_WITH_ARGUMENTS(scan_stream(real_##prefix##vfscanf, stream, format, arguments)); \
    }                                                                                             \
    CG_MODEL(int, prefix##scanf, (const char *format, ...)) {                                     \
        CG_RETURN_WITH_ARGUMENTS(scan_stream(real_##prefix##vfscanf, stdin, format, arguments));  \
    }                                                                                             \
    CG_MODEL(int, prefix##sscanf, (const char *string, const char *format, ...)) {                \
        CG_RETURN_WITH_ARGUMENTS(scan_string(real_##prefix##vsscanf, string, format, arguments)); \
    }

SCANF_MODELS()
SCANF_MODELS(__isoc99_)
#if __GLIBC_PREREQ(2, 38)
SCANF_MODELS(__isoc23_)
#endif
