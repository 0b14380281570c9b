/* Models of copying and splitting strings. */
#include "model.h"

#include <string.h>

#include "field.h"
#include "input.h"
#include "summary.h"

char *__strcpy_chk(char *, const char *, size_t);
char *__stpcpy_chk(char *, const char *, size_t);
char *__strcat_chk(char *, const char *, size_t);
char *__strncpy_chk(char *, const char *, size_t, size_t);
char *__stpncpy_chk(char *, const char *, size_t, size_t);
char *__strncat_chk(char *, const char *, size_t, size_t);

/* Copying. */

struct copy {
    struct cg_term to, from, limit;
    size_t start; /* where in to the copy goes */
};

/* A string that may lack its terminator is measured within its object, so that the fault stays the real function's. */
static size_t length_within_object(const char *string) {
    struct cg_object object;
    if (!cg_object_find((uintptr_t)string, &object))
        return string ? cg_string_length(string) : 0;
    return cg_index_of(string, 0, object.base + object.size - (uintptr_t)string);
}

static struct copy begin_copy(char *to, const char *from, struct cg_term limit, bool appends) {
    return (struct copy){CG_ARG(0, to), CG_ARG(1, from), limit, appends ? length_within_object(to) : 0};
}

/* Copies the labels of the string and of its terminator, and returns the string's length. */
static size_t copy_labels(char *to, const char *from, size_t limit) {
    size_t length = cg_index_of(to, 0, limit);
    cg_shadow_copy(to, from, length + (length < limit));
    return length;
}

static char *end_copy(const struct copy *copy, char *result) {
    char *to = (char *)cg_address(copy->to) + copy->start;
    size_t length = copy_labels(to, cg_address(copy->from), copy->limit.value);
    cg_pin_pointer(CG_USE_STORE, copy->to, copy->start + length + 1);
    cg_pin_pointer(CG_USE_LOAD, copy->from, length);
    if (copy->limit.value == SIZE_MAX)
        cg_pin_size(to, length + 1, cg_plus(cg_length_as_piece(to, length), 1).label);
    else if (length == copy->limit.value)
        cg_shadow_clear(to + length, 1);
    return cg_pointer_result(result, copy->to);
}

/* strncpy pads with zeros, and writes no terminator of its own. */
static char *end_padded_copy(const struct copy *copy, char *result) {
    char *to = cg_address(copy->to);
    size_t size = copy->limit.value, length = copy_labels(to, cg_address(copy->from), size);
    if (length < size)
        cg_shadow_clear(to + length + 1, size - length - 1);
    cg_pin_size(to, size, copy->limit.label);
    cg_pin_pointer(CG_USE_STORE, copy->to, size);
    cg_pin_pointer(CG_USE_LOAD, copy->from, length);
    return cg_pointer_result(result, copy->to);
}

#define COPY_MODEL(name, parameters, arguments, limit, appends, end) \
    CG_MODEL(char *, name, parameters) {                             \
        CG_UNLESS_LABELLING(name arguments);                         \
        struct copy copy = begin_copy(to, from, limit, appends);     \
        return end(&copy, name arguments);                           \
    }

#define COPY_MODELS(name, appends)                                                                        \
    COPY_MODEL(name, (char *to, const char *from), (to, from), cg_fixed(64, SIZE_MAX), appends, end_copy) \
    COPY_MODEL(__##name##_chk, (char *to, const char *from, size_t room), (to, from, room),               \
               cg_fixed(64, SIZE_MAX), appends, end_copy)

#define BOUNDED_COPY_MODELS(name, appends, end)                                                                  \
    COPY_MODEL(name, (char *to, const char *from, size_t size), (to, from, size), CG_ARG(2, size), appends, end) \
    COPY_MODEL(__##name##_chk, (char *to, const char *from, size_t size, size_t room), (to, from, size, room),   \
               CG_ARG(2, size), appends, end)

