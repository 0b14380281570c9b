/* Models of the calls on file descriptors. The input is recognised by its inode, so open and dup need none. */
#include "model.h"

#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "input.h"

ssize_t __read_chk(int, void *, size_t, size_t);
ssize_t __pread_chk(int, void *, size_t, off_t, size_t);
ssize_t __recv_chk(int, void *, size_t, size_t, int);
ssize_t __recvfrom_chk(int, void *, size_t, size_t, int, struct sockaddr *, socklen_t *);

struct reading {
    struct cg_term buffer, size;
    int64_t offset;
};

/* Pins come before the call, in which a sanitizer may end the run. */
static struct reading begin_read(void *buffer, size_t size, int64_t offset) {
    struct reading reading = {CG_ARG(1, buffer), CG_ARG(2, size), offset};
    cg_pin_size(buffer, size, reading.size.label);
    cg_pin_pointer(CG_USE_STORE, reading.buffer, size);
    return reading;
}

static ssize_t end_read(const struct reading *reading, ssize_t got) {
    if (got < 0)
        return got;
    cg_input_deliver(cg_address(reading->buffer), reading->offset, got, reading->size.value);
    return cg_result(got, reading->offset < 0 ? reading->size : cg_input_available(reading->offset, reading->size));
}

static int64_t offset_given(int fd, struct cg_term offset) {
    int64_t start = (int64_t)offset.value < 0 ? -1 : cg_input_of_fd(fd);
    return start < 0 ? -1 : cg_input_place(start, cg_input_seek(start, offset, SEEK_SET).value);
}

CG_MODEL(ssize_t, read, (int fd, void *buffer, size_t size)) {
    CG_UNLESS_LABELLING(read(fd, buffer, size));
    struct reading reading = begin_read(buffer, size, cg_fd_offset(fd));
    return end_read(&reading, read(fd, buffer, size));
}

CG_MODEL(ssize_t, __read_chk, (int fd, void *buffer, size_t size, size_t room)) {
    CG_UNLESS_LABELLING(__read_chk(fd, buffer, size, room));
    struct reading reading = begin_read(buffer, size, cg_fd_offset(fd));
    return end_read(&reading, __read_chk(fd, buffer, size, room));
}

CG_MODEL(ssize_t, pread, (int fd, void *buffer, size_t size, off_t offset)) {
    CG_UNLESS_LABELLING(pread(fd, buffer, size, offset));
    struct reading reading = begin_read(buffer, size, offset_given(fd, CG_ARG(3, offset)));
    return end_read(&reading, pread(fd, buffer, size, offset));
}

CG_MODEL(ssize_t, __pread_chk, (int fd, void *buffer, size_t size, off_t offset, size_t room)) {
    CG_UNLESS_LABELLING(__pread_chk(fd, buffer, size, offset, room));
    struct reading reading = begin_read(buffer, size, offset_given(fd, CG_ARG(3, offset)));
    return end_read(&reading, __pread_chk(fd, buffer, size, offset, room));
}

/* With MSG_TRUNC the result may be more than was stored. */
#define RECEIVE_MODEL(name, parameters, arguments)                           \
    CG_MODEL(ssize_t, name, parameters) {                                    \
        CG_UNLESS_LABELLING(name arguments);                                 \
        struct reading reading = begin_read(buffer, size, cg_fd_offset(fd)); \
        ssize_t got = name arguments;                                        \
        end_read(&reading, got > 0 && (size_t)got > size ? (ssize_t)size : got); \
        return got > 0 && (size_t)got > size ? (ssize_t)cg_concrete_result(got) : got; \
    }

RECEIVE_MODEL(recv, (int fd, void *buffer, size_t size, int flags), (fd, buffer, size, flags))
RECEIVE_MODEL(__recv_chk, (int fd, void *buffer, size_t size, size_t room, int flags), (fd, buffer, size, room, flags))
RECEIVE_MODEL(recvfrom, (int fd, void *buffer, size_t size, int flags, struct sockaddr *from, socklen_t *from_size),
              (fd, buffer, size, flags, from, from_size))
RECEIVE_MODEL(__recvfrom_chk, (int fd, void *buffer, size_t size, size_t room, int flags, struct sockaddr *from, socklen_t *from_size),
              (fd, buffer, size, room, flags, from, from_size))

/* A program's own read may get its bytes this way. */
CG_MODEL(long, syscall, (long number, long a, long b, long c, long d, long e, long f)) {
    if (!cg_trace.labelling || (number != SYS_read && number != SYS_pread64))
        return syscall(number, a, b, c, d, e, f);
    struct reading reading = {CG_ARG(2, b), CG_ARG(3, c), number == SYS_read ? cg_fd_offset(a) : offset_given(a, CG_ARG(4, d))};
    return end_read(&reading, syscall(number, a, b, c, d));
}

static ssize_t end_scatter(const struct iovec *parts, int count, int64_t offset, ssize_t got) {
    if (got < 0)
        return got;
    size_t done = 0, asked = 0;
    for (int i = 0; i < count; i++) {
        size_t here = cg_least(parts[i].iov_len, got - done);
        cg_input_deliver(parts[i].iov_base, offset < 0 ? -1 : (int64_t)(offset + asked), here, parts[i].iov_len);
        done += here;
        asked += parts[i].iov_len;
    }
    return offset < 0 ? got : (ssize_t)cg_result(got, cg_input_available(offset, cg_fixed(64, asked)));
}

