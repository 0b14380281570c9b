#include "model.h"

#include "field.h"

#include "input.h"
#include "part.h"

enum {
    PIECES = 8,
    MAX_GROWTH = 4096,       /* of a piece in one step */
    MAX_PIECE = 60000,       /* lengths are solved for in 16 bits */
    MAX_DIGITS = 24,
};

static __thread struct {
    struct piece {
        size_t offset;
        uint32_t length, room;
        cg_label label; /* made when it is first needed */
    } pieces[PIECES];
    unsigned count;
} recent __attribute__((tls_model("initial-exec")));

/* By the part's number. One that is not there has offset zero. */
static struct piece texts[CG_MAX_PARTS];

void cg_fields_begin(void) {
    recent.count = 0;
    for (unsigned number = 1; number <= cg_parts.count; number++)
        texts[number] = (struct piece){0};
}

static cg_label record_field(struct cg_field field, const void *text, unsigned width, uint64_t value) {
    size_t text_size = text ? field.room : 0;
    struct cg_field *stored = cg_reserve_data(sizeof field + text_size);
    if (!stored)
        return 0;
    *stored = field;
    cg_copy_bytes(stored + 1, text, text_size);
    return cg_record(CG_FIELD, width, 0, 0, 0, cg_data_offset(stored), value);
}

struct cg_term cg_insertion(int64_t offset, const void *text, size_t size) {
    if (!cg_input_holds(offset, 0))
        return cg_fixed(1, 0);
    struct cg_field field = {cg_flat_offset(offset), 0, size, 0, CG_FIELD_INSERTION};
    return cg_term(record_field(field, text, 1, 0), 1, 0);
}

/* Text. */

struct cg_text cg_text_of_input(int64_t offset) {
    size_t left = cg_input_left(offset);
    return (struct cg_text){cg_input_bytes(left ? offset : 0), left, offset};
}

/* An empty piece lies before the byte at its place, or else after the one before. Memory texts
   are strings, so the byte at their length can be read. */
static int64_t origin_of_place(const struct cg_text *text, size_t at) {
    int64_t origin = cg_input_origin(text->bytes + at);
    if (origin < 0 && at > 0 && (origin = cg_input_origin(text->bytes + at - 1)) >= 0)
        origin++;
    return origin;
}

int64_t cg_text_origin(const struct cg_text *text, size_t at, size_t size) {
    int64_t origin = text->offset >= 0 ? (int64_t)(text->offset + at) : origin_of_place(text, at);
    if (!cg_input_holds(origin, size))
        return -1;
    for (size_t i = 0; i < size && text->offset < 0; i++)
        if (cg_input_origin(text->bytes + at + i) != (int64_t)(origin + i))
            return -1;
    return origin;
}

void cg_text_label_copy(void *to, const struct cg_text *text, size_t at, size_t size) {
    if (text->offset >= 0)
        cg_input_label(to, text->offset + at, size);
    else if (at + size <= text->length)
        cg_shadow_copy(to, text->bytes + at, size);
    else
        cg_shadow_clear(to, size);
}

struct cg_term cg_text_deliver(void *to, const struct cg_text *text, size_t got, struct cg_term asked) {
    cg_buffer_consumed(asked.value);
    if (text->offset < 0) {
        cg_text_label_copy(to, text, 0, got);
        return got == asked.value ? asked : cg_fixed(64, got);
    }
    cg_input_deliver(to, text->offset, got, asked.value);
    return cg_input_available(text->offset, asked);
}

struct cg_term cg_text_char(const struct cg_text *text, size_t at) {
    if (text->offset >= 0)
        return cg_input_char(text->offset + at);
    return at < text->length ? cg_resize(cg_load(text->bytes + at, 1), 32) : cg_fixed(32, EOF);
}

size_t cg_text_skip_space(const struct cg_text *text, size_t at) {
    while (at < text->length && cg_is_space(text->bytes[at]))
        at++;
    return at;
}

size_t cg_text_word(const struct cg_text *text, size_t at, size_t room) {
    size_t length = 0;
    while (length < room && at + length < text->length && !cg_is_space(text->bytes[at + length]))
        length++;
    return length;
}

