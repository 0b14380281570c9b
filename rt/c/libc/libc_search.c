/* Models of measuring, searching and comparing strings and bytes. */
#include "model.h"

#include <string.h>
#include <strings.h>

#include "summary.h"

static struct cg_term measure(struct cg_term string, size_t limit, size_t length) {
    struct cg_term piece = length < limit ? cg_length_as_piece(cg_address(string), length) : cg_fixed(64, length);
    if (piece.label) {
        cg_pin_pointer(CG_USE_LOAD, string, length + 1);
        return limit == SIZE_MAX ? piece : cg_combine_fixed(CG_UMIN, piece, limit);
    }
    static const struct cg_byte_set nothing;
    return cg_find_first(&(struct cg_search){.text = string, .limit = limit, .terminated = true, .set = &nothing});
}

CG_MODEL(size_t, strlen, (const char *string)) {
    CG_UNLESS_LABELLING(strlen(string));
    struct cg_term text = CG_ARG(0, string);
    size_t length = strlen(string);
    return cg_result(length, measure(text, SIZE_MAX, length));
}

CG_MODEL(size_t, strnlen, (const char *string, size_t limit)) {
    CG_UNLESS_LABELLING(strnlen(string, limit));
    struct cg_term text = CG_ARG(0, string);
    size_t length = strnlen(string, limit);
    return cg_result(length, measure(text, limit, length));
}

/* Searching for one byte. */

static struct cg_search search_for(const void *text, int byte, size_t limit, bool terminated) {
    return (struct cg_search){.text = CG_ARG(0, text), .limit = limit, .terminated = terminated,
                              .needle = cg_resize(CG_ARG(1, byte), 8), .gives_pointer = true};
}

CG_MODEL(char *, strchr, (const char *string, int byte)) {
    CG_UNLESS_LABELLING(strchr(string, byte));
    struct cg_search search = search_for(string, byte, SIZE_MAX, true);
    char *found = strchr(string, byte);
    return cg_pointer_result(found, cg_find_first(&search));
}

CG_MODEL(char *, strchrnul, (const char *string, int byte)) {
    CG_UNLESS_LABELLING(strchrnul(string, byte));
    struct cg_search search = search_for(string, byte, SIZE_MAX, true);
    search.gives_pointer = false;
    char *found = strchrnul(string, byte);
    return cg_pointer_result(found, cg_combine(CG_ADD, search.text, cg_find_first(&search)));
}

CG_MODEL(void *, memchr, (const void *bytes, int byte, size_t size)) {
    CG_UNLESS_LABELLING(memchr(bytes, byte, size));
    struct cg_search search = search_for(bytes, byte, size, false);
    cg_pin_size(bytes, size, CG_ARG(2, size).label);
    void *found = memchr(bytes, byte, size);
    return cg_pointer_result(found, cg_find_first(&search));
}

CG_MODEL(void *, rawmemchr, (const void *bytes, int byte)) {
    CG_UNLESS_LABELLING(rawmemchr(bytes, byte));
    struct cg_search search = search_for(bytes, byte, SIZE_MAX, false);
    void *found = rawmemchr(bytes, byte);
    return cg_pointer_result(found, cg_find_first(&search));
}

CG_MODEL(char *, strrchr, (const char *string, int byte)) {
    CG_UNLESS_LABELLING(strrchr(string, byte));
    struct cg_search search = search_for(string, byte, 0, true);
    char *found = strrchr(string, byte);
    search.limit = cg_string_length(string) + 1;
    return cg_pointer_result(found, cg_find_last(&search));
}

CG_MODEL(void *, memrchr, (const void *bytes, int byte, size_t size)) {
    CG_UNLESS_LABELLING(memrchr(bytes, byte, size));
    struct cg_search search = search_for(bytes, byte, size, false);
    void *found = memrchr(bytes, byte, size);
    return cg_pointer_result(found, cg_find_last(&search));
}

/* Searching for any of a set. */

static struct cg_term find_member(struct cg_term text, struct cg_byte_set set, bool gives_pointer) {
    return cg_find_first(&(struct cg_search){
        .text = text, .limit = SIZE_MAX, .terminated = true, .set = &set, .gives_pointer = gives_pointer});
}

