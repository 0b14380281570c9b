/* Models of reading and seeking in a FILE. */
#include "model.h"

#include "field.h"
#include "input.h"

#undef fread_unlocked

size_t __fread_chk(void *, size_t, size_t, size_t, FILE *);
size_t __fread_unlocked_chk(void *, size_t, size_t, size_t, FILE *);
char *__fgets_chk(char *, size_t, int, FILE *);
char *__fgets_unlocked_chk(char *, size_t, int, FILE *);

static __thread struct {
    FILE *stream;
    int64_t needed; /* the place that its part must come to for the last read not to meet the end */
    FILE *pushed_on;
    struct cg_term pushed;
} last __attribute__((tls_model("initial-exec")));

void cg_streams_begin(void) { last.stream = last.pushed_on = NULL; }

static void note_read(FILE *stream, int64_t offset, size_t needed) {
    last.stream = offset < 0 ? NULL : stream;
    last.needed = offset + cg_least(needed, UINT32_MAX);
    cg_buffer_consumed(needed);
}

/* Characters. */

static int end_getc(FILE *stream, int64_t offset, int c) {
    note_read(stream, offset, 1);
    if (stream != last.pushed_on)
        return cg_result(c, cg_input_char(offset));
    last.pushed_on = NULL;
    return cg_result(c, last.pushed.label ? last.pushed : cg_input_char(offset));
}

#define GETC_MODEL(name, parameters, stream, call) \
    CG_MODEL(int, name, parameters) {              \
        CG_UNLESS_LABELLING(call);                 \
        int64_t offset = cg_stream_offset(stream); \
        return end_getc(stream, offset, call);     \
    }

GETC_MODEL(getc, (FILE *stream), stream, getc(stream))
GETC_MODEL(getc_unlocked, (FILE *stream), stream, getc_unlocked(stream))
GETC_MODEL(getchar, (void), stdin, getchar())
GETC_MODEL(getchar_unlocked, (void), stdin, getchar_unlocked())

/* Inlined forms of getc call this to refill the buffer, and then read the buffer themselves. */
CG_MODEL(int, __uflow, (FILE *stream)) {
    CG_UNLESS_LABELLING(__uflow(stream));
    int64_t offset = cg_stream_offset(stream);
    int c = __uflow(stream);
    size_t buffered = c == EOF ? 0 : stream->_IO_read_end - stream->_IO_read_ptr;
    cg_input_deliver(stream->_IO_read_ptr, offset < 0 ? -1 : offset + 1, buffered, buffered);
    return end_getc(stream, offset, c);
}

CG_MODEL(int, ungetc, (int c, FILE *stream)) {
    CG_UNLESS_LABELLING(ungetc(c, stream));
    struct cg_term pushed = CG_ARG(0, c);
    int result = ungetc(c, stream);
    if (result != EOF) {
        last.stream = NULL;
        last.pushed_on = stream;
        last.pushed = pushed;
    }
    return cg_result(result, pushed);
}

/* Blocks. */

struct reading {
    void *buffer;
    struct cg_term size, count, bytes;
    FILE *stream;
    int64_t offset;
};

static struct reading begin_fread(struct cg_term buffer, struct cg_term size, struct cg_term count, FILE *stream) {
    struct cg_term bytes = cg_combine(CG_MUL, size, count);
    cg_pin_size(cg_address(buffer), bytes.value, bytes.label);
    cg_pin_pointer(CG_USE_STORE, buffer, bytes.value);
    return (struct reading){cg_address(buffer), size, count, bytes, stream, cg_stream_offset(stream)};
}

/* Avoids a division when the item's size is labelled and one item is asked for, as is usual. */
static struct cg_term items_read(const struct reading *reading) {
    struct cg_term available = cg_input_available(reading->offset, reading->bytes);
    if (!reading->size.label && reading->size.value <= 1)
        return available;
    if (reading->count.label || reading->count.value != 1)
        return cg_combine(CG_UDIV, available, reading->size);
    struct cg_term whole = cg_combine(CG_EQ, available, reading->bytes);
    return cg_resize(cg_combine(CG_AND, whole, cg_combine_fixed(CG_NE, reading->size, 0)), 64);
}

static size_t end_fread(const struct reading *reading, size_t items) {
    size_t asked = reading->bytes.value, got = items * reading->size.value;
    note_read(reading->stream, reading->offset, asked);
    if (asked)
        last.pushed_on = NULL;
    if (reading->offset < 0) {
        cg_shadow_clear(reading->buffer, got);
        return cg_result(items, reading->count);
    }
    /* A partial item is stored too. */
    size_t left = cg_input_left(reading->offset);
    if (left < asked && left > got && left - got < reading->size.value)
        got = left;
    cg_input_deliver(reading->buffer, reading->offset, got, asked);
    return cg_result(items, items_read(reading));
}

