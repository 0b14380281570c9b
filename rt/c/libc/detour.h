/* Input that the program writes to a file, a pipe, a socket pair or a stream in memory, and reads back. Pieces of the input are
   noted as they are written, so that the models of reading find them to be the input. Values computed from it are lost. */
#ifndef COLORGO_DETOUR_H
#define COLORGO_DETOUR_H

#include <stdio.h>
#include <sys/stat.h>

#include "term.h"

#pragma GCC visibility push(hidden)

void cg_detours_begin(void);

/* The bytes that have been written to a stream's buffer. */
static inline size_t cg_pending(const FILE *stream) { return stream->_IO_write_ptr - stream->_IO_write_base; }

/* Call these before the write, since another process may read at once. */
void cg_detour_write(int fd, size_t buffered, const void *bytes, size_t size);
void cg_detour_write_stream(FILE *stream, const void *bytes, size_t size);

void cg_detour_pair(const int ends[2]);
/* A stream that reads these bytes, and one that will write to *buffer. */
void cg_detour_open_memory(FILE *stream, const void *bytes, size_t size);
void cg_detour_open_buffer(FILE *stream, char **buffer);
/* Labels that buffer, of which so much was written. It does not look into the stream. */
void cg_detour_flushed(const FILE *stream, size_t size, bool closed);

/* These return offsets in the input, or -1: where a file starts that is a copy of a part, and which byte comes next. */
int64_t cg_detour_of_file(uint64_t device, uint64_t inode);
int64_t cg_detour_offset(int fd, const struct stat *status, size_t buffered);
int64_t cg_detour_stream_offset(FILE *stream);

#pragma GCC visibility pop

#endif
