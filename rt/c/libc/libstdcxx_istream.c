/* Models of reading from a std::istream. Whether a read succeeds is kept as the label of the stream's state. */
#include "libstdcxx.h"

#include "hooks_internal.h"
#include "input.h"

struct reading {
    struct cg_stream *stream;
    struct cg_ios *ios;
    struct cg_text text;
    int64_t end; /* the input offset at which the text ends */
    bool was_good, had_failed;
};

static struct reading begin_read(struct cg_stream *stream) {
    struct cg_ios *ios = cg_ios_of(stream);
    struct reading r = {stream, ios, cg_streambuf_text(ios->buffer), -1, !ios->state, ios->state & ~CG_IOS_EOF};
    if (r.text.offset >= 0) {
        r.end = r.text.offset + r.text.length;
    } else if (cg_is_stringbuf(ios->buffer) && ios->buffer->get_next > ios->buffer->get_start - r.text.length) {
        int64_t last = cg_input_origin(r.text.bytes + r.text.length - 1);
        r.end = last < 0 ? -1 : last + 1;
    }
    return r;
}

static bool succeeded(const struct reading *r) { return !(r->ios->state & ~CG_IOS_EOF); }

static struct cg_stream *end_read(const struct reading *r, size_t needed, struct cg_term succeeds) {
    cg_buffer_consumed(needed);
    if (r->had_failed)
        return r->stream;
    cg_input_asked(r->text.offset, needed);
    struct cg_term state = cg_fixed(32, r->ios->state);
    struct cg_term otherwise = cg_fixed(32, succeeds.value ? CG_IOS_EOF | CG_IOS_FAIL : 0);
    if (succeeds.value == succeeded(r))
        state = succeeds.value ? cg_choose(succeeds, state, otherwise) : cg_choose(succeeds, otherwise, state);
    cg_store(&r->ios->state, state);
    return r->stream;
}

/* Whether the text goes as far as a place. */
static struct cg_term reaches(const struct reading *r, size_t at) {
    return r->text.offset < 0 ? cg_fixed(1, at < r->text.length) : cg_input_has(r->text.offset + at);
}

/* What is missing can be inserted before the white space that was skipped for it. The later reads of a
   chain such as in >> a >> b fail too, and add to that text, so that one step satisfies them all. */
static struct cg_stream *end_missing(const struct reading *r, size_t at, char sample) {
    static __thread struct {
        cg_label state;
        int64_t origin;
        size_t length;
        char text[64];
    } missing __attribute__((tls_model("initial-exec")));
    if (!r->had_failed) {
        missing.origin = r->text.length ? cg_text_origin(&r->text, 0, 0) : r->end;
        missing.length = 0;
    } else if (!missing.state || missing.state != cg_shadow_load(&r->ios->state, sizeof r->ios->state) ||
               missing.length + 2 > sizeof missing.text) {
        return r->stream;
    }
    if (missing.origin || missing.length)
        missing.text[missing.length++] = ' ';
    missing.text[missing.length++] = sample;
    struct reading first = *r;
    first.had_failed = false;
    end_read(&first, at + 1, cg_insertion(missing.origin, missing.text, missing.length));
    missing.state = cg_shadow_load(&r->ios->state, sizeof r->ios->state);
    return r->stream;
}

#define READ_MODEL(name, parameters, arguments, ending)  \
    CG_CXX_MODEL(struct cg_stream *, name, parameters) { \
        CG_UNLESS_LABELLING(CG_REAL(name) arguments);    \
        struct reading r = begin_read(stream);           \
        CG_REAL(name) arguments;                         \
        return ending;                                   \
    }

/* Characters and blocks. */

static struct cg_stream *end_char(const struct reading *r, char *to, bool skips) {
    size_t at = skips && r->ios->flags & CG_IOS_SKIP_SPACE ? cg_text_skip_space(&r->text, 0) : 0;
    if (succeeded(r))
        cg_text_label_copy(to, &r->text, at, 1);
    else if (skips)
        return end_missing(r, at, 'A');
    return end_read(r, at + 1, reaches(r, at));
}

