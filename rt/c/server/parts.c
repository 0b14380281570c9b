/* Inputs of several parts: finding the parts, and making arguments and variables of those that are text. */
#define _GNU_SOURCE
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "control.h"
#include "kernel.h"
#include "objects.h"
#include "part.h"
#include "reserve.h"
#include "socket.h"

/* More than the kernel passes. */
#define MAX_VARIABLES (1 << 20)
/* Zeros that follow each word, so that a comparison with a longer string can be solved in one step. */
#define SLACK 64

typedef void constructor(int argc, char **argv, char **environment);

int main(int argc, char **argv, char **environment) __attribute__((weak));
int __libc_start_main(__typeof__(main) *main, int argc, char **argv, constructor *initialise, void *, void *, void *);
extern constructor *const __init_array_end[] __attribute__((visibility("hidden")));

/* The arrays lie outside the snapshot. Each run fills them anew, since the program may write to them. */
static struct {
    char *text;
    char **argv, **variables;
    int argc, num_variables; /* zero while the program is to keep what it was started with */
    constructor *const *next_constructor;
} words;

static const struct cg_layout *layout(void) { return CG_TABLE(const struct cg_layout, layout); }
static const struct cg_declaration *declarations(void) { return (const void *)(layout() + 1); }
static const struct cg_piece *pieces(void) { return (const void *)(declarations() + layout()->num_parts); }
static const char *string_at(uint32_t offset) { return (const char *)layout() + offset; }

static void *reserve(size_t size) {
    void *memory = cg_reserve(size);
    if (!memory)
        cg_fail(ENOMEM);
    return memory;
}

static void end_conversation(void) { cg_end_run(CG_EXITED, 0); }

void cg_parts_init(void) {
    if (!cg_control.request->layout)
        return;
    cg_parts = (struct cg_parts){reserve(CG_MAX_PARTS * sizeof *cg_parts.list), layout()->num_parts};
    words.text = reserve(layout()->words_size + (layout()->num_pieces + 1) * SLACK);
    words.argv = reserve((layout()->num_pieces + 2) * sizeof *words.argv);
    words.variables = reserve(MAX_VARIABLES * sizeof *words.variables);
    for (unsigned i = 0; i < cg_parts.count && !cg_sockets_are_on(); i++) {
        int error = declarations()[i].kind == CG_PART_MESSAGE ? cg_sockets_start(end_conversation) : 0;
        if (error)
            cg_fail(error);
    }
}

void cg_find_parts(struct cg_input *input) {
    const size_t separator_size = sizeof CG_SEPARATOR - 1;
    if (cg_sockets_are_on())
        cg_sockets_begin();
    for (unsigned i = 0; i < cg_parts.count; i++) {
        const struct cg_declaration *declared = &declarations()[i];
        const uint8_t *end = memmem(input->bytes, input->length, CG_SEPARATOR, separator_size);
        size_t length = end ? (size_t)(end - input->bytes) : input->length, taken = end ? length + separator_size : length;
        struct cg_part *part = &cg_parts.list[i];
        *part = (struct cg_part){.kind = declared->kind, .name = string_at(declared->name)};
        part->present = !cg_has_switch(part) || (length && input->bytes[0] == CG_SWITCH_ON);
        if (part->kind == CG_PART_MESSAGE) {
            length = length < 1 + declared->room ? length : 1 + declared->room;
            if (part->present)
                cg_sockets_add((struct cg_socket_message){input->bytes + 1, length - 1, cg_part_start(part) + 1});
        } else if (part->kind != CG_PART_FILE && length) {
            size_t skipped = cg_has_switch(part), most = length - skipped;
            length = skipped + strnlen((const char *)input->bytes + skipped, most < declared->room ? most : declared->room);
        }
        part->input = (struct cg_input){.bytes = input->bytes, .length = length, .start = input->start};
        input->bytes += taken, input->start += taken, input->length -= taken;
    }
}

static char *append(char *to, const void *bytes, size_t size) {
    cg_copy(to, bytes, size);
    return to + size;
}

/* Writes the word that begins with a piece, and returns the address after its slack. */
static char *spell(char *to, const struct cg_piece *piece, bool label) {
    for (;; piece++) {
        to = append(to, string_at(piece->text), strlen(string_at(piece->text)));
        if (piece->part >= 0) {
            const struct cg_part *part = &cg_parts.list[piece->part];
            if (label)
                cg_label_text(to, part, piece->ends_word ? SLACK : 1);
            to = append(to, part->input.bytes + cg_has_switch(part), part->input.length - cg_has_switch(part));
        }
        if (piece->ends_word) {
            cg_fill(to, 0, SLACK);
            return to + SLACK;
        }
    }
}

void cg_make_words(void) {
    if (cg_control.request->flags & CG_INPUT_READY)
        return;
    words.argv[0] = cg_control.argv[0];
    words.argc = 1, words.num_variables = 0;
    char *word = words.text;
    for (const struct cg_piece *piece = pieces(); piece < pieces() + layout()->num_pieces; piece++) {
        struct cg_part *owner = piece->only_if < 0 ? NULL : &cg_parts.list[piece->only_if];
        if ((piece > pieces() && !piece[-1].ends_word) || (owner && !owner->present))
            continue;
        char *end = spell(word, piece, false);
        if (cg_trace.labelling) { /* labels are given only to bytes that are there, with what follows them */
            cg_object_add_heap(word, end - word);
            spell(word, piece, true);
        }
        if (owner) {
            owner->first_word = owner->first_word ? owner->first_word : word;
            owner->last_word = word;
        }
        if (owner && owner->kind == CG_PART_VARIABLE)
            words.variables[words.num_variables++] = word;
        else
            words.argv[words.argc++] = word;
        word = end;
    }
    words.argv[words.argc] = NULL;
}

static void pass_variables(void) {
    int count = words.num_variables;
    for (char **entry = __environ; entry && *entry && count < MAX_VARIABLES - 1; entry++)
        words.variables[count++] = *entry;
    words.variables[count] = NULL;
    __environ = words.variables;
}

static void run_remaining_constructors(int argc, char **argv, char **environment) {
    while (words.next_constructor < __init_array_end)
        (*words.next_constructor++)(argc, argv, environment);
}

void cg_pass_words(const void *next_constructor) {
    if (!words.argc)
        return;
    if (words.num_variables)
        pass_variables();
    int argc = 0;
    while (cg_control.argv[argc])
        argc++;
    if (argc == words.argc) {
        cg_copy(cg_control.argv, words.argv, argc * sizeof *words.argv);
        return;
    }
    /* libc has the count where we cannot change it, so the rest of its start-up is done from here. The shared
       library can be entered again, and then lets main end by pthread_exit too. */
    words.next_constructor = next_constructor;
    if (getauxval(AT_BASE))
        __libc_start_main(main, words.argc, words.argv, run_remaining_constructors, NULL, NULL, NULL);
    run_remaining_constructors(words.argc, words.argv, __environ);
    exit(main(words.argc, words.argv, __environ));
}
