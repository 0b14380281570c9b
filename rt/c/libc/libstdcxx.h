/* What the models know of libstdc++: its layouts are part of its ABI. The members of std::string need
   no models, since the compiler driver has them instantiated in the program's own modules. */
#ifndef COLORGO_LIBSTDCXX_H
#define COLORGO_LIBSTDCXX_H

#include "model.h"

#include "field.h"

#pragma GCC visibility push(hidden)

struct cg_string {
    char *data;
    size_t length, capacity[2];
};

struct cg_streambuf {
    const void *const *vtable;
    char *get_start, *get_next, *get_end;
    char *put_start, *put_next, *put_end;
    void *locale;
};

struct cg_ios {
    void *vtable;
    long precision, width;
    uint32_t flags, exceptions, state;
    char unused[196];
    struct cg_streambuf *buffer;
};

struct cg_stream {
    const ptrdiff_t *vtable;
    long count; /* in an istream: what gcount returns */
};

enum { CG_IOS_BAD = 1, CG_IOS_EOF = 2, CG_IOS_FAIL = 4 };
enum { CG_IOS_HEX = 1 << 3, CG_IOS_DEC = 1 << 1, CG_IOS_OCT = 1 << 6, CG_IOS_SKIP_SPACE = 1 << 12 };

static inline struct cg_ios *cg_ios_of(const struct cg_stream *stream) {
    return (struct cg_ios *)((char *)stream + stream->vtable[-3]);
}

/* What a stream buffer is about to give: the rest of the input, the rest of a string, or nothing known. */
struct cg_text cg_streambuf_text(const struct cg_streambuf *buffer);
bool cg_is_stringbuf(const struct cg_streambuf *buffer);

/* Finds a function when the executable was linked without the C++ library that a plug-in brought. */
void *cg_find_cxx_function(const char *name);

#pragma GCC visibility pop

/* Like CG_MODEL, for a mangled name that C programs must link without. */
#define CG_CXX_MODEL(type, name, parameters)                                 \
    extern type real_##name parameters __asm__(#name) __attribute__((weak)); \
    CG_MODEL(type, name, parameters)

#define CG_REAL(name) (real_##name ? real_##name : (__typeof__(&real_##name))cg_find_cxx_function(#name))

#endif
