/* Models of stream buffers, and of moving text into and out of string streams. */
#include "libstdcxx.h"

#include "input.h"

static bool has_type(const struct cg_streambuf *buffer, const char *mangled) {
    const char *const *type_info = buffer->vtable[-1];
    if (!type_info)
        return false;
    const char *name = type_info[1];
    while (*name && *name == *mangled)
        name++, mangled++;
    return *name == *mangled;
}

bool cg_is_stringbuf(const struct cg_streambuf *buffer) {
    return buffer && has_type(buffer, "NSt7__cxx1115basic_stringbufIcSt11char_traitsIcESaIcEEE");
}

static int64_t file_offset(const struct cg_streambuf *buffer) {
    const struct filebuf {
        struct cg_streambuf base;
        char lock[40];
        FILE *file;
    } *filebuf = (const void *)buffer;
    if (has_type(buffer, "St13basic_filebufIcSt11char_traitsIcEE") ||
        has_type(buffer, "N9__gnu_cxx13stdio_filebufIcSt11char_traitsIcEEE"))
        return filebuf->file ? cg_buffer_offset(filebuf->file->_fileno, buffer->get_next, buffer->get_end) : -1;
    if (has_type(buffer, "N9__gnu_cxx18stdio_sync_filebufIcSt11char_traitsIcEEE"))
        return cg_stream_offset(*(FILE *const *)(buffer + 1));
    return -1;
}

struct cg_text cg_streambuf_text(const struct cg_streambuf *buffer) {
    int64_t offset = buffer ? file_offset(buffer) : -1;
    if (offset >= 0)
        return cg_text_of_input(offset);
    if (!buffer || !buffer->get_next || !cg_is_stringbuf(buffer))
        return cg_text_of_memory("", 0);
    const char *end = buffer->put_next > buffer->get_end ? buffer->put_next : buffer->get_end;
    return cg_text_of_memory(buffer->get_next, end - buffer->get_next);
}

#define CHARACTER_MODEL(name, skipped)                                         \
    CG_CXX_MODEL(int, name, (struct cg_streambuf *buffer)) {                   \
        CG_UNLESS_LABELLING(CG_REAL(name)(buffer));                            \
        struct cg_text text = cg_streambuf_text(buffer);                       \
        cg_buffer_consumed(skipped + 1);                                       \
        return cg_result(CG_REAL(name)(buffer), cg_text_char(&text, skipped)); \
    }

CHARACTER_MODEL(_ZNSt15basic_streambufIcSt11char_traitsIcEE5sgetcEv, 0)
CHARACTER_MODEL(_ZNSt15basic_streambufIcSt11char_traitsIcEE6sbumpcEv, 0)
CHARACTER_MODEL(_ZNSt15basic_streambufIcSt11char_traitsIcEE6snextcEv, 1)

#define BLOCK_MODEL(name)                                                          \
    CG_CXX_MODEL(long, name, (struct cg_streambuf *buffer, char *to, long size)) { \
        CG_UNLESS_LABELLING(CG_REAL(name)(buffer, to, size));                      \
        struct cg_term asked = CG_ARG(2, size);                                    \
        struct cg_text text = cg_streambuf_text(buffer);                           \
        long got = CG_REAL(name)(buffer, to, size);                                \
        return cg_result(got, cg_text_deliver(to, &text, got, asked));             \
    }

BLOCK_MODEL(_ZNSt15basic_streambufIcSt11char_traitsIcEE5sgetnEPcl)

/* String streams. */

static void label_contents(struct cg_stream *stream, const struct cg_string *string) {
    if (cg_trace.labelling)
        cg_shadow_copy(cg_ios_of(stream)->buffer->get_start, string->data, string->length);
}

#define CONSTRUCTOR_MODEL(name)                                                                      \
    CG_CXX_MODEL(void, name, (struct cg_stream *stream, const struct cg_string *string, int mode)) { \
        CG_REAL(name)(stream, string, mode);                                                         \
        label_contents(stream, string);                                                              \
    }

