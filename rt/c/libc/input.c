#include "model.h"

#include "input.h"

#include <sys/stat.h>

#include "access.h"
#include "field.h"
#include "kernel.h"

/* How many bytes past the end a short read labels. The input grows further in further runs. */
enum { MAX_PAST_END = 128 };

struct cg_input cg_the_input;

static cg_label length_label;

static __thread struct {
    struct {
        int fd;
        const char *next, *end;
        int64_t end_offset;
    } buffer;
    struct cg_term position;
} last __attribute__((tls_model("initial-exec")));

void cg_input_begin(const struct cg_input *input) {
    cg_the_input = *input;
    length_label = cg_record(CG_INPUT_LENGTH, 64, 0, 0, 0, 0, input->length);
    last.position = cg_fixed(64, 0);
    cg_buffer_moved();
    cg_fields_begin();
    cg_streams_begin();
}

void cg_input_replace(const struct cg_input *input) {
    cg_the_input = *input;
    cg_trace.records[length_label].value = input->length;
    cg_access_begin(); /* what it remembers may be of another run */
}

cg_label cg_input_length(void) { return cg_trace.labelling ? length_label : 0; }

void cg_trace_label_input(void *buffer, size_t offset, size_t size) {
    if (!cg_trace.labelling)
        return;
    cg_input_asked(offset, size);
    cg_input_label(buffer, offset, size);
    if (cg_the_input.delivery == CG_DELIVER_ARGUMENT) {
        cg_input_label_past_end((char *)buffer + size, 1);
        cg_note_piece(offset, size, SIZE_MAX);
        size++;
    }
    cg_object_add_heap(buffer, size);
}

/* Finding offsets. */

bool cg_is_input_file(uint64_t device, uint64_t inode) {
    return inode == cg_the_input.inode && device == cg_the_input.device;
}

bool cg_is_input_fd(int fd) {
    struct stat status;
    return fd >= 0 && cg_syscall(SYS_fstat, fd, &status) == 0 && cg_is_input_file(status.st_dev, status.st_ino);
}

int64_t cg_fd_offset(int fd) {
    int64_t offset = cg_is_input_fd(fd) ? cg_syscall(SYS_lseek, fd, 0, SEEK_CUR) : -1;
    return offset < 0 ? -1 : offset;
}

size_t cg_input_left(int64_t offset) {
    return (uint64_t)offset < cg_the_input.length ? cg_the_input.length - offset : 0;
}

static bool is_input(const void *bytes, int64_t offset, size_t size) {
    return size <= cg_input_left(offset) && cg_same_bytes(bytes, cg_the_input.bytes + offset, size);
}

/* Code without a model may have refilled the buffer, so its bytes have to bear out what is remembered. */
static bool buffer_is_remembered(int fd, const char *next, const char *end) {
    if (fd != last.buffer.fd || end != last.buffer.end || next < last.buffer.next || next >= end)
        return false;
    int64_t offset = last.buffer.end_offset - (end - next);
    return last.buffer.end_offset < 0 || is_input(next, offset, cg_least(end - next, 16));
}

int64_t cg_buffer_offset(int fd, const char *next, const char *end) {
    if (!buffer_is_remembered(fd, next, end)) {
        last.buffer.fd = fd;
        last.buffer.end = end;
        last.buffer.end_offset = cg_fd_offset(fd);
    }
    last.buffer.next = next;
    return last.buffer.end_offset < end - next ? -1 : last.buffer.end_offset - (end - next);
}

void cg_buffer_consumed(size_t most) {
    bool holds_the_rest = last.buffer.end_offset == (int64_t)cg_the_input.length;
    if (most > (size_t)(last.buffer.end - last.buffer.next) && !holds_the_rest)
        cg_buffer_moved();
}

void cg_buffer_moved(void) { last.buffer.end = last.buffer.next = NULL; }

