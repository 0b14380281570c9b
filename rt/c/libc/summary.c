#include "model.h"

#include "summary.h"

#include "field.h"
#include "input.h"
#include "watch.h"

/* A summary covers the start of a long text and the bytes around where the real function stopped.
   It takes the others to stay as they are. */
enum {
    LEADING_BYTES = 192,
    NEARBY_BYTES = 64,
    MAX_CHUNKS = 32, /* of eight labelled bytes in a comparison */
    MAX_TEXT = 1024,
    MAX_WANTED = 256,
    TEXT_PLACES = 48,
};

static struct cg_term byte_at(const uint8_t *address) { return cg_term(cg_shadow_load(address, 1), 8, *address); }

/* Searching for a byte. */

struct cg_byte_set cg_set_of(const char *string) {
    struct cg_byte_set set = {{0}};
    for (; *string; string++)
        cg_set_add(&set, *string);
    return set;
}

static struct cg_term is_in_set(const struct cg_byte_set *set, struct cg_term byte) {
    if (!byte.label)
        return cg_fixed(1, cg_set_has(set, byte.value));
    struct cg_term member = cg_fixed(1, 0);
    for (unsigned word = 0; word < 4; word++) {
        for (uint64_t bits = set->words[word]; bits;) {
            uint64_t after_run = bits + (bits & -bits);
            unsigned first = __builtin_ctzll(bits), end = after_run ? __builtin_ctzll(after_run) : 64;
            member = cg_combine(CG_OR, member, cg_within(byte, 64 * word + first, 64 * word + end - 1));
            bits &= after_run;
        }
    }
    return member;
}

static struct cg_term is_sought(const struct cg_search *search, struct cg_term byte) {
    return search->set ? is_in_set(search->set, byte) : cg_combine(CG_EQ, byte, search->needle);
}

static bool stops_at(const struct cg_search *search, uint8_t byte) {
    if (search->terminated && !byte)
        return true;
    return search->set ? cg_set_has(search->set, byte) : byte == search->needle.value;
}

/* How many bytes the search would look at if the labelled ones let it go on from stop. */
static size_t search_extent(const struct cg_search *search, size_t stop) {
    const uint8_t *text = cg_address(search->text);
    if (stop == search->limit)
        return stop;
    size_t end = cg_least(search->limit, stop + cg_least(cg_object_reach(text + stop), NEARBY_BYTES));
    for (size_t i = stop; i < end; i++) {
        bool certain = !search->needle.label || (search->terminated && !text[i]);
        if (certain && stops_at(search, text[i]) && !cg_shadow_load(text + i, 1))
            return i + 1;
    }
    return end;
}

static size_t previous_place(size_t place, size_t stop) {
    return place > LEADING_BYTES && place + NEARBY_BYTES <= stop ? LEADING_BYTES - 1 : place - 1;
}

struct cg_term cg_find_first(const struct cg_search *search) {
    const uint8_t *text = cg_address(search->text);
    size_t stop = 0;
    while (stop < search->limit && !stops_at(search, text[stop]))
        stop++;
    size_t seen = cg_least(stop + 1, search->limit);
    cg_pin_pointer(CG_USE_LOAD, search->text, seen);
    if (!search->needle.label && !cg_shadow_any(text, seen))
        return cg_fixed(64, 0);
    size_t extent = search_extent(search, stop);
    uint64_t origin = search->gives_pointer ? (uintptr_t)text : 0;
    struct cg_term result = cg_fixed(64, search->gives_pointer ? 0 : extent);
    for (size_t i = extent - 1; i != SIZE_MAX; i = previous_place(i, stop)) {
        struct cg_term byte = byte_at(text + i);
        if (search->terminated)
            result = cg_choose(cg_is(byte, 0), cg_fixed(64, search->gives_pointer ? 0 : i), result);
        result = cg_choose(is_sought(search, byte), cg_fixed(64, origin + i), result);
    }
    return result;
}