CG_MODEL(ssize_t, readv, (int fd, const struct iovec *parts, int count)) {
    CG_UNLESS_LABELLING(readv(fd, parts, count));
    int64_t offset = cg_fd_offset(fd);
    return end_scatter(parts, count, offset, readv(fd, parts, count));
}

CG_MODEL(ssize_t, recvmsg, (int fd, struct msghdr *header, int flags)) {
    CG_UNLESS_LABELLING(recvmsg(fd, header, flags));
    int64_t offset = cg_fd_offset(fd);
    ssize_t got = recvmsg(fd, header, flags);
    return got < 0 ? got : end_scatter(header->msg_iov, header->msg_iovlen, offset, got);
}

CG_MODEL(int, recvmmsg, (int fd, struct mmsghdr *many, unsigned count, int flags, struct timespec *limit)) {
    CG_UNLESS_LABELLING(recvmmsg(fd, many, count, flags, limit));
    int64_t offset = cg_fd_offset(fd);
    int got = recvmmsg(fd, many, count, flags, limit);
    if (got > 0)
        end_scatter(many->msg_hdr.msg_iov, many->msg_hdr.msg_iovlen, offset, many->msg_len);
    return cg_concrete_result(got);
}

CG_MODEL(ssize_t, preadv, (int fd, const struct iovec *parts, int count, off_t position)) {
    CG_UNLESS_LABELLING(preadv(fd, parts, count, position));
    int64_t offset = offset_given(fd, CG_ARG(3, position));
    return end_scatter(parts, count, offset, preadv(fd, parts, count, position));
}

CG_MODEL(off_t, lseek, (int fd, off_t distance, int whence)) {
    CG_UNLESS_LABELLING(lseek(fd, distance, whence));
    int64_t offset = cg_fd_offset(fd);
    if (offset < 0)
        return lseek(fd, distance, whence);
    struct cg_term position = cg_input_seek(offset, CG_ARG(1, distance), whence);
    cg_buffer_moved();
    struct cg_term result = cg_choose(cg_combine_fixed(CG_SLT, position, 0), cg_fixed(64, -1), position);
    return cg_result(lseek(fd, distance, whence), result);
}

static int end_stat(struct stat *status, int result) {
    if (result != 0)
        return result;
    cg_shadow_clear(status, sizeof *status);
    int64_t start = cg_input_of_file(status->st_dev, status->st_ino);
    if (start >= 0) {
        cg_input_asked(start, 0);
        cg_store(&status->st_size, cg_input_size(start));
    }
    return result;
}

CG_MODEL(int, fstat, (int fd, struct stat *status)) {
    CG_UNLESS_LABELLING(fstat(fd, status));
    return end_stat(status, fstat(fd, status));
}

CG_MODEL(int, stat, (const char *path, struct stat *status)) {
    CG_UNLESS_LABELLING(stat(path, status));
    return end_stat(status, stat(path, status));
}

CG_MODEL(int, lstat, (const char *path, struct stat *status)) {
    CG_UNLESS_LABELLING(lstat(path, status));
    return end_stat(status, lstat(path, status));
}

CG_MODEL(int, fstatat, (int folder, const char *path, struct stat *status, int flags)) {
    CG_UNLESS_LABELLING(fstatat(folder, path, status, flags));
    return end_stat(status, fstatat(folder, path, status, flags));
}

CG_MODEL(void *, mmap, (void *hint, size_t size, int protection, int flags, int fd, off_t position)) {
    CG_UNLESS_LABELLING(mmap(hint, size, protection, flags, fd, position));
    struct cg_term asked = CG_ARG(1, size);
    int64_t offset = flags & MAP_ANONYMOUS ? -1 : offset_given(fd, CG_ARG(5, position));
    void *mapping = mmap(hint, size, protection, flags, fd, position);
    if (offset >= 0)
        cg_input_asked(offset, size);
    /* Mapping an empty file fails, and only its size tells why. Any address stands for success. */
    if (mapping == MAP_FAILED) {
        struct cg_term failure = cg_fixed(64, (uintptr_t)MAP_FAILED), success = cg_fixed(64, 1 << 30);
        return cg_pointer_result(mapping, cg_choose(cg_is(asked, 0), failure, success));
    }
    cg_shadow_clear(mapping, size);
    if (offset >= 0 && protection & PROT_READ) {
        size_t present = cg_least(size, cg_input_left(offset));
        cg_object_add_heap(mapping, present);
        cg_input_label(mapping, offset, present);
    }
    return mapping;
}

CG_MODEL(int, munmap, (void *mapping, size_t size)) {
    CG_UNLESS_LABELLING(munmap(mapping, size));
    int result = munmap(mapping, size);
    if (result == 0) {
        cg_object_remove_heap(mapping);
        cg_shadow_clear(mapping, size);
    }
    return result;
}