/* Numbers. */

static unsigned digit_value(uint8_t byte) {
    if (byte >= '0' && byte <= '9')
        return byte - '0';
    byte |= 0x20;
    return byte >= 'a' && byte <= 'z' ? byte - 'a' + 10 : 36;
}

struct cursor {
    const uint8_t *next, *end;
};

static bool take(struct cursor *cursor, uint8_t one, uint8_t other) {
    if (cursor->next == cursor->end || (*cursor->next != one && *cursor->next != other))
        return false;
    cursor->next++;
    return true;
}

static size_t take_digits(struct cursor *cursor, unsigned radix) {
    const uint8_t *start = cursor->next;
    while (cursor->next < cursor->end && digit_value(*cursor->next) < radix)
        cursor->next++;
    return cursor->next - start;
}

/* Steps over a sign and a prefix, and returns the radix of the digits that follow. */
static unsigned take_prefix(struct cursor *cursor, unsigned radix) {
    take(cursor, '+', '-');
    const uint8_t *next = cursor->next;
    if ((radix == 0 || radix == 16) && cursor->end - next > 2 && next[0] == '0' && (next[1] | 0x20) == 'x' &&
        digit_value(next[2]) < 16) {
        cursor->next += 2;
        return 16;
    }
    if (radix == 0)
        return next < cursor->end && *next == '0' ? 8 : 10;
    return radix;
}

size_t cg_number_length(const struct cg_text *text, size_t at, struct cg_number number) {
    const uint8_t *start = text->bytes + at;
    struct cursor cursor = {start, start + cg_least(number.room, text->length - at)};
    size_t digits = take_digits(&cursor, take_prefix(&cursor, number.radix));
    if (number.form == CG_FIELD_FLOAT) {
        if (take(&cursor, '.', '.'))
            digits += take_digits(&cursor, 10);
        if (take(&cursor, 'e', 'E')) {
            take(&cursor, '+', '-');
            take_digits(&cursor, 10);
        }
    }
    return digits ? cursor.next - start : 0;
}

/* A byte that stops being a digit keeps its worth, so that a solver gains nothing by it. */
static struct cg_term digit_term(struct cg_term byte, unsigned radix) {
    struct cg_term worth = cg_fixed(8, digit_value(byte.value));
    if (radix > 10) {
        struct cg_term letter = cg_combine_fixed(CG_OR, byte, 0x20);
        worth = cg_choose(cg_within(letter, 'a', 'a' + radix - 11), cg_plus(letter, 10 - 'a'), worth);
    }
    return cg_choose(cg_within(byte, '0', '0' + cg_least(radix, 10) - 1), cg_plus(byte, -'0'), worth);
}

/* For digits that the program has gathered or decoded, and that cannot be spelled anew. */
static struct cg_term sum_of_digits(const uint8_t *start, size_t size, struct cg_number number) {
    struct cursor cursor = {start, start + size};
    unsigned radix = take_prefix(&cursor, number.radix);
    struct cg_term sum = cg_fixed(number.width, 0);
    for (; cursor.next < cursor.end; cursor.next++) {
        struct cg_term digit = cg_resize(digit_term(cg_load(cursor.next, 1), radix), number.width);
        sum = cg_combine(CG_ADD, cg_combine_fixed(CG_MUL, sum, radix), digit);
    }
    return *start == '-' ? cg_combine(CG_SUB, cg_fixed(number.width, 0), sum) : sum;
}

struct cg_term cg_number_parsed(const struct cg_text *text, size_t at, size_t size, struct cg_number number,
                                uint64_t value) {
    struct cg_term parsed = cg_fixed(number.width, value);
    int64_t origin = cg_text_origin(text, at, size);
    if (origin >= 0) {
        struct cg_field field = {cg_flat_offset(origin), size, cg_least(number.room, UINT32_MAX), number.radix,
                                 number.form};
        parsed.label = record_field(field, NULL, number.width, value);
        return parsed;
    }
    if (text->offset >= 0 || !cg_shadow_any(text->bytes + at, size))
        return parsed;
    if (number.form != CG_FIELD_FLOAT && size <= MAX_DIGITS) {
        struct cg_term sum = sum_of_digits(text->bytes + at, size, number);
        if (sum.value == parsed.value)
            return sum;
    }
    cg_loss(CG_LOSS_FORMAT, 0);
    return parsed;
}