struct cg_term cg_find_last(const struct cg_search *search) {
    const uint8_t *text = cg_address(search->text);
    struct cg_term result = cg_fixed(64, 0);
    cg_pin_pointer(CG_USE_LOAD, search->text, search->limit);
    if (!search->needle.label && !cg_shadow_any(text, search->limit))
        return result;
    for (size_t i = 0; i < search->limit; i++) {
        bool covered = i + LEADING_BYTES >= search->limit;
        if (covered || text[i] == search->needle.value)
            result = cg_choose(covered ? is_sought(search, byte_at(text + i)) : cg_fixed(1, 1),
                               cg_fixed(64, (uintptr_t)text + i), result);
    }
    return result;
}

struct cg_term cg_length_as_piece(const void *string, size_t length) {
    const uint8_t *bytes = string;
    int64_t origin = cg_input_origin(bytes);
    if (origin < 0 || (length && cg_input_origin(bytes + length - 1) != (int64_t)(origin + length - 1)))
        return cg_fixed(64, length);
    return cg_piece_length(origin, length);
}

/* Comparing. */

struct cg_term cg_lower_case(struct cg_term byte) {
    return cg_choose(cg_within(byte, 'A', 'Z'), cg_combine_fixed(CG_OR, byte, 0x20), byte);
}

/* The labelled places of two texts, packed big-endian so that comparing chunks compares their bytes in order. */
struct chunks {
    struct cg_term a[MAX_CHUNKS], b[MAX_CHUNKS];
    unsigned bytes;
    bool differ;  /* in this run, somewhere in the chunks */
    int verdict;  /* of the concrete bytes that end the comparison if the chunks are equal */
    bool covered; /* nothing that matters was left out */
};

static void add_to_chunks(struct chunks *chunks, struct cg_term a, struct cg_term b) {
    unsigned index = chunks->bytes / 8;
    bool first = chunks->bytes++ % 8 == 0;
    chunks->a[index] = first ? a : cg_combine(CG_CONCAT, chunks->a[index], a);
    chunks->b[index] = first ? b : cg_combine(CG_CONCAT, chunks->b[index], b);
}

/* Whether text[i] would be a line's own terminator if the bytes before it became those of the concrete wanted.
   Asking for a zero byte in the input there would spoil the next line. */
static bool ends_line(const uint8_t *text, const uint8_t *wanted, size_t i) {
    return !wanted[i] && wanted[i - 1] == '\n' && !cg_shadow_any(wanted + i - 1, 2) &&
           cg_is_in_piece(cg_input_origin(text + i - 1));
}

/* The byte of a string that meets the other's terminator. A word or line of the input should end there
   by getting shorter: a zero byte in its middle would cut off whatever follows it on the line. */
static struct cg_term byte_at_terminator(const uint8_t *text, size_t i, struct cg_term byte) {
    size_t start = i ? i - 1 : 0, limit = cg_least(cg_object_reach(text + start), MAX_TEXT);
    size_t length = cg_index_of(text + start, 0, limit);
    if (length == limit || length <= i - start || text[start + length - 1] == '\n')
        return byte;
    struct cg_term piece = cg_length_as_piece(text + start, length);
    return piece.label ? cg_choose(cg_is(piece, i - start), cg_fixed(8, 0), cg_fixed(8, byte.value)) : byte;
}

static void gather(struct chunks *chunks, const uint8_t *a, const uint8_t *b, size_t limit, unsigned how) {
    chunks->bytes = chunks->verdict = 0;
    chunks->differ = false;
    chunks->covered = true;
    for (size_t i = 0; i < limit; i++) {
        if (chunks->differ && how & CG_TERMINATED && (ends_line(a, b, i) || ends_line(b, a, i)))
            return;
        struct cg_term x = byte_at(a + i), y = byte_at(b + i);
        if (how & CG_ANY_CASE)
            x = cg_lower_case(x), y = cg_lower_case(y);
        if (how & CG_TERMINATED && x.label && !y.label && !y.value)
            x = byte_at_terminator(a, i, x);
        else if (how & CG_TERMINATED && y.label && !x.label && !x.value)
            y = byte_at_terminator(b, i, y);
        if (x.label || y.label) {
            if (chunks->bytes == 8 * MAX_CHUNKS) {
                chunks->covered = false;
                return;
            }
            add_to_chunks(chunks, x, y);
        } else if (x.value != y.value) {
            chunks->verdict = x.value < y.value ? -1 : 1;
            return;
        }
        bool a_ends = !x.value && (!x.label || !y.value), b_ends = !y.value && !y.label;
        if (how & CG_TERMINATED && (a_ends || b_ends))
            return;
        /* The real function need not have read any further. */
        if (x.value != y.value && !chunks->differ) {
            chunks->differ = true;
            limit = cg_least(limit, i + cg_least(cg_object_reach(a + i), cg_object_reach(b + i)));
        }
    }
}

