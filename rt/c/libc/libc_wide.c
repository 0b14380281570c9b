/* Models of wide strings. Only whether two are equal depends on the input, not which comes first. */
#include "model.h"

#include <stdlib.h>
#include <wchar.h>

#include "summary.h"

/* With its terminator, if that comes within the limit. */
static size_t length_of(const wchar_t *text, size_t limit) {
    size_t length = 0;
    while (length < limit && text[length++])
        continue;
    return length;
}

static int end_comparing(struct cg_term a, struct cg_term b, size_t count, int result) {
    struct cg_term bytes = cg_compare(a, b, count * sizeof(wchar_t), CG_BYTES, result);
    return cg_result(result, cg_choose(cg_is(bytes, 0), cg_fixed(32, 0), cg_fixed(32, result ? result : 1)));
}

#define COMPARE_MODEL(name, parameters, arguments, count)     \
    CG_MODEL(int, name, parameters) {                         \
        CG_UNLESS_LABELLING(name arguments);                  \
        struct cg_term first = CG_ARG(0, a), second = CG_ARG(1, b); \
        int result = name arguments;                          \
        return end_comparing(first, second, count, result);   \
    }

COMPARE_MODEL(wcscmp, (const wchar_t *a, const wchar_t *b), (a, b), cg_least(length_of(a, SIZE_MAX), length_of(b, SIZE_MAX)))
COMPARE_MODEL(wcsncmp, (const wchar_t *a, const wchar_t *b, size_t limit), (a, b, limit), cg_least(length_of(a, limit), length_of(b, limit)))
COMPARE_MODEL(wmemcmp, (const wchar_t *a, const wchar_t *b, size_t count), (a, b, count), count)

#define COPY_MODEL(name, parameters, arguments, count)         \
    CG_MODEL(wchar_t *, name, parameters) {                    \
        CG_UNLESS_LABELLING(name arguments);                   \
        wchar_t *result = name arguments;                      \
        cg_shadow_copy(to, from, (count) * sizeof(wchar_t));   \
        return result;                                         \
    }

COPY_MODEL(wcscpy, (wchar_t *to, const wchar_t *from), (to, from), length_of(to, SIZE_MAX))
COPY_MODEL(wcsncpy, (wchar_t *to, const wchar_t *from, size_t limit), (to, from, limit), length_of(to, limit))
COPY_MODEL(wmemcpy, (wchar_t *to, const wchar_t *from, size_t count), (to, from, count), count)
COPY_MODEL(wmemmove, (wchar_t *to, const wchar_t *from, size_t count), (to, from, count), count)

/* Labels go as far as each byte makes one character. */
CG_MODEL(size_t, mbstowcs, (wchar_t *to, const char *from, size_t room)) {
    CG_UNLESS_LABELLING(mbstowcs(to, from, room));
    size_t count = mbstowcs(to, from, room);
    for (size_t i = 0; to && count != SIZE_MAX && i < room && i <= count && to[i] == from[i]; i++)
        cg_store(&to[i], cg_resize(cg_load(&from[i], 1), 32));
    return count;
}