CG_MODEL(size_t, strcspn, (const char *string, const char *stops)) {
    CG_UNLESS_LABELLING(strcspn(string, stops));
    struct cg_term text = CG_ARG(0, string);
    size_t length = strcspn(string, stops);
    /* The usual way to find where a line ends. */
    if (cg_is_one_of('\n', stops) && cg_string_length(stops) <= 1 + (size_t)cg_is_one_of('\r', stops)) {
        struct cg_term piece = cg_length_as_piece(string, length);
        if (piece.label)
            return cg_result(length, piece);
    }
    return cg_result(length, find_member(text, cg_set_of(stops), false));
}

CG_MODEL(size_t, strspn, (const char *string, const char *allowed)) {
    CG_UNLESS_LABELLING(strspn(string, allowed));
    struct cg_term text = CG_ARG(0, string);
    size_t length = strspn(string, allowed);
    struct cg_byte_set stops = cg_set_of(allowed);
    cg_set_invert(&stops);
    return cg_result(length, find_member(text, stops, false));
}

CG_MODEL(char *, strpbrk, (const char *string, const char *stops)) {
    CG_UNLESS_LABELLING(strpbrk(string, stops));
    struct cg_term text = CG_ARG(0, string);
    char *found = strpbrk(string, stops);
    return cg_pointer_result(found, find_member(text, cg_set_of(stops), true));
}

/* Searching for text. */

static void *end_strstr(struct cg_term text, const char *wanted, unsigned how, const char *found) {
    /* A match near the start of a long string must not cost its whole length. */
    enum { BEYOND_MATCH = 64 };
    const char *string = cg_address(text);
    size_t size = cg_string_length(wanted), limit = SIZE_MAX;
    if (found)
        limit = found - string + cg_least(size + BEYOND_MATCH, cg_object_reach(found));
    return cg_pointer_result(found, cg_find_text(text, cg_index_of(string, 0, limit), wanted, size, how, found));
}

CG_MODEL(char *, strstr, (const char *string, const char *wanted)) {
    CG_UNLESS_LABELLING(strstr(string, wanted));
    struct cg_term text = CG_ARG(0, string);
    return end_strstr(text, wanted, CG_TERMINATED, strstr(string, wanted));
}

CG_MODEL(char *, strcasestr, (const char *string, const char *wanted)) {
    CG_UNLESS_LABELLING(strcasestr(string, wanted));
    struct cg_term text = CG_ARG(0, string);
    return end_strstr(text, wanted, CG_TERMINATED | CG_ANY_CASE, strcasestr(string, wanted));
}

CG_MODEL(void *, memmem, (const void *bytes, size_t length, const void *wanted, size_t size)) {
    CG_UNLESS_LABELLING(memmem(bytes, length, wanted, size));
    struct cg_term text = CG_ARG(0, bytes);
    void *found = memmem(bytes, length, wanted, size);
    return cg_pointer_result(found, cg_find_text(text, length, wanted, size, CG_BYTES, found));
}

/* Comparing. */

#define COMPARE_MODEL(name, how)                                           \
    CG_MODEL(int, name, (const char *a, const char *b)) {                  \
        CG_UNLESS_LABELLING(name(a, b));                                   \
        struct cg_term x = CG_ARG(0, a), y = CG_ARG(1, b);                 \
        int result = name(a, b);                                           \
        return cg_result(result, cg_compare(x, y, SIZE_MAX, how, result)); \
    }

#define BOUNDED_COMPARE_MODEL(name, how)                                              \
    CG_MODEL(int, name, (const char *a, const char *b, size_t limit)) {               \
        CG_UNLESS_LABELLING(name(a, b, limit));                                       \
        struct cg_term x = CG_ARG(0, a), y = CG_ARG(1, b);                            \
        cg_pin_size((how) & CG_TERMINATED ? NULL : a, limit, CG_ARG(2, limit).label); \
        int result = name(a, b, limit);                                               \
        return cg_result(result, cg_compare(x, y, limit, how, result));               \
    }

COMPARE_MODEL(strcmp, CG_TERMINATED)
COMPARE_MODEL(strcoll, CG_TERMINATED)
COMPARE_MODEL(strcasecmp, CG_TERMINATED | CG_ANY_CASE)
BOUNDED_COMPARE_MODEL(memcmp, CG_BYTES)
BOUNDED_COMPARE_MODEL(bcmp, CG_BYTES)
BOUNDED_COMPARE_MODEL(strncmp, CG_TERMINATED)
BOUNDED_COMPARE_MODEL(strncasecmp, CG_TERMINATED | CG_ANY_CASE)