static struct cg_term chunks_equal(const struct chunks *chunks) {
    struct cg_term equal = cg_fixed(1, chunks->verdict == 0);
    for (unsigned i = 0; 8 * i < chunks->bytes && (equal.label || equal.value); i++)
        equal = cg_combine(CG_AND, equal, cg_combine(CG_EQ, chunks->a[i], chunks->b[i]));
    return equal;
}

static struct cg_term chunks_less(const struct chunks *chunks) {
    struct cg_term less = cg_fixed(1, chunks->verdict < 0);
    for (unsigned i = (chunks->bytes + 7) / 8; i-- > 0;) {
        struct cg_term here = cg_combine(CG_ULT, chunks->a[i], chunks->b[i]);
        less = less.label || less.value ? cg_choose(cg_combine(CG_EQ, chunks->a[i], chunks->b[i]), less, here) : here;
    }
    return less;
}

static void report_text(cg_label result, int64_t offset, size_t length, const uint8_t *wanted, size_t size) {
    uint8_t *copy = size && size <= MAX_WANTED ? cg_reserve_data(size) : NULL;
    if (!copy)
        return;
    cg_copy_bytes(copy, wanted, size);
    cg_append_event((struct cg_event){.kind = CG_EVENT_TEXT, .label = result, .size = length,
                                      .value = cg_flat_offset(offset), .base = cg_data_offset(copy), .limit = size});
}

/* How many bytes at text, up to limit, are the input's from origin on. */
static size_t input_run(const uint8_t *text, int64_t origin, size_t limit, unsigned how) {
    limit = cg_least(cg_least(limit, MAX_TEXT), cg_least(cg_input_left(origin), cg_object_reach(text)));
    size_t length = 0;
    while (length < limit && (text[length] || !(how & CG_TERMINATED)) &&
           cg_input_source(text + length) == (int64_t)(origin + length))
        length++;
    return length;
}

/* The length of the printable string at text, or zero if there is none. */
static size_t word_length(const uint8_t *text) {
    size_t reach = cg_least(MAX_WANTED, cg_object_reach(text)), length = 0;
    while (length < reach && text[length] >= ' ' && text[length] < 0x7f)
        length++;
    return length < reach && !text[length] ? length : 0;
}

/* Strings that know their lengths are compared as far as the shorter goes, and then by their lengths, which have no label. */
static bool suggest_length(cg_label result, const uint8_t *text, const uint8_t *wanted, size_t limit) {
    int64_t origin = cg_input_source(text);
    size_t size = word_length(wanted);
    if (size < limit || !cg_input_holds(origin, 0) || cg_shadow_any(wanted, size))
        return false;
    size_t length = input_run(text, origin, MAX_WANTED, CG_TERMINATED);
    if (length < limit || length >= cg_object_reach(text) || text[length] || cg_shadow_any(text + length, 1))
        length = limit; /* it is no copy, so its end does not show */
    if (length != size)
        report_text(result, origin, length, wanted, size);
    return true;
}

/* Tells what would have to stand in the input for text to equal the concrete wanted. */
static bool suggest_text(cg_label result, const uint8_t *text, const uint8_t *wanted, size_t limit, unsigned how) {
    size_t size = cg_least(cg_least(limit, MAX_WANTED + 1), cg_object_reach(wanted));
    if (how & CG_TERMINATED)
        size = cg_index_of(wanted, 0, size);
    else if (size < MAX_WANTED && word_length(wanted) > size)
        size = word_length(wanted);
    if (cg_shadow_any(wanted, size))
        return false;
    size_t skip = 0;
    while (skip < size && skip < limit && text[skip] && !cg_shadow_load(text + skip, 1))
        skip++;
    int64_t origin = skip < size && skip < limit ? cg_input_source(text + skip) : -1;
    if (!cg_input_holds(origin, 0))
        return false;
    size_t length = input_run(text + skip, origin, limit - skip, how);
    /* Leave the line its end; a whole string then needs a terminator of its own before it. */
    if (length && length < limit - skip && text[skip + length - 1] == '\n' && wanted[size - 1] != '\n') {
        length--;
        size += how & CG_TERMINATED && size < limit;
    }
    report_text(result, origin, length, wanted + skip, size - skip);
    return true;
}

