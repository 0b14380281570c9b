#include "model.h"

#include "detour.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "input.h"
#include "kernel.h"

enum { MAX_CHANNELS = 16, MAX_PIECES = 64 };

/* A file, a pipe or a socket, or with a device of zero a stream in memory. */
struct channel {
    uint64_t device, writer, reader; /* inodes, or the stream's address */
    uint64_t written;                /* since the first piece */
    uint64_t read_function;          /* tells a stream from a later one at its address */
    char **buffer;
};

struct piece {
    const struct channel *channel;
    uint64_t position, size;
    int64_t offset;
};

/* It lies in the trace, which children share. */
static struct {
    unsigned num_channels, num_pieces;
    struct channel channels[MAX_CHANNELS];
    struct piece pieces[MAX_PIECES];
} *table;

void cg_detours_begin(void) {
    if ((table = cg_reserve_data(sizeof *table)))
        table->num_channels = table->num_pieces = 0;
}

static struct channel *find(uint64_t device, uint64_t inode, bool for_writing) {
    for (unsigned i = table ? cg_least(table->num_channels, MAX_CHANNELS) : 0; i--;) {
        struct channel *c = &table->channels[i];
        if (c->device == device && (for_writing ? c->writer : c->reader) == inode)
            return c;
    }
    return NULL;
}

static struct channel *add(struct channel channel) {
    unsigned index = table ? __atomic_fetch_add(&table->num_channels, 1, __ATOMIC_RELAXED) : MAX_CHANNELS;
    if (index >= MAX_CHANNELS)
        return NULL;
    table->channels[index] = channel;
    return &table->channels[index];
}

static unsigned num_pieces(void) { return cg_least(table->num_pieces, MAX_PIECES); }

static void add_piece(struct piece piece) {
    struct piece *last = &table->pieces[num_pieces() ? num_pieces() - 1 : 0];
    if (num_pieces() && last->channel == piece.channel && last->position + last->size == piece.position &&
        last->offset + (int64_t)last->size == piece.offset) {
        last->size += piece.size;
        return;
    }
    unsigned index = __atomic_fetch_add(&table->num_pieces, 1, __ATOMIC_RELAXED);
    if (index < MAX_PIECES)
        table->pieces[index] = piece;
}

static void note_pieces(const struct channel *channel, uint64_t position, const uint8_t *bytes, size_t size) {
    enum { MOST_OTHER_BYTES = 256 };
    for (size_t at = 0, others = 0; at < size && others < MOST_OTHER_BYTES;) {
        int64_t offset = cg_input_origin(bytes + at);
        size_t length = 0, most = offset < 0 ? 0 : cg_least(size - at, cg_input_left(offset));
        while (length < most && bytes[at + length] == cg_input_bytes(offset)[length])
            length++;
        if (length)
            add_piece((struct piece){channel, position + at, length, offset});
        others += !length, at += length ? length : 1;
    }
}

/* The position after a piece counts as its end, where a longer input would go on. */
static int64_t offset_at(const struct channel *channel, uint64_t position) {
    for (unsigned i = channel ? num_pieces() : 0; i--;) {
        const struct piece *piece = &table->pieces[i];
        if (piece->channel == channel && position - piece->position <= piece->size)
            return piece->offset + (position - piece->position);
    }
    return -1;
}

/* Descriptors. */

void cg_detour_write(int fd, size_t buffered, const void *bytes, size_t size) {
    struct stat status;
    bool labelled = cg_shadow_any(bytes, size);
    if (!table || (!labelled && !table->num_channels) || cg_syscall(SYS_fstat, fd, &status) != 0 || S_ISCHR(status.st_mode))
        return;
    struct channel *channel = find(status.st_dev, status.st_ino, true);
    if (!channel && labelled && !S_ISSOCK(status.st_mode))
        channel = add((struct channel){.device = status.st_dev, .writer = status.st_ino, .reader = status.st_ino});
    if (!channel)
        return;
    uint64_t position = channel->written;
    if (S_ISREG(status.st_mode))
        position = buffered + (cg_syscall(SYS_fcntl, fd, F_GETFL) & O_APPEND ? status.st_size : cg_syscall(SYS_lseek, fd, 0, SEEK_CUR));
    if (labelled)
        note_pieces(channel, position, bytes, size);
    channel->written += size;
}