#define SETTER_MODEL(name)                                                                 \
    CG_CXX_MODEL(void, name, (struct cg_stream *stream, const struct cg_string *string)) { \
        CG_REAL(name)(stream, string);                                                     \
        label_contents(stream, string);                                                    \
    }

static struct cg_string *label_string(struct cg_string *string, const struct cg_streambuf *buffer) {
    if (cg_trace.labelling) {
        cg_shadow_clear(string, sizeof *string);
        cg_shadow_copy(string->data, buffer->put_next ? buffer->put_start : buffer->get_start, string->length);
    }
    return string;
}

/* The string is returned through a hidden first argument. */
#define GETTER_MODEL(name)                                                                               \
    CG_CXX_MODEL(struct cg_string *, name, (struct cg_string *string, const struct cg_stream *stream)) { \
        CG_REAL(name)(string, stream);                                                                   \
        return label_string(string, cg_ios_of(stream)->buffer);                                          \
    }

CONSTRUCTOR_MODEL(_ZNSt7__cxx1119basic_istringstreamIcSt11char_traitsIcESaIcEEC1ERKNS_12basic_stringIcS2_S3_EESt13_Ios_Openmode)
CONSTRUCTOR_MODEL(_ZNSt7__cxx1118basic_stringstreamIcSt11char_traitsIcESaIcEEC1ERKNS_12basic_stringIcS2_S3_EESt13_Ios_Openmode)
SETTER_MODEL(_ZNSt7__cxx1119basic_istringstreamIcSt11char_traitsIcESaIcEE3strERKNS_12basic_stringIcS2_S3_EE)
SETTER_MODEL(_ZNSt7__cxx1118basic_stringstreamIcSt11char_traitsIcESaIcEE3strERKNS_12basic_stringIcS2_S3_EE)
GETTER_MODEL(_ZNKSt7__cxx1119basic_istringstreamIcSt11char_traitsIcESaIcEE3strEv)
GETTER_MODEL(_ZNKSt7__cxx1119basic_ostringstreamIcSt11char_traitsIcESaIcEE3strEv)
GETTER_MODEL(_ZNKSt7__cxx1118basic_stringstreamIcSt11char_traitsIcESaIcEE3strEv)

/* Labels the text that was appended to a string stream, which may have moved what it held before. */
static void label_appended(const struct cg_streambuf *before, const struct cg_streambuf *now, struct cg_text text) {
    size_t kept = before->put_next - before->put_start;
    if (now->put_start != before->put_start)
        cg_shadow_copy(now->put_start, before->put_start, kept);
    cg_input_asked(text.offset, text.length + 1);
    if ((size_t)(now->put_next - now->put_start) >= kept + text.length)
        cg_text_label_copy(now->put_next - text.length, &text, 0, text.length);
}

#define APPEND_MODEL(name, parameters, arguments, source)        \
    CG_CXX_MODEL(struct cg_stream *, name, parameters) {         \
        struct cg_streambuf *buffer = cg_ios_of(stream)->buffer; \
        if (!cg_trace.labelling || !cg_is_stringbuf(buffer))     \
            return CG_REAL(name) arguments;                      \
        struct cg_streambuf before = *buffer;                    \
        struct cg_text text = source;                            \
        CG_REAL(name) arguments;                                 \
        label_appended(&before, buffer, text);                   \
        return stream;                                           \
    }

APPEND_MODEL(_ZNSolsEPSt15basic_streambufIcSt11char_traitsIcEE, (struct cg_stream *stream, struct cg_streambuf *from),
             (stream, from), cg_streambuf_text(from))
APPEND_MODEL(_ZNSo5writeEPKcl, (struct cg_stream *stream, const char *from, long size), (stream, from, size),
             cg_text_of_memory(from, size))
APPEND_MODEL(_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc, (struct cg_stream *stream, const char *from),
             (stream, from), cg_text_of_memory(from, from ? cg_string_length(from) : 0))
APPEND_MODEL(_ZStlsIcSt11char_traitsIcESaIcEERSt13basic_ostreamIT_T0_ES7_RKNSt7__cxx1112basic_stringIS4_S5_T1_EE,
             (struct cg_stream *stream, const struct cg_string *from), (stream, from),
             cg_text_of_memory(from->data, from->length))
