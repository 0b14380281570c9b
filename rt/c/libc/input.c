#include "model.h"

#include "input.h"

#include <sys/stat.h>

#include "access.h"
#include "detour.h"
#include "field.h"
#include "kernel.h"
#include "part.h"
#include "socket.h"

/* How many bytes past the end a short read labels. The input grows further in further runs. */
enum { MAX_PAST_END = 128 };

struct cg_input cg_the_input;

struct cg_parts cg_parts;

/* By the part's number. */
static struct {
    cg_label length;
    bool was_read;
} known[CG_MAX_PARTS];

static __thread struct {
    struct {
        int fd;
        const char *next, *end;
        int64_t end_offset;
    } buffer;
    struct cg_term position;
    int64_t sought;
} last __attribute__((tls_model("initial-exec")));

static inline unsigned part_number(int64_t offset) {
    uint64_t number = (uint64_t)offset >> CG_PART_SHIFT;
    return number <= cg_parts.count ? number : 0;
}

static inline const struct cg_input *part_at(int64_t offset) {
    unsigned number = part_number(offset);
    return number ? &cg_parts.list[number - 1].input : &cg_the_input;
}

void cg_input_begin(const struct cg_input *input) {
    cg_the_input = *input;
    for (uint64_t number = 0; number <= cg_parts.count; number++) {
        int64_t start = number << CG_PART_SHIFT;
        known[number].length = cg_record(CG_INPUT_LENGTH, 64, 0, 0, 0, start, part_at(start)->length);
        known[number].was_read = false;
    }
    last.position = cg_fixed(64, 0);
    cg_buffer_moved();
    cg_fields_begin();
    cg_streams_begin();
    cg_cin_begin();
    cg_detours_begin();
}

void cg_input_replace(const struct cg_input *input) {
    cg_the_input = *input;
    cg_trace.records[known[0].length].value = input->length;
    cg_access_begin(); /* what it remembers may be of another run */
}

cg_label cg_input_length(void) { return cg_trace.labelling ? known[0].length : 0; }

void cg_trace_label_input(void *buffer, size_t offset, size_t size) {
    if (!cg_trace.labelling)
        return;
    cg_input_asked(offset, size);
    cg_input_label(buffer, offset, size);
    if (cg_the_input.delivery == CG_DELIVER_ARGUMENT) {
        cg_input_label_past_end((char *)buffer + size, offset, 1);
        cg_note_piece(offset, size, SIZE_MAX);
        size++;
    }
    cg_object_add_heap(buffer, size);
}

struct cg_term cg_part_is_present(const struct cg_part *part) {
    if (!part->input.length)
        return cg_fixed(1, 0);
    uint8_t value = part->input.bytes[0];
    return cg_is(cg_term(cg_record(CG_INPUT_BYTE, 8, 0, 0, 0, cg_part_start(part), value), 8, value), CG_SWITCH_ON);
}

void cg_label_text(char *copy, const struct cg_part *part, size_t after) {
    int64_t offset = cg_part_start(part) + cg_has_switch(part);
    size_t size = cg_input_left(offset);
    cg_input_asked(offset, size);
    cg_input_label(copy, offset, size);
    cg_input_label_past_end(copy + size, offset, after);
    cg_note_text(offset, size);
}

/* Finding offsets. */

static int64_t part_in_file(uint64_t device, uint64_t inode) {
    for (uint64_t number = 0; number <= cg_parts.count; number++) {
        const struct cg_input *part = part_at(number << CG_PART_SHIFT);
        if (inode == part->inode && device == part->device)
            return number << CG_PART_SHIFT;
    }
    return -1;
}

int64_t cg_input_of_file(uint64_t device, uint64_t inode) {
    int64_t start = part_in_file(device, inode);
    return start < 0 ? cg_detour_of_file(device, inode) : start;
}

int64_t cg_input_of_fd(int fd) {
    struct stat status;
    return fd >= 0 && cg_syscall(SYS_fstat, fd, &status) == 0 ? cg_input_of_file(status.st_dev, status.st_ino) : -1;
}

/* The offset after the bytes that a buffer holds of a descriptor. */
static int64_t offset_after(int fd, size_t buffered) {
    struct stat status;
    if (fd < 0 || cg_syscall(SYS_fstat, fd, &status) != 0 || S_ISCHR(status.st_mode))
        return -1;
    int64_t start = part_in_file(status.st_dev, status.st_ino);
    if (start >= 0) {
        int64_t position = cg_syscall(SYS_lseek, fd, 0, SEEK_CUR);
        return position < 0 ? -1 : cg_input_place(start, position);
    }
    if (S_ISSOCK(status.st_mode) && (start = cg_socket_place(fd, buffered)) >= 0)
        return start;
    start = cg_detour_offset(fd, &status, buffered);
    return start < 0 ? -1 : (int64_t)(start + buffered);
}

int64_t cg_fd_offset(int fd) { return offset_after(fd, 0); }

size_t cg_input_left(int64_t offset) {
    size_t length = part_at(offset)->length, position = cg_within_part(offset);
    return position < length ? length - position : 0;
}

bool cg_input_holds(int64_t offset, size_t size) {
    return cg_within_part(offset) <= part_at(offset)->length && size <= cg_input_left(offset);
}

const uint8_t *cg_input_bytes(int64_t offset) { return part_at(offset)->bytes + cg_within_part(offset); }
uint32_t cg_flat_offset(int64_t offset) { return part_at(offset)->start + cg_within_part(offset); }
bool cg_input_was_read(int64_t offset) { return known[part_number(offset)].was_read; }

static bool is_input(const void *bytes, int64_t offset, size_t size) {
    return size <= cg_input_left(offset) && cg_same_bytes(bytes, cg_input_bytes(offset), size);
}