void cg_detour_pair(const int ends[2]) {
    struct stat status[2];
    if (cg_syscall(SYS_fstat, ends[0], &status[0]) == 0 && cg_syscall(SYS_fstat, ends[1], &status[1]) == 0)
        for (int i = 0; i < 2; i++)
            add((struct channel){.device = status[i].st_dev, .writer = status[i].st_ino, .reader = status[!i].st_ino});
}

int64_t cg_detour_of_file(uint64_t device, uint64_t inode) {
    int64_t offset = offset_at(find(device, inode, false), 0);
    return offset >= 0 && cg_within_part(offset) == 0 ? offset : -1;
}

int64_t cg_detour_offset(int fd, const struct stat *status, size_t buffered) {
    enum { PATIENCE = 20 }; /* milliseconds */
    if (S_ISREG(status->st_mode)) {
        const struct channel *channel = find(status->st_dev, status->st_ino, false);
        return channel ? offset_at(channel, cg_syscall(SYS_lseek, fd, 0, SEEK_CUR) - buffered) : -1;
    }
    /* The writer may have yet to run. The read would wait for it too. */
    if (!buffered && cg_concurrent() && !(cg_syscall(SYS_fcntl, fd, F_GETFL) & O_NONBLOCK))
        cg_syscall(SYS_poll, &((struct pollfd){.fd = fd, .events = POLLIN}), 1, PATIENCE);
    const struct channel *channel = find(status->st_dev, status->st_ino, false);
    int unread = 0;
    if (!channel || cg_syscall(SYS_ioctl, fd, FIONREAD, &unread) != 0)
        return -1;
    return offset_at(channel, channel->written - unread - buffered);
}

/* Streams in memory. */

/* In glibc's stream with a cookie, it follows the table of methods and the cookie. */
static uint64_t read_function_of(const FILE *stream) { return ((const uint64_t *)(stream + 1))[2]; }

static long position_in(FILE *stream) {
    int saved_errno = errno;
    long position = ftell(stream);
    errno = saved_errno;
    return position;
}

void cg_detour_open_memory(FILE *stream, const void *bytes, size_t size) {
    const struct channel *channel = add((struct channel){.writer = (uintptr_t)stream, .reader = (uintptr_t)stream, .read_function = read_function_of(stream)});
    if (channel && bytes && cg_shadow_any(bytes, size))
        note_pieces(channel, 0, bytes, size);
}

void cg_detour_open_buffer(FILE *stream, char **buffer) { add((struct channel){.writer = (uintptr_t)stream, .buffer = buffer}); }

int64_t cg_detour_stream_offset(FILE *stream) {
    const struct channel *channel = find(0, (uintptr_t)stream, false);
    return channel && channel->read_function == read_function_of(stream) ? offset_at(channel, position_in(stream)) : -1;
}

void cg_detour_write_stream(FILE *stream, const void *bytes, size_t size) {
    const struct channel *channel = find(0, (uintptr_t)stream, true);
    if (!channel || (!channel->buffer && stream->_fileno >= 0))
        cg_detour_write(stream->_fileno, cg_pending(stream), bytes, size);
    else if (channel->buffer && cg_shadow_any(bytes, size))
        note_pieces(channel, cg_pending(stream), bytes, size);
    else if (cg_shadow_any(bytes, size) && channel->read_function == read_function_of(stream))
        note_pieces(channel, position_in(stream), bytes, size);
}

/* Outside code may have closed a stream, so that its buffer is gone and another has its address. */
static bool is_readable(const void *start, size_t size) {
    uintptr_t page = (uintptr_t)start & ~(CG_PAGE - 1);
    return cg_syscall(SYS_msync, page, (uintptr_t)start + size - page, MS_ASYNC) == 0;
}

void cg_detour_flushed(const FILE *stream, size_t size, bool closed) {
    struct channel *channel = find(0, (uintptr_t)stream, true);
    if (!channel)
        return;
    if (channel->buffer && is_readable(channel->buffer, sizeof *channel->buffer) && is_readable(*channel->buffer, size)) {
        cg_shadow_clear(channel->buffer, sizeof *channel->buffer);
        cg_shadow_clear(*channel->buffer, size);
        for (const struct piece *piece = table->pieces; piece < table->pieces + num_pieces(); piece++)
            if (piece->channel == channel && piece->position + piece->size <= size)
                cg_input_label(*channel->buffer + piece->position, piece->offset, piece->size);
    }
    if (closed)
        channel->writer = channel->reader = 0;
}