READ_MODEL(_ZNSi3getERc, (struct cg_stream *stream, char *to), (stream, to), end_char(&r, to, false))
READ_MODEL(_ZStrsIcSt11char_traitsIcEERSt13basic_istreamIT_T0_ES6_RS3_, (struct cg_stream *stream, char *to),
           (stream, to), end_char(&r, to, true))

#define CHARACTER_MODEL(name)                             \
    CG_CXX_MODEL(int, name, (struct cg_stream *stream)) { \
        CG_UNLESS_LABELLING(CG_REAL(name)(stream));       \
        struct reading r = begin_read(stream);            \
        int c = CG_REAL(name)(stream);                    \
        end_read(&r, 1, reaches(&r, 0));                  \
        return cg_result(c, cg_text_char(&r.text, 0));    \
    }

CHARACTER_MODEL(_ZNSi3getEv)
CHARACTER_MODEL(_ZNSi4peekEv)

CG_CXX_MODEL(struct cg_stream *, _ZNSi4readEPcl, (struct cg_stream *stream, char *to, long size)) {
    CG_UNLESS_LABELLING(CG_REAL(_ZNSi4readEPcl)(stream, to, size));
    struct cg_term buffer = CG_ARG(1, to), asked = CG_ARG(2, size);
    cg_pin_size(to, size, asked.label);
    cg_pin_pointer(CG_USE_STORE, buffer, size);
    struct reading r = begin_read(stream);
    CG_REAL(_ZNSi4readEPcl)(stream, to, size);
    if (r.had_failed || size < 0)
        return stream;
    struct cg_term got = cg_text_deliver(to, &r.text, stream->count, asked);
    cg_store(&stream->count, got);
    return end_read(&r, size, cg_combine(CG_EQ, got, asked));
}

CG_CXX_MODEL(long, _ZNSi8readsomeEPcl, (struct cg_stream *stream, char *to, long size)) {
    CG_UNLESS_LABELLING(CG_REAL(_ZNSi8readsomeEPcl)(stream, to, size));
    struct cg_term asked = CG_ARG(2, size);
    struct reading r = begin_read(stream);
    long got = CG_REAL(_ZNSi8readsomeEPcl)(stream, to, size);
    return cg_result(got, cg_text_deliver(to, &r.text, got, asked));
}

/* Lines and words. */

static struct cg_term has_line(const struct reading *r, char delimiter) {
    if (r->text.offset >= 0)
        return cg_input_has_line(r->text.offset, delimiter);
    return r->text.length ? cg_fixed(1, 1) : cg_insertion(r->end, (char[]){delimiter, 'A'}, 2);
}

static void label_length(struct cg_string *string, const struct cg_text *text, size_t at) {
    cg_store(&string->length, cg_piece_length(cg_text_origin(text, at, string->length), string->length));
}

static struct cg_stream *end_string_line(const struct reading *r, struct cg_string *string, char delimiter) {
    struct cg_line line = cg_text_line(&r->text, delimiter, SIZE_MAX);
    if (r->was_good) {
        cg_shadow_clear(string, sizeof *string);
        cg_label_line(string->data, &r->text, line, string->length, 0);
        label_length(string, &r->text, 0);
    }
    return end_read(r, line.needed, has_line(r, delimiter));
}

static struct cg_stream *end_array_line(const struct reading *r, char *to, long capacity, char delimiter) {
    struct cg_line line = cg_text_line(&r->text, delimiter, capacity);
    if (succeeded(r) && line.length < (size_t)capacity)
        cg_label_line(to, &r->text, line, line.length, capacity);
    return end_read(r, line.needed, has_line(r, delimiter));
}

READ_MODEL(_ZSt7getlineIcSt11char_traitsIcESaIcEERSt13basic_istreamIT_T0_ES7_RNSt7__cxx1112basic_stringIS4_S5_T1_EES4_,
           (struct cg_stream *stream, struct cg_string *to, char delimiter), (stream, to, delimiter),
           end_string_line(&r, to, delimiter))
