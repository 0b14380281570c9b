/* Recognising the input, and labelling what the program takes from it. Offsets are -1 for other files. */
#ifndef COLORGO_INPUT_H
#define COLORGO_INPUT_H

#include <stdio.h>

#include "term.h"

#pragma GCC visibility push(hidden)

extern struct cg_input cg_the_input;

void cg_input_begin(const struct cg_input *input);
/* For a run that has not yet used its input. */
void cg_input_replace(const struct cg_input *input);
void cg_streams_begin(void);

bool cg_is_input_file(uint64_t device, uint64_t inode);
bool cg_is_input_fd(int fd);

/* The offset of the next byte that each of these will give. A buffer has next up to end still unread. */
int64_t cg_fd_offset(int fd);
int64_t cg_buffer_offset(int fd, const char *next, const char *end);
int64_t cg_stream_offset(FILE *stream);

/* The last buffer's offset is remembered, to save system calls. Tell of whatever may have refilled it. */
void cg_buffer_consumed(size_t most);
void cg_buffer_moved(void);

struct cg_term cg_input_size(void);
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
/* Labels the start of a buffer that a longer input would have filled. */
void cg_input_label_past_end(void *to, size_t size);
/* All three, for a read that got fewer bytes than it asked for only if the input ended. */
void cg_input_deliver(void *to, int64_t offset, size_t got, size_t asked);

/* Pins a seek's distance, and returns the position that it aims at from offset. */
struct cg_term cg_input_seek(int64_t offset, struct cg_term distance, int whence);
/* An offset, with a label if the last seek led there. */
struct cg_term cg_input_position(int64_t offset);

/* The offset that the byte at address was read from, which may be past the end. */
int64_t cg_input_origin(const void *address);

#pragma GCC visibility pop

#endif
