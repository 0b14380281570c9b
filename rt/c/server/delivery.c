/* Putting an input where the program will look for it. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "control.h"
#include "kernel.h"
#include "reserve.h"
#include "trace.h"

/* The kernel passes no longer argument, so a longer input could not be replayed. */
#define MAX_ARGUMENT (128 << 10)
#define UNKNOWN_SIZE SIZE_MAX

/* What outlasts a restore. */
static struct {
    size_t file_size;
    struct stat file;
    char argument[MAX_ARGUMENT];
} *lasting;

void cg_delivery_init(void) {
    if (!(lasting = cg_reserve(sizeof *lasting)))
        cg_fail(ENOMEM);
    lasting->file_size = UNKNOWN_SIZE;
    cg_syscall(SYS_fstat, cg_fd(CG_SLOT_INPUT), &lasting->file);
}

void cg_input_touched(void) { lasting->file_size = UNKNOWN_SIZE; }

static void write_file(long fd, const struct cg_input *input) {
    if (lasting->file_size > input->length)
        cg_syscall(SYS_ftruncate, fd, input->length);
    for (size_t done = 0; done < input->length;) {
        long written = cg_syscall(SYS_pwrite64, fd, input->bytes + done, input->length - done, done);
        if (written <= 0)
            cg_fail(-written);
        done += written;
    }
    lasting->file_size = input->length;
}

/* The last run may have removed the file, or put something else in its place. */
static void reopen_named_file(const char *path) {
    int flags = O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK;
    long fd = cg_syscall(SYS_open, path, flags, 0600);
    if (fd < 0) {
        cg_syscall(SYS_unlink, path);
        cg_syscall(SYS_rmdir, path);
        fd = cg_syscall(SYS_open, path, flags, 0600);
    }
    if (fd < 0)
        cg_fail(-fd);
    cg_syscall(SYS_fstat, fd, &lasting->file);
    lasting->file_size = lasting->file.st_size;
    cg_syscall(SYS_dup3, fd, cg_fd(CG_SLOT_INPUT), O_CLOEXEC);
    cg_syscall(SYS_close, fd);
}

static void write_input_file(const struct cg_input *input) {
    const char *path = CG_TABLE(const char, input_path);
    if (lasting->file_size == UNKNOWN_SIZE) {
        if (*path)
            reopen_named_file(path);
        cg_syscall(SYS_fchmod, cg_fd(CG_SLOT_INPUT), 0600);
    }
    write_file(cg_fd(CG_SLOT_INPUT), input);
}

void cg_deliver(uint32_t index, struct cg_input *input) {
    const struct cg_request *request = cg_control.request;
    const uint32_t *bounds = CG_TABLE(const uint32_t, bounds);
    *input = (struct cg_input){
        .bytes = CG_TABLE(const uint8_t, inputs) + bounds[index],
        .length = bounds[index + 1] - bounds[index],
        .delivery = cg_is_harness() ? CG_DELIVER_BUFFER : request->delivery,
    };
    if (input->delivery != CG_DELIVER_FILE && input->delivery != CG_DELIVER_STDIN)
        return;
    if (request->flags & CG_INPUT_TOUCHED)
        cg_input_touched();
    if (!(request->flags & CG_INPUT_READY))
        write_input_file(input);
    if (input->delivery == CG_DELIVER_STDIN)
        cg_syscall(SYS_lseek, 0, 0, SEEK_SET);
    input->device = lasting->file.st_dev;
    input->inode = lasting->file.st_ino;
}

void cg_deliver_argument(const struct cg_input *input) {
    char **argument = &cg_control.argv[cg_control.request->argument];
    size_t before = cg_control.request->argument_offset;
    const char *suffix = *argument + before + strlen("@@");
    size_t after = strlen(suffix) + 1, room = MAX_ARGUMENT - before - after;
    size_t length = strnlen((const char *)input->bytes, input->length < room ? input->length : room);
    cg_copy(lasting->argument, *argument, before);
    cg_copy(lasting->argument + before, input->bytes, length);
    cg_copy(lasting->argument + before + length, suffix, after);
    *argument = lasting->argument;
    cg_trace_label_input(lasting->argument + before, 0, length);
}