READ_MODEL(_ZSt7getlineIcSt11char_traitsIcESaIcEERSt13basic_istreamIT_T0_ES7_RNSt7__cxx1112basic_stringIS4_S5_T1_EE,
           (struct cg_stream *stream, struct cg_string *to), (stream, to), end_string_line(&r, to, '\n'))
READ_MODEL(_ZNSi7getlineEPclc, (struct cg_stream *stream, char *to, long capacity, char delimiter),
           (stream, to, capacity, delimiter), end_array_line(&r, to, capacity, delimiter))
READ_MODEL(_ZNSi7getlineEPcl, (struct cg_stream *stream, char *to, long capacity), (stream, to, capacity),
           end_array_line(&r, to, capacity, '\n'))

static struct cg_stream *end_word(const struct reading *r, char *to, size_t length, struct cg_string *string) {
    size_t at = cg_text_skip_space(&r->text, 0);
    if (!succeeded(r))
        return end_missing(r, at, 'A');
    if (string)
        cg_shadow_clear(string, sizeof *string);
    cg_text_label_copy(to, &r->text, at, length);
    cg_shadow_clear(to + length, 1);
    cg_note_piece(cg_text_origin(&r->text, at, length), length, SIZE_MAX);
    if (string)
        label_length(string, &r->text, at);
    return end_read(r, at + length + 1, reaches(r, at));
}

READ_MODEL(_ZStrsIcSt11char_traitsIcESaIcEERSt13basic_istreamIT_T0_ES7_RNSt7__cxx1112basic_stringIS4_S5_T1_EE,
           (struct cg_stream *stream, struct cg_string *to), (stream, to), end_word(&r, to->data, to->length, to))

CG_CXX_MODEL(void, _ZSt17__istream_extractRSiPcl, (struct cg_stream *stream, char *to, long capacity)) {
    CG_UNLESS_LABELLING(CG_REAL(_ZSt17__istream_extractRSiPcl)(stream, to, capacity));
    struct reading r = begin_read(stream);
    CG_REAL(_ZSt17__istream_extractRSiPcl)(stream, to, capacity);
    end_word(&r, to, succeeded(&r) ? cg_string_length(to) : 0, NULL);
}

/* Numbers. */

static struct cg_stream *end_number(const struct reading *r, void *to, size_t size, enum cg_field_form form) {
    uint32_t flags = form == CG_FIELD_FLOAT ? CG_IOS_DEC : r->ios->flags;
    unsigned radix = flags & CG_IOS_HEX ? 16 : flags & CG_IOS_OCT ? 8 : flags & CG_IOS_DEC ? 10 : 0;
    struct cg_number number = {form, radix, 8 * size, SIZE_MAX};
    size_t at = cg_text_skip_space(&r->text, 0), length = cg_number_length(&r->text, at, number);
    if (!length || r->had_failed)
        return end_missing(r, at, '1');
    if (r->was_good)
        cg_store(to, cg_number_parsed(&r->text, at, length, number, cg_read_value(to, size)));
    return end_read(r, at + length + 1, reaches(r, at));
}

#define NUMBER_MODEL(name, type, form) \
    READ_MODEL(name, (struct cg_stream *stream, type *to), (stream, to), end_number(&r, to, sizeof *to, form))

NUMBER_MODEL(_ZNSirsERs, short, CG_FIELD_SIGNED)
NUMBER_MODEL(_ZNSirsERt, short, CG_FIELD_UNSIGNED)
NUMBER_MODEL(_ZNSirsERi, int, CG_FIELD_SIGNED)
NUMBER_MODEL(_ZNSirsERj, int, CG_FIELD_UNSIGNED)
NUMBER_MODEL(_ZNSirsERl, long, CG_FIELD_SIGNED)
NUMBER_MODEL(_ZNSirsERm, long, CG_FIELD_UNSIGNED)
NUMBER_MODEL(_ZNSirsERx, long long, CG_FIELD_SIGNED)
NUMBER_MODEL(_ZNSirsERy, long long, CG_FIELD_UNSIGNED)
NUMBER_MODEL(_ZNSirsERf, float, CG_FIELD_FLOAT)
NUMBER_MODEL(_ZNSirsERd, double, CG_FIELD_FLOAT)

