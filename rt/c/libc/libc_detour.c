/* Models of the calls that send input on a detour. */
#include "model.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include "detour.h"
#include "kernel.h"

#undef fwrite_unlocked

#define WRITE_MODEL(type, name, parameters, arguments, note) \
    CG_MODEL(type, name, parameters) {                       \
        if (cg_trace.labelling)                              \
            note;                                            \
        return name arguments;                               \
    }

static void write_parts(int fd, const struct iovec *parts, size_t count) {
    for (size_t i = 0, before = 0; i < count && i < UIO_MAXIOV; before += parts[i++].iov_len)
        cg_detour_write(fd, before, parts[i].iov_base, parts[i].iov_len);
}

static void write_at(int fd, const void *bytes, size_t size, off_t position) {
    cg_detour_write(fd, position - cg_syscall(SYS_lseek, fd, 0, SEEK_CUR), bytes, size);
}

static void write_character(struct cg_term c, FILE *stream) {
    char byte = c.value;
    cg_store(&byte, cg_resize(c, 8));
    cg_detour_write_stream(stream, &byte, 1);
    cg_shadow_clear(&byte, 1);
}

WRITE_MODEL(ssize_t, write, (int fd, const void *bytes, size_t size), (fd, bytes, size), cg_detour_write(fd, 0, bytes, size))
WRITE_MODEL(ssize_t, pwrite, (int fd, const void *bytes, size_t size, off_t at), (fd, bytes, size, at), write_at(fd, bytes, size, at))
WRITE_MODEL(ssize_t, writev, (int fd, const struct iovec *parts, int count), (fd, parts, count), write_parts(fd, parts, count < 0 ? 0 : count))
WRITE_MODEL(ssize_t, send, (int fd, const void *bytes, size_t size, int flags), (fd, bytes, size, flags), cg_detour_write(fd, 0, bytes, size))
WRITE_MODEL(ssize_t, sendto, (int fd, const void *bytes, size_t size, int flags, const struct sockaddr *to, socklen_t to_size),
            (fd, bytes, size, flags, to, to_size), cg_detour_write(fd, 0, bytes, size))
WRITE_MODEL(ssize_t, sendmsg, (int fd, const struct msghdr *header, int flags), (fd, header, flags),
            write_parts(fd, header->msg_iov, header->msg_iovlen))
WRITE_MODEL(size_t, fwrite, (const void *bytes, size_t size, size_t count, FILE *stream), (bytes, size, count, stream),
            cg_detour_write_stream(stream, bytes, size * count))
WRITE_MODEL(size_t, fwrite_unlocked, (const void *bytes, size_t size, size_t count, FILE *stream), (bytes, size, count, stream),
            cg_detour_write_stream(stream, bytes, size * count))
WRITE_MODEL(int, fputs, (const char *text, FILE *stream), (text, stream), cg_detour_write_stream(stream, text, cg_string_length(text)))
WRITE_MODEL(int, fputc, (int c, FILE *stream), (c, stream), write_character(CG_ARG(0, c), stream))

CG_MODEL(int, socketpair, (int family, int type, int protocol, int ends[2])) {
    CG_UNLESS_LABELLING(socketpair(family, type, protocol, ends));
    int result = socketpair(family, type, protocol, ends);
    if (result == 0)
        cg_detour_pair(ends);
    return result;
}

CG_MODEL(FILE *, fmemopen, (void *bytes, size_t size, const char *mode)) {
    CG_UNLESS_LABELLING(fmemopen(bytes, size, mode));
    FILE *stream = fmemopen(bytes, size, mode);
    if (stream)
        cg_detour_open_memory(stream, *mode == 'w' ? NULL : bytes, size);
    return stream;
}

CG_MODEL(FILE *, open_memstream, (char **buffer, size_t *size)) {
    CG_UNLESS_LABELLING(open_memstream(buffer, size));
    FILE *stream = open_memstream(buffer, size);
    if (stream)
        cg_detour_open_buffer(stream, buffer);
    return stream;
}

#define FLUSH_MODEL(name, closes)                    \
    CG_MODEL(int, name, (FILE *stream)) {            \
        if (!cg_trace.labelling || !stream)          \
            return name(stream);                     \
        size_t written = cg_pending(stream);         \
        int result = name(stream);                   \
        cg_detour_flushed(stream, written, closes);  \
        return result;                               \
    }

FLUSH_MODEL(fflush, false)
FLUSH_MODEL(fclose, true)

CG_MODEL(int, setenv, (const char *name, const char *value, int overwrite)) {
    CG_UNLESS_LABELLING(setenv(name, value, overwrite));
    int result = setenv(name, value, overwrite);
    char *copy = result == 0 ? getenv(name) : NULL;
    size_t size = copy ? cg_string_length(value) + 1 : 0;
    if (copy && cg_string_length(copy) + 1 == size && cg_same_bytes(copy, value, size))
        cg_shadow_copy(copy, value, size);
    return result;
}