/* Code without a model may have refilled the buffer, so its bytes have to bear out what is remembered. */
static bool buffer_is_remembered(int fd, const char *next, const char *end) {
    if (fd != last.buffer.fd || end != last.buffer.end || next < last.buffer.next || next >= end)
        return false;
    int64_t offset = last.buffer.end_offset - (end - next);
    return last.buffer.end_offset < 0 || is_input(next, offset, cg_least(end - next, 16));
}

static int64_t step_back(int64_t offset, int64_t distance) {
    return offset < 0 || (int64_t)cg_within_part(offset) < distance ? -1 : offset - distance;
}

int64_t cg_buffer_offset(int fd, const char *next, const char *end) {
    if (!buffer_is_remembered(fd, next, end)) {
        last.buffer.fd = fd;
        last.buffer.end = end;
        last.buffer.end_offset = offset_after(fd, end - next);
    }
    last.buffer.next = next;
    return step_back(last.buffer.end_offset, end - next);
}

void cg_buffer_consumed(size_t most) {
    bool holds_the_rest = cg_within_part(last.buffer.end_offset) == part_at(last.buffer.end_offset)->length && !cg_sockets_are_on();
    if (most > (size_t)(last.buffer.end - last.buffer.next) && !holds_the_rest)
        cg_buffer_moved();
}

void cg_buffer_moved(void) { last.buffer.end = last.buffer.next = NULL; }

int64_t cg_stream_offset(FILE *stream) {
    /* After ungetc of another byte than was read, glibc sets its buffer aside and reads from a second one. */
    enum { IN_BACKUP = 0x100 };
    if (!stream)
        return -1;
    if (stream->_fileno < 0)
        return cg_detour_stream_offset(stream);
    if (!(stream->_flags & IN_BACKUP))
        return cg_buffer_offset(stream->_fileno, stream->_IO_read_ptr, stream->_IO_read_end);
    int64_t offset = cg_buffer_offset(stream->_fileno, stream->_IO_save_base, stream->_IO_save_end);
    return step_back(offset, stream->_IO_read_end - stream->_IO_read_ptr);
}

/* The length. */

struct cg_term cg_input_size(int64_t offset) {
    return cg_term(known[part_number(offset)].length, 64, part_at(offset)->length);
}

struct cg_term cg_input_sought(void) { return last.position; }

struct cg_term cg_input_position(int64_t offset) {
    return last.position.label && last.sought == offset ? last.position : cg_fixed(64, cg_within_part(offset));
}

struct cg_term cg_input_has(int64_t offset) {
    return cg_combine(CG_ULT, cg_input_position(offset), cg_input_size(offset));
}

struct cg_term cg_input_available(int64_t offset, struct cg_term asked) {
    return cg_combine(CG_UMIN, cg_combine(CG_USUB_SAT, cg_input_size(offset), cg_input_position(offset)), asked);
}

struct cg_term cg_input_seek(int64_t offset, struct cg_term distance, int whence) {
    cg_pin(CG_USE_SEEK, distance.label, distance.value);
    struct cg_term origin = whence == SEEK_END ? cg_input_size(offset) : cg_fixed(64, 0);
    if (whence == SEEK_CUR)
        origin = cg_input_position(offset);
    last.position = cg_combine(CG_ADD, origin, distance);
    last.sought = (int64_t)last.position.value < 0 ? -1 : cg_input_place(offset, last.position.value);
    return last.position;
}

/* The bytes. */

void cg_input_asked(int64_t offset, size_t size) {
    if (offset < 0)
        return;
    struct cg_trace_header *header = cg_trace.header;
    size_t got = cg_least(size, cg_input_left(offset));
    header->flags |= CG_TRACE_INPUT_READ;
    if (got) {
        known[part_number(offset)].was_read = true;
        if (cg_flat_offset(offset) + got > header->bytes_read)
            header->bytes_read = cg_flat_offset(offset) + got;
    }
    if (got < size) {
        size_t others = cg_the_input.start + cg_the_input.length - part_at(offset)->length;
        uint32_t end = cg_least(others + cg_within_part(offset) + cg_least(size, UINT32_MAX), UINT32_MAX);
        if (end > header->wanted)
            header->wanted = end;
    }
}

struct cg_term cg_input_char(int64_t offset) {
    if (offset < 0)
        return cg_fixed(32, EOF);
    cg_input_asked(offset, 1);
    int value = cg_input_left(offset) ? *cg_input_bytes(offset) : EOF;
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

void cg_input_label_past_end(void *to, int64_t offset, size_t size) {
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
        label_bytes(to, cg_input_place(offset, part_at(offset)->length), size);
}

void cg_input_deliver(void *to, int64_t offset, size_t got, size_t asked) {
    cg_input_asked(offset, asked);
    cg_input_label(to, offset, got);
    if (to && offset >= 0 && got < asked && cg_within_part(offset) + got == part_at(offset)->length)
        cg_input_label_past_end((char *)to + got, offset, asked - got);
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

int64_t cg_input_source(const void *address) {
    enum { MAX_OPERATIONS = 12, CASE_BIT = 0x20 };
    const struct cg_record *record = &cg_trace.records[cg_shadow_load(address, 1)];
    for (int i = 0; i < MAX_OPERATIONS && record->op != CG_INPUT_BYTE && record->op != CG_INPUT_CHAR; i++) {
        if (!record->a && !record->b)
            return -1;
        record = &cg_trace.records[record->a ? record->a : record->b];
    }
    bool kept = (uint8_t)(record->value | CASE_BIT) == (*(const uint8_t *)address | CASE_BIT);
    return kept && (record->op == CG_INPUT_BYTE || record->op == CG_INPUT_CHAR) ? (int64_t)record->constant : -1;
}