int64_t cg_stream_offset(FILE *stream) {
    /* After ungetc of another byte than was read, glibc sets its buffer aside and reads from a second one. */
    enum { IN_BACKUP = 0x100 };
    if (!stream)
        return -1;
    if (!(stream->_flags & IN_BACKUP))
        return cg_buffer_offset(stream->_fileno, stream->_IO_read_ptr, stream->_IO_read_end);
    int64_t offset = cg_buffer_offset(stream->_fileno, stream->_IO_save_base, stream->_IO_save_end);
    int64_t pushed = stream->_IO_read_end - stream->_IO_read_ptr;
    return offset < pushed ? -1 : offset - pushed;
}

/* The length. */

struct cg_term cg_input_size(void) { return cg_term(length_label, 64, cg_the_input.length); }

struct cg_term cg_input_position(int64_t offset) {
    return last.position.label && last.position.value == (uint64_t)offset ? last.position : cg_fixed(64, offset);
}

struct cg_term cg_input_has(int64_t offset) { return cg_combine(CG_ULT, cg_input_position(offset), cg_input_size()); }

struct cg_term cg_input_available(int64_t offset, struct cg_term asked) {
    return cg_combine(CG_UMIN, cg_combine(CG_USUB_SAT, cg_input_size(), cg_input_position(offset)), asked);
}

struct cg_term cg_input_seek(int64_t offset, struct cg_term distance, int whence) {
    cg_pin(CG_USE_SEEK, distance.label, distance.value);
    struct cg_term origin = whence == SEEK_END ? cg_input_size() : cg_fixed(64, 0);
    if (whence == SEEK_CUR)
        origin = cg_input_position(offset);
    return last.position = cg_combine(CG_ADD, origin, distance);
}

/* The bytes. */

void cg_input_asked(int64_t offset, size_t size) {
    if (offset < 0)
        return;
    struct cg_trace_header *header = cg_trace.header;
    size_t got = cg_least(size, cg_input_left(offset));
    uint32_t end = cg_least(offset + cg_least(size, UINT32_MAX), UINT32_MAX);
    header->flags |= CG_TRACE_INPUT_READ;
    if (got && offset + got > header->bytes_read)
        header->bytes_read = offset + got;
    if (got < size && end > header->wanted)
        header->wanted = end;
}

struct cg_term cg_input_char(int64_t offset) {
    if (offset < 0)
        return cg_fixed(32, EOF);
    cg_input_asked(offset, 1);
    int value = cg_input_left(offset) ? cg_the_input.bytes[offset] : EOF;
    return cg_term(cg_record(CG_INPUT_CHAR, 32, 0, 0, 0, offset, value), 32, value);
}

static void label_bytes(uint8_t *to, size_t offset, size_t size) {
    if (cg_trace.labelling)
        cg_shadow_store_input(to, size, offset);
}

void cg_input_label(void *to, int64_t offset, size_t size) {
    if (size && is_input(to, offset, size))
        label_bytes(to, offset, size);
    else
        cg_shadow_clear(to, size);
}

void cg_input_label_past_end(void *to, size_t size) {
    /* The program may have asked for more than its buffer holds. */
    struct cg_object object;
    uintptr_t at = (uintptr_t)to;
    if (cg_object_find(at, &object))
        size = cg_least(size, object.base + object.size - at);
    else
        size = cg_least(size, cg_round_to_pages(at) - at);
    size = cg_least(size, MAX_PAST_END);
    /* A buffer that is being reused keeps the labels of its earlier contents. */
    if (size && !cg_shadow_any(to, size))
        label_bytes(to, cg_the_input.length, size);
}

void cg_input_deliver(void *to, int64_t offset, size_t got, size_t asked) {
    cg_input_asked(offset, asked);
    cg_input_label(to, offset, got);
    if (to && offset >= 0 && got < asked && offset + got == cg_the_input.length)
        cg_input_label_past_end((char *)to + got, asked - got);
}

int64_t cg_input_origin(const void *address) {
    const struct cg_record *record = &cg_trace.records[cg_shadow_load(address, 1)];
    while ((record->op == CG_EXTRACT && record->constant == 0) || record->op == CG_ZEXT || record->op == CG_SEXT) {
        if (record->width < 8)
            return -1;
        record = &cg_trace.records[record->a];
    }
    return record->op == CG_INPUT_BYTE || record->op == CG_INPUT_CHAR ? (int64_t)record->constant : -1;
}
