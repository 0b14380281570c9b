/* Putting an input where the program will look for it. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "control.h"
#include "kernel.h"
#include "part.h"
#include "reserve.h"
#include "trace.h"

/* The kernel passes no longer argument, so a longer input could not be replayed. */
#define MAX_ARGUMENT (128 << 10)
#define UNKNOWN_SIZE SIZE_MAX

/* What outlasts a restore. */
static struct {
    struct file {
        int fd;
        size_t size;
        struct stat status;
    } files[CG_MAX_FILES]; /* the main part's first */
    char argument[MAX_ARGUMENT];
} *lasting;

void cg_delivery_init(void) {
    if (!(lasting = cg_reserve(sizeof *lasting)))
        cg_fail(ENOMEM);
    for (int i = 0; i < CG_MAX_FILES; i++)
        lasting->files[i].fd = cg_fd(CG_SLOT_INPUT + i);
    cg_input_touched();
    cg_syscall(SYS_fstat, cg_fd(CG_SLOT_INPUT), &lasting->files[0].status);
    cg_parts_init();
}

void cg_input_touched(void) {
    for (int i = 0; i < CG_MAX_FILES; i++)
        lasting->files[i].size = UNKNOWN_SIZE;
}

static void write_file(struct file *file, const struct cg_input *input) {
    if (file->size > input->length)
        cg_syscall(SYS_ftruncate, file->fd, input->length);
    for (size_t done = 0; done < input->length;) {
        long written = cg_syscall(SYS_pwrite64, file->fd, input->bytes + done, input->length - done, done);
        if (written <= 0)
            cg_fail(-written);
        done += written;
    }
    file->size = input->length;
}

/* The last run may have removed the file, or put something else in its place. */
static void reopen_named_file(struct file *file, const char *path) {
    int flags = O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK;
    long fd = cg_syscall(SYS_open, path, flags, 0600);
    if (fd < 0) {
        cg_syscall(SYS_unlink, path);
        cg_syscall(SYS_rmdir, path);
        fd = cg_syscall(SYS_open, path, flags, 0600);
    }
    if (fd < 0)
        cg_fail(-fd);
    cg_syscall(SYS_fstat, fd, &file->status);
    file->size = file->status.st_size;
    cg_syscall(SYS_dup3, fd, file->fd, O_CLOEXEC);
    cg_syscall(SYS_close, fd);
}

static void deliver_file(struct file *file, const char *path, struct cg_input *input) {
    if (!(cg_control.request->flags & CG_INPUT_READY)) {
        if (file->size == UNKNOWN_SIZE) {
            if (*path)
                reopen_named_file(file, path);
            cg_syscall(SYS_fchmod, file->fd, 0600);
        }
        write_file(file, input);
    }
    input->device = file->status.st_dev;
    input->inode = file->status.st_ino;
}

static void deliver_other_files(void) {
    struct file *file = lasting->files;
    for (struct cg_part *part = cg_parts.list; part < cg_parts.list + cg_parts.count; part++)
        if (part->kind == CG_PART_FILE)
            deliver_file(++file, part->name, &part->input);
}

void cg_deliver(uint32_t index, struct cg_input *input) {
    const struct cg_request *request = cg_control.request;
    const uint32_t *bounds = CG_TABLE(const uint32_t, bounds);
    *input = (struct cg_input){
        .bytes = CG_TABLE(const uint8_t, inputs) + bounds[index],
        .length = bounds[index + 1] - bounds[index],
        .delivery = cg_is_harness() ? CG_DELIVER_BUFFER : request->delivery,
    };
    if (request->flags & CG_INPUT_TOUCHED)
        cg_input_touched();
    if (cg_parts.count) {
        cg_find_parts(input);
        deliver_other_files();
    }
    if (input->delivery != CG_DELIVER_FILE && input->delivery != CG_DELIVER_STDIN)
        return;
    deliver_file(&lasting->files[0], CG_TABLE(const char, input_path), input);
    if (input->delivery == CG_DELIVER_STDIN)
        cg_syscall(SYS_lseek, 0, 0, SEEK_SET);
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