#define FREAD_MODELS(name)                                                                                   \
    CG_MODEL(size_t, name, (void *buffer, size_t size, size_t count, FILE *stream)) {                        \
        CG_UNLESS_LABELLING(name(buffer, size, count, stream));                                              \
        struct reading reading = begin_fread(CG_ARG(0, buffer), CG_ARG(1, size), CG_ARG(2, count), stream);  \
        return end_fread(&reading, name(buffer, size, count, stream));                                       \
    }                                                                                                        \
    CG_MODEL(size_t, __##name##_chk, (void *buffer, size_t room, size_t size, size_t count, FILE *stream)) { \
        CG_UNLESS_LABELLING(__##name##_chk(buffer, room, size, count, stream));                              \
        struct reading reading = begin_fread(CG_ARG(0, buffer), CG_ARG(2, size), CG_ARG(3, count), stream);  \
        return end_fread(&reading, __##name##_chk(buffer, room, size, count, stream));                       \
    }

FREAD_MODELS(fread)
FREAD_MODELS(fread_unlocked)

/* Lines. */

static char *end_fgets(struct cg_term buffer, int size, FILE *stream, int64_t offset, char *result) {
    last.pushed_on = NULL;
    if (offset < 0 || size < 2) {
        size_t length = result ? cg_string_length(result) : 0;
        note_read(stream, -1, length + 1);
        cg_shadow_clear(result, result ? length + 1 : 0);
        return result;
    }
    struct cg_text text = cg_text_of_input(offset);
    struct cg_line line = cg_text_line(&text, '\n', size - 1);
    note_read(stream, offset, line.needed);
    cg_input_asked(offset, line.needed);
    if (result)
        cg_label_line(result, &text, line, line.taken, size);
    return cg_pointer_result(result, cg_choose(cg_input_has_line(offset, '\n'), buffer, cg_fixed(64, 0)));
}

#define FGETS_MODELS(name)                                                                      \
    CG_MODEL(char *, name, (char *buffer, int size, FILE *stream)) {                            \
        CG_UNLESS_LABELLING(name(buffer, size, stream));                                        \
        struct cg_term to = CG_ARG(0, buffer);                                                  \
        int64_t offset = cg_stream_offset(stream);                                              \
        return end_fgets(to, size, stream, offset, name(buffer, size, stream));                 \
    }                                                                                           \
    CG_MODEL(char *, __##name##_chk, (char *buffer, size_t room, int size, FILE *stream)) {     \
        CG_UNLESS_LABELLING(__##name##_chk(buffer, room, size, stream));                        \
        struct cg_term to = CG_ARG(0, buffer);                                                  \
        int64_t offset = cg_stream_offset(stream);                                              \
        return end_fgets(to, size, stream, offset, __##name##_chk(buffer, room, size, stream)); \
    }

FGETS_MODELS(fgets)
FGETS_MODELS(fgets_unlocked)

CG_MODEL(ssize_t, getdelim, (char **buffer, size_t *capacity, int delimiter, FILE *stream)) {
    if (!cg_trace.labelling || !buffer || !capacity)
        return getdelim(buffer, capacity, delimiter, stream);
    int64_t offset = cg_stream_offset(stream);
    char *old = *buffer;
    ssize_t got = getdelim(buffer, capacity, delimiter, stream);
    last.pushed_on = NULL;
    if (*buffer != old)
        cg_releasing(old);
    cg_allocated(*buffer, got < 0 && *buffer == old ? 0 : *capacity);
    cg_shadow_clear(buffer, sizeof *buffer);
    cg_shadow_clear(capacity, sizeof *capacity);
    if (offset < 0) {
        note_read(stream, -1, got);
        return got;
    }
    struct cg_text text = cg_text_of_input(offset);
    struct cg_line line = cg_text_line(&text, delimiter, SIZE_MAX);
    note_read(stream, offset, line.needed);
    cg_input_asked(offset, line.needed);
    struct cg_term length = cg_fixed(64, 1);
    if (got > 0 && (size_t)got == line.taken) {
        cg_label_line(*buffer, &text, line, got, *capacity);
        length = cg_piece_length(offset, got);
    }
    return cg_result(got, cg_choose(cg_input_has_line(offset, delimiter), length, cg_fixed(64, -1)));
}

CG_MODEL(ssize_t, getline, (char **buffer, size_t *capacity, FILE *stream)) {
    CG_UNLESS_LABELLING(getline(buffer, capacity, stream));
    return __colorgo_model_getdelim(buffer, capacity, '\n', stream);
}

/* Positions. */

static void note_seek(void) {
    last.stream = last.pushed_on = NULL;
    cg_buffer_moved();
}

CG_MODEL(int, fseek, (FILE *stream, long distance, int whence)) {
    CG_UNLESS_LABELLING(fseek(stream, distance, whence));
    int64_t offset = cg_stream_offset(stream);
    struct cg_term position = offset < 0 ? cg_fixed(64, 0) : cg_input_seek(offset, CG_ARG(1, distance), whence);
    note_seek();
    struct cg_term result = cg_choose(cg_combine_fixed(CG_SLT, position, 0), cg_fixed(32, -1), cg_fixed(32, 0));
    return cg_result(fseek(stream, distance, whence), result);
}

CG_MODEL(void, rewind, (FILE *stream)) {
    note_seek();
    rewind(stream);
}

CG_MODEL(int, fsetpos, (FILE *stream, const fpos_t *position)) {
    note_seek();
    return fsetpos(stream, position);
}

CG_MODEL(long, ftell, (FILE *stream)) {
    CG_UNLESS_LABELLING(ftell(stream));
    long position = ftell(stream);
    struct cg_term summary = cg_input_sought();
    if (!summary.label || summary.value != (uint64_t)position)
        return position;
    int64_t offset = cg_stream_offset(stream);
    return offset < 0 ? position : (long)cg_result(position, cg_input_position(cg_input_place(offset, position)));
}

static int end_feof(FILE *stream, int result) {
    if (stream != last.stream)
        return result;
    struct cg_term ended = cg_combine_fixed(CG_ULT, cg_input_size(last.needed), cg_within_part(last.needed));
    return cg_result(result, cg_resize(ended, 32));
}

CG_MODEL(int, feof, (FILE *stream)) {
    CG_UNLESS_LABELLING(feof(stream));
    return end_feof(stream, feof(stream));
}

CG_MODEL(int, feof_unlocked, (FILE *stream)) {
    CG_UNLESS_LABELLING(feof_unlocked(stream));
    return end_feof(stream, feof_unlocked(stream));
}