/* Positions. */

struct position {
    long offset, conversion_state;
};

static void begin_seek(struct cg_stream *stream, struct cg_term distance, int whence) {
    int64_t offset = cg_trace.labelling ? cg_streambuf_text(cg_ios_of(stream)->buffer).offset : -1;
    if (offset >= 0)
        cg_input_seek(offset, distance, whence);
    cg_buffer_moved();
}

CG_CXX_MODEL(struct cg_stream *, _ZNSi5seekgElSt12_Ios_Seekdir, (struct cg_stream *stream, long distance, int whence)) {
    begin_seek(stream, CG_ARG(1, distance), whence);
    return CG_REAL(_ZNSi5seekgElSt12_Ios_Seekdir)(stream, distance, whence);
}

CG_CXX_MODEL(struct cg_stream *, _ZNSi5seekgESt4fposI11__mbstate_tE, (struct cg_stream *stream, struct position to)) {
    begin_seek(stream, CG_ARG(1, to.offset), SEEK_SET);
    return CG_REAL(_ZNSi5seekgESt4fposI11__mbstate_tE)(stream, to);
}

CG_CXX_MODEL(struct position, _ZNSi5tellgEv, (struct cg_stream *stream)) {
    struct position position = CG_REAL(_ZNSi5tellgEv)(stream);
    if (!cg_trace.labelling || position.offset < 0)
        return position;
    int64_t place = cg_streambuf_text(cg_ios_of(stream)->buffer).offset;
    if (place < 0)
        return position;
    place = cg_input_place(place, position.offset);
    /* A stream that stands at the end before anything was read was opened with ios::ate. */
    bool opened_at_end = !cg_input_left(place) && !cg_input_was_read(place);
    struct cg_term offset = opened_at_end ? cg_input_size(place) : cg_input_position(place);
    cg_input_asked(place, 0);
    struct cg_image image = cg_image_begin(sizeof position);
    if (image.cells && offset.value == (uint64_t)position.offset)
        cg_split(image.cells, (struct cg_scalar){offset.value, offset.label, 64});
    cg_set_result_label(cg_image_end(image));
    return position;
}

/* The state. Without optimisation these are calls into the library too. */

#define STATE_MODEL(name, test, bits)                                                                 \
    CG_CXX_MODEL(bool, name, (const struct cg_ios *ios)) {                                            \
        CG_UNLESS_LABELLING(CG_REAL(name)(ios));                                                      \
        struct cg_term set = cg_combine_fixed(CG_AND, cg_load(&ios->state, sizeof ios->state), bits); \
        return cg_result(CG_REAL(name)(ios), cg_combine_fixed(test, set, 0));                         \
    }

STATE_MODEL(_ZNKSt9basic_iosIcSt11char_traitsIcEEcvbEv, CG_EQ, CG_IOS_BAD | CG_IOS_FAIL)
STATE_MODEL(_ZNKSt9basic_iosIcSt11char_traitsIcEEntEv, CG_NE, CG_IOS_BAD | CG_IOS_FAIL)
STATE_MODEL(_ZNKSt9basic_iosIcSt11char_traitsIcEE4failEv, CG_NE, CG_IOS_BAD | CG_IOS_FAIL)
STATE_MODEL(_ZNKSt9basic_iosIcSt11char_traitsIcEE3eofEv, CG_NE, CG_IOS_EOF)
STATE_MODEL(_ZNKSt9basic_iosIcSt11char_traitsIcEE4goodEv, CG_EQ, CG_IOS_BAD | CG_IOS_EOF | CG_IOS_FAIL)

CG_CXX_MODEL(long, _ZNKSi6gcountEv, (const struct cg_stream *stream)) {
    CG_UNLESS_LABELLING(stream->count);
    return cg_result(stream->count, cg_load(&stream->count, sizeof stream->count));
}