/* A cheap test for the common case: the outcome was settled before any label was met. */
static bool meets_labels(const uint8_t *a, const uint8_t *b, size_t limit, unsigned how) {
    uint8_t ignored = how & CG_ANY_CASE ? 0x20 : 0;
    size_t same = 0;
    while (same < limit && (a[same] | ignored) == (b[same] | ignored) &&
           (!(how & CG_TERMINATED) || (a[same] && b[same])))
        same++;
    size_t seen = cg_least(same + 1, limit);
    return cg_shadow_any(a, seen) || cg_shadow_any(b, seen);
}

struct cg_term cg_compare(struct cg_term a, struct cg_term b, size_t limit, unsigned how, int result) {
    if (!limit)
        return cg_fixed(32, result);
    cg_pin_pointer(CG_USE_LOAD, a, how & CG_TERMINATED ? 1 : limit);
    cg_pin_pointer(CG_USE_LOAD, b, how & CG_TERMINATED ? 1 : limit);
    if (!meets_labels(cg_address(a), cg_address(b), limit, how)) {
        if (result && cg_watching())
            cg_watch_texts(cg_address(a), cg_address(b), limit, how & CG_TERMINATED);
        return cg_fixed(32, result);
    }
    struct chunks chunks;
    gather(&chunks, cg_address(a), cg_address(b), limit, how);
    if (!chunks.covered && !chunks.differ)
        chunks.verdict = result;
    /* Only the sign is specified, so the other sign's magnitude may be anything. */
    struct cg_term negative = cg_fixed(32, result < 0 ? result : -1), positive = cg_fixed(32, result > 0 ? result : 1);
    struct cg_term unequal = cg_choose(chunks_less(&chunks), negative, positive);
    struct cg_term summary = cg_choose(chunks_equal(&chunks), cg_fixed(32, 0), unequal);
    if (result && summary.label && !suggest_text(summary.label, cg_address(a), cg_address(b), limit, how))
        suggest_text(summary.label, cg_address(b), cg_address(a), limit, how);
    if (!result && summary.label && !(how & CG_TERMINATED) && !suggest_length(summary.label, cg_address(a), cg_address(b), limit))
        suggest_length(summary.label, cg_address(b), cg_address(a), limit);
    return summary;
}

struct cg_term cg_find_text(struct cg_term text, size_t length, const void *wanted, size_t size, unsigned how,
                            const void *result) {
    const uint8_t *bytes = cg_address(text);
    cg_pin_pointer(CG_USE_LOAD, text, length);
    if (!size || !(cg_shadow_any(bytes, length) || cg_shadow_any(wanted, size)))
        return cg_fixed(64, 0);
    size_t places = length < size ? 0 : cg_least(length - size + 1, TEXT_PLACES);
    size_t found = result ? (size_t)((const uint8_t *)result - bytes) : 0;
    struct cg_term summary = cg_fixed(64, 0);
    int64_t origin = result || cg_shadow_any(wanted, size) ? -1 : cg_input_origin(bytes);
    if (!places && origin >= 0)
        summary = cg_choose(cg_insertion(origin, wanted, size), cg_fixed(64, text.value), summary);
    for (size_t i = found >= places && result ? found : places - 1; i != SIZE_MAX; i = cg_least(i, places) - 1) {
        struct chunks chunks;
        gather(&chunks, bytes + i, wanted, size, how & CG_ANY_CASE);
        summary = cg_choose(chunks_equal(&chunks), cg_fixed(64, text.value + i), summary);
    }
    if (summary.label && cg_input_holds(origin, 0))
        report_text(summary.label, origin, 0, wanted, size);
    return summary;
}