/* Lines and words. */

struct cg_line cg_text_line(const struct cg_text *text, uint8_t delimiter, size_t room) {
    size_t limit = cg_least(text->length, room), length = cg_index_of(text->bytes, delimiter, limit);
    if (length < limit)
        return (struct cg_line){length, length + 1, length + 1, room - 1};
    return (struct cg_line){length, length, length + (length < room), room};
}

static bool is_end(int64_t offset) { return cg_input_holds(offset, 0) && !cg_input_left(offset); }

struct cg_term cg_input_has_line(int64_t offset, char delimiter) {
    if (cg_within_part(offset) && is_end(offset) && *cg_input_bytes(offset - 1) != (uint8_t)delimiter)
        return cg_insertion(offset, (char[]){delimiter, 'A'}, 2);
    return cg_input_has(offset);
}

void cg_label_line(char *to, const struct cg_text *text, struct cg_line line, size_t size, size_t capacity) {
    cg_text_label_copy(to, text, 0, size);
    cg_shadow_clear(to + size, 1);
    cg_note_piece(cg_text_origin(text, 0, line.length), line.length, line.room);
    if (text->offset >= 0 && line.needed > line.taken && capacity > size + 1)
        cg_input_label_past_end(to + size, text->offset, capacity - size - 1);
}

void cg_note_piece(int64_t offset, size_t length, size_t room) {
    if (length <= cg_least(MAX_PIECE, room) && cg_input_holds(offset, length))
        recent.pieces[recent.count++ % PIECES] = (struct piece){offset, length, cg_least(room, length + MAX_GROWTH), 0};
}

void cg_note_text(int64_t offset, size_t length) {
    if (length <= MAX_PIECE)
        texts[offset >> CG_PART_SHIFT] = (struct piece){offset, length, length + MAX_GROWTH, 0};
}

/* Whether the text from offset to end finishes with a piece. It may take in the delimiter. */
static bool ends_with(const struct piece *piece, size_t offset, size_t end) {
    size_t piece_end = piece->offset + piece->length;
    return offset >= piece->offset && offset <= piece_end && end - piece_end <= 1;
}

static struct piece *text_at(size_t offset) {
    size_t number = offset >> CG_PART_SHIFT;
    return number <= cg_parts.count && texts[number].offset ? &texts[number] : NULL;
}

static struct piece *find_piece(size_t offset, size_t end) {
    for (unsigned back = 1; back <= recent.count && back <= PIECES; back++) {
        struct piece *piece = &recent.pieces[(recent.count - back) % PIECES];
        if (ends_with(piece, offset, end))
            return piece;
    }
    struct piece *text = text_at(offset);
    return text && ends_with(text, offset, end) ? text : NULL;
}

bool cg_is_in_piece(int64_t offset) {
    for (unsigned i = 0; i < recent.count && i < PIECES; i++) {
        size_t start = recent.pieces[i].offset, end = start + recent.pieces[i].length;
        bool goes_on = is_end(end) && offset >> CG_PART_SHIFT == (int64_t)(end >> CG_PART_SHIFT);
        if (offset >= (int64_t)start && ((size_t)offset <= end || goes_on))
            return true;
    }
    return text_at(offset);
}

struct cg_term cg_piece_length(int64_t offset, size_t length) {
    struct piece *piece = offset < 0 ? NULL : find_piece(offset, offset + length);
    if (!piece)
        return cg_fixed(64, length);
    if (!piece->label) {
        struct cg_field field = {cg_flat_offset(piece->offset), piece->length, piece->room, 0, CG_FIELD_LENGTH};
        piece->label = record_field(field, NULL, 64, piece->length);
    }
    struct cg_term whole = cg_term(piece->label, 64, piece->length);
    struct cg_term tail = cg_combine_fixed(CG_USUB_SAT, whole, offset - piece->offset);
    return cg_plus(tail, length - tail.value);
}
