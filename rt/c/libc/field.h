/* Text that libc parses, and the fields that stand for pieces of it.

   Solving for the digits of a number, or for the place of a newline, can only change bytes where they
   are. A field is a variable for the number or the line's length itself: Go spells its new value out
   and shifts the rest of the input. */
#ifndef COLORGO_FIELD_H
#define COLORGO_FIELD_H

#include "term.h"

#pragma GCC visibility push(hidden)

/* Text about to be parsed: the rest of the input, or memory that may hold labels. */
struct cg_text {
    const uint8_t *bytes;
    size_t length;
    int64_t offset; /* in the input, or -1 for memory */
};

struct cg_text cg_text_of_input(int64_t offset);

static inline struct cg_text cg_text_of_memory(const void *bytes, size_t length) {
    return (struct cg_text){bytes, length, -1};
}

/* Where size bytes of text, which may be none, lie in the input; -1 unless they are a piece of it. */
int64_t cg_text_origin(const struct cg_text *text, size_t at, size_t size);
/* Labels a copy that was made of size bytes of text. */
void cg_text_label_copy(void *to, const struct cg_text *text, size_t at, size_t size);
/* The same for a read that got a prefix of the text. It returns how much a read of that size gets. */
struct cg_term cg_text_deliver(void *to, const struct cg_text *text, size_t got, struct cg_term asked);
/* The byte at a place as getc would give it. */
struct cg_term cg_text_char(const struct cg_text *text, size_t at);

static inline bool cg_is_space(uint8_t byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

size_t cg_text_skip_space(const struct cg_text *text, size_t at);
/* The length of the word at a place, up to room. */
size_t cg_text_word(const struct cg_text *text, size_t at, size_t room);

struct cg_line {
    size_t length; /* without the delimiter */
    size_t taken;  /* with it, if it was there */
    size_t needed; /* one more than that, if the text ended first */
    size_t room;
};

/* Measures the line that starts the text, of which at most room bytes are taken. */
struct cg_line cg_text_line(const struct cg_text *text, uint8_t delimiter, size_t room);
/* Labels a terminated copy of its first size bytes in a buffer of some capacity, and notes it as a piece. */
void cg_label_line(char *to, const struct cg_text *text, struct cg_line line, size_t size, size_t capacity);

struct cg_number {
    enum cg_field_form form;
    unsigned radix, width;
    size_t room;
};

/* The length of the number spelled at a place, or zero. */
size_t cg_number_length(const struct cg_text *text, size_t at, struct cg_number number);
/* Gives the value that was parsed from size bytes of text its label. */
struct cg_term cg_number_parsed(const struct cg_text *text, size_t at, size_t size, struct cg_number number,
                                uint64_t value);

/* Remembers a line or word that the program cut out of the input, without its delimiter. */
void cg_note_piece(int64_t offset, size_t length, size_t room);
/* The same for the whole of an argument or variable, which is never forgotten. */
void cg_note_text(int64_t offset, size_t length);
/* Whether offset is in a recent piece, or would be if the input went on. */
bool cg_is_in_piece(int64_t offset);
/* The length of the input's text at offset. It is labelled if the text ends where such a piece does. */
struct cg_term cg_piece_length(int64_t offset, size_t length);

/* A bit, false in this run, that says whether text is inserted in the input at offset. */
struct cg_term cg_insertion(int64_t offset, const void *text, size_t size);

/* Whether a line starts at offset. If the input ends in an unfinished line, more bytes would only
   lengthen that one, so this asks for a delimiter too. */
struct cg_term cg_input_has_line(int64_t offset, char delimiter);

void cg_fields_begin(void);

#pragma GCC visibility pop

#endif
