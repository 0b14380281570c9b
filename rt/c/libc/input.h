/* Recognising the input, and labelling what the program takes from it. An offset here is a place (trace_format.h),
   and so names a part too. It is -1 for other files. Lengths and positions are those within the part. */
#ifndef COLORGO_INPUT_H
#define COLORGO_INPUT_H

#include <stdio.h>

#include "term.h"

#pragma GCC visibility push(hidden)

/* The main part. */
extern struct cg_input cg_the_input;

void cg_input_begin(const struct cg_input *input);
/* For a run that has not yet used its input. */
void cg_input_replace(const struct cg_input *input);
void cg_streams_begin(void);
void cg_cin_begin(void);

/* Where the part starts that a file holds. */
int64_t cg_input_of_file(uint64_t device, uint64_t inode);
int64_t cg_input_of_fd(int fd);

static inline uint64_t cg_within_part(int64_t offset) { return offset & ((1ull << CG_PART_SHIFT) - 1); }

/* The place at a position in the same part. Far positions, where no byte is, all become one. */
static inline int64_t cg_input_place(int64_t offset, uint64_t position) {
    const uint64_t far = 1ull << (CG_PART_SHIFT - 1);
    return offset - cg_within_part(offset) + (position < far ? position : far);
}

/* Whether the part has size bytes at offset. It has none at its very end, and not even that beyond. */
bool cg_input_holds(int64_t offset, size_t size);
/* For an offset that it holds: the bytes from there on, and the offset in the flat form. */
const uint8_t *cg_input_bytes(int64_t offset);
uint32_t cg_flat_offset(int64_t offset);
/* Whether the program has read any byte of the part. */
bool cg_input_was_read(int64_t offset);

/* The offset of the next byte that each of these will give. A buffer has next up to end still unread. */
int64_t cg_fd_offset(int fd);
int64_t cg_buffer_offset(int fd, const char *next, const char *end);
int64_t cg_stream_offset(FILE *stream);

/* The last buffer's offset is remembered, to save system calls. Tell of whatever may have refilled it. */
void cg_buffer_consumed(size_t most);
void cg_buffer_moved(void);

struct cg_term cg_input_size(int64_t offset);
/* Whether the input has a byte at offset. */
struct cg_term cg_input_has(int64_t offset);
/* How many of the bytes asked for a read at offset gets. */
struct cg_term cg_input_available(int64_t offset, struct cg_term asked);
/* What getc returns at offset. */
struct cg_term cg_input_char(int64_t offset);
/* The bytes from offset to the end, concretely. */
size_t cg_input_left(int64_t offset);

/* Takes note that the program asked for size bytes at offset. */
void cg_input_asked(int64_t offset, size_t size);
/* Labels size bytes that were read from offset. If they are not the input's, it makes them concrete. */
void cg_input_label(void *to, int64_t offset, size_t size);
/* Labels the start of a buffer that would have been filled if the part at offset were longer. */
void cg_input_label_past_end(void *to, int64_t offset, size_t size);
/* All three, for a read that got fewer bytes than it asked for only if the input ended. */
void cg_input_deliver(void *to, int64_t offset, size_t got, size_t asked);

/* Pins a seek's distance, and returns the position that it aims at from offset. */
struct cg_term cg_input_seek(int64_t offset, struct cg_term distance, int whence);
/* The position that the last seek aimed at, in any part. */
struct cg_term cg_input_sought(void);
/* An offset's position, with a label if the last seek led there. */
struct cg_term cg_input_position(int64_t offset);

/* The offset that the byte at address was read from, which may be past the end. */
int64_t cg_input_origin(const void *address);
/* The same, but also through decoding that has kept the letter. It is a guess, fit only for suggestions. */
int64_t cg_input_source(const void *address);

#pragma GCC visibility pop

#endif