COPY_MODELS(strcpy, false)
COPY_MODELS(stpcpy, false)
COPY_MODELS(strcat, true)
BOUNDED_COPY_MODELS(strncpy, false, end_padded_copy)
BOUNDED_COPY_MODELS(stpncpy, false, end_padded_copy)
BOUNDED_COPY_MODELS(strncat, true, end_copy)

static char *end_duplicate(struct cg_term from, size_t limit, char *copy) {
    if (copy) {
        size_t length = cg_string_length(copy);
        cg_allocated(copy, length + 1);
        copy_labels(copy, cg_address(from), limit);
        cg_pin_pointer(CG_USE_LOAD, from, length);
    }
    return copy;
}

CG_MODEL(char *, strdup, (const char *string)) {
    CG_UNLESS_LABELLING(strdup(string));
    struct cg_term from = CG_ARG(0, string);
    return end_duplicate(from, SIZE_MAX, strdup(string));
}

CG_MODEL(char *, strndup, (const char *string, size_t limit)) {
    CG_UNLESS_LABELLING(strndup(string, limit));
    struct cg_term from = CG_ARG(0, string);
    cg_pin_size(NULL, limit, CG_ARG(1, limit).label);
    return end_duplicate(from, limit, strndup(string, limit));
}

/* Splitting. Each token is a piece that can grow or shrink, and one that is missing can be inserted. */

static __thread struct {
    const char *token;
    int64_t end; /* in the input */
    char delimiter;
} previous __attribute__((tls_model("initial-exec")));

static char *end_token(bool continues, const char *delimiters, char *token) {
    if (!token) {
        char another[] = {previous.delimiter, 'A'};
        if (!continues || !previous.token || previous.end < 0 || !previous.delimiter)
            return token;
        struct cg_term inserted = cg_insertion(previous.end, another, sizeof another);
        return cg_pointer_result(token, cg_choose(inserted, cg_fixed(64, (uintptr_t)previous.token), cg_fixed(64, 0)));
    }
    size_t length = cg_string_length(token);
    int64_t last = length ? cg_input_origin(token + length - 1) : -1;
    /* The terminator may have replaced a labelled delimiter. */
    if (last < 0 || !cg_input_left(last + 1) || *cg_input_bytes(last + 1))
        cg_shadow_clear(token + length, 1);
    length -= length && token[length - 1] == '\n';
    struct cg_text text = cg_text_of_memory(token, length);
    int64_t origin = cg_text_origin(&text, 0, length);
    cg_note_piece(origin, length, SIZE_MAX);
    previous.token = token;
    previous.end = origin < 0 ? -1 : (int64_t)(origin + length);
    for (previous.delimiter = 0; *delimiters && !previous.delimiter; delimiters++)
        previous.delimiter = cg_is_one_of(*delimiters, "\r\n") ? 0 : *delimiters;
    return token;
}

CG_MODEL(char *, strtok, (char *string, const char *delimiters)) {
    CG_UNLESS_LABELLING(strtok(string, delimiters));
    return end_token(!string, delimiters, strtok(string, delimiters));
}

CG_MODEL(char *, strtok_r, (char *string, const char *delimiters, char **rest)) {
    CG_UNLESS_LABELLING(strtok_r(string, delimiters, rest));
    char *token = strtok_r(string, delimiters, rest);
    cg_shadow_clear(rest, sizeof *rest);
    return end_token(!string, delimiters, token);
}

CG_MODEL(char *, strsep, (char **rest, const char *delimiters)) {
    CG_UNLESS_LABELLING(strsep(rest, delimiters));
    char *token = end_token(true, delimiters, strsep(rest, delimiters));
    /* A caller may test what is left instead of asking for another token. */
    if (token && !*rest && previous.end >= 0 && previous.delimiter) {
        struct cg_term inserted = cg_insertion(previous.end, (char[]){previous.delimiter, 'A'}, 2);
        cg_store(rest, cg_choose(inserted, cg_fixed(64, (uintptr_t)token), cg_fixed(64, 0)));
    } else {
        cg_shadow_clear(rest, sizeof *rest);
    }
    return token;
}
