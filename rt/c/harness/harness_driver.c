/* What runs a libFuzzer-style harness. On its own it runs the files and folders named on
   its command line, or else its standard input. */
#define _GNU_SOURCE
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"

__attribute__((weak)) int LLVMFuzzerInitialize(int *argc, char ***argv);

const char __colorgo_is_harness = 1;

static cg_test_function *test_function;

static void fail(const char *name) {
    fprintf(stderr, "%s: cannot read %s: %s\n", program_invocation_short_name, name, strerror(errno));
    exit(2);
}

static void run_stream(FILE *stream, const char *name) {
    uint8_t *content = NULL;
    size_t size = 0;
    for (size_t capacity = 4096;; capacity *= 2) {
        if (!(content = realloc(content, capacity)))
            fail(name);
        size += fread(content + size, 1, capacity - size, stream);
        if (size < capacity)
            break;
    }
    /* An allocation of the exact size lets AddressSanitizer see reads past the end. */
    uint8_t *exact = malloc(size);
    if (ferror(stream) || !exact)
        fail(name);
    memcpy(exact, content, size);
    free(content);
    cg_call_test(test_function, exact, size);
    free(exact);
}

static int run_file(const char *path, const struct stat *status, int kind) {
    (void)status;
    if (kind == FTW_D)
        return 0;
    if (__msan_unpoison_string) /* MemorySanitizer has not seen libc write it */
        __msan_unpoison_string(path);
    FILE *stream = fopen(path, "rb");
    if (!stream)
        fail(path);
    run_stream(stream, path);
    fclose(stream);
    return 0;
}

int LLVMFuzzerRunDriver(int *count, char ***arguments, cg_test_function *test) {
    if (LLVMFuzzerInitialize) {
        cg_mark_initialised(count, sizeof *count);
        cg_mark_initialised(arguments, sizeof *arguments);
        cg_mark_arguments_initialised(2);
        LLVMFuzzerInitialize(count, arguments);
    }
    __colorgo_serve_harness(test);

    test_function = test;
    char **argv = *arguments;
    int paths = 0;
    for (int i = 1; i < *count; i++) {
        if (argv[i][0] == '-') /* one of libFuzzer's flags */
            continue;
        paths++;
        if (ftw(argv[i], run_file, 16) != 0)
            fail(argv[i]);
    }
    if (paths == 0)
        run_stream(stdin, "the standard input");
    return 0;
}
