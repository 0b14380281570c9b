/* Models of reading options and variables. They make the result depend on which of those parts are present. */
#include "model.h"

#include <getopt.h>
#include <stdlib.h>

#include "part.h"

/* Many programs bring their own getopt, which libc's would clash with in a static link. */
int __posix_getopt(int argc, char *const *argv, const char *letters);
#pragma weak getopt
#pragma weak __posix_getopt
#pragma weak getopt_long
#pragma weak getopt_long_only
#pragma weak optind
#pragma weak secure_getenv

#define FOR_EACH_PART(part) for (const struct cg_part *part = cg_parts.list; part < cg_parts.list + cg_parts.count; part++)

/* Variables. */

static char *end_getenv(struct cg_term name, char *value) {
    size_t length = cg_string_length(cg_address(name));
    if (name.label || cg_shadow_any(cg_address(name), length))
        cg_loss(CG_LOSS_OUTSIDE_CALL, name.label);
    FOR_EACH_PART(part) {
        if (part->kind != CG_PART_VARIABLE || cg_string_length(part->name) != length ||
            !cg_same_bytes(part->name, cg_address(name), length))
            continue;
        if (value && (!part->present || value != part->first_word + length + 1))
            break; /* the program has set it */
        struct cg_term found = cg_fixed(64, (uintptr_t)(value ? value : part->name)); /* any address stands for a value */
        return cg_pointer_result(value, cg_choose(cg_part_is_present(part), found, cg_fixed(64, 0)));
    }
    return value;
}

#define GETENV_MODEL(function)                        \
    CG_MODEL(char *, function, (const char *name)) {  \
        CG_UNLESS_LABELLING(function(name));          \
        struct cg_term asked = CG_ARG(0, name);       \
        return end_getenv(asked, function(name));     \
    }

GETENV_MODEL(getenv)
GETENV_MODEL(secure_getenv)

/* Options. */

struct syntax {
    const char *letters;
    const struct option *names;
    bool one_dash; /* may begin a long option */
};

/* Returns false if no name begins with the word. */
static bool look_up(const struct option *names, const char *word, int *code) {
    size_t length = cg_index_of(word, '=', cg_string_length(word));
    bool found = false;
    for (; names && names->name; names++) {
        size_t whole = cg_string_length(names->name);
        if (whole >= length && cg_same_bytes(names->name, word, length) && (!found || whole == length))
            *code = names->flag ? 0 : names->val, found = true;
    }
    return found;
}

static struct cg_term short_code(const char *letters, struct cg_term letter) {
    struct cg_term known = cg_fixed(1, 0);
    for (; *letters; letters++)
        if (!cg_is_one_of(*letters, ":;+-"))
            known = cg_combine(CG_OR, known, cg_is(letter, (uint8_t)*letters));
    return cg_choose(known, cg_sign_extend(letter, 32), cg_fixed(32, '?'));
}

/* Takes the word to begin with a dash. */
static struct cg_term option_code(const struct syntax *syntax, const char *word) {
    int code = '?';
    if (word[1] == '-' && !word[2])
        return cg_fixed(32, -1);
    if (word[1] == '-' && syntax->names) {
        look_up(syntax->names, word + 2, &code);
        return cg_fixed(32, code);
    }
    if (syntax->one_dash && word[1] && (word[2] || !cg_is_one_of(word[1], syntax->letters)) &&
        look_up(syntax->names, word + 1, &code))
        return cg_fixed(32, code);
    struct cg_term letter = cg_load(word + 1, 1);
    return cg_choose(cg_is(letter, 0), cg_fixed(32, -1), short_code(syntax->letters, letter));
}

/* What getopt returns when it comes to a word. */
static struct cg_term code_of(const struct syntax *syntax, const char *word) {
    struct cg_term code = word[0] ? option_code(syntax, word) : cg_fixed(32, '?');
    return cg_choose(cg_is(cg_load(word, 1), '-'), code, cg_fixed(32, -1));
}

/* The first part that could give the word at an index. The options come first and in their order, so the word before tells. */
static const struct cg_part *next_option(char *const *argv, int index) {
    if (index == 1)
        return cg_parts.list;
    FOR_EACH_PART(part)
        if (part->kind == CG_PART_OPTION && part->last_word == argv[index - 1])
            return part + 1;
    return cg_parts.list + cg_parts.count;
}

/* The result is that of the first option that is present from there on, or else of the program's own next word. */
static struct cg_term summarise(const struct syntax *syntax, int argc, char *const *argv) {
    int index = optind < 1 ? 1 : optind;
    if (!cg_parts.count || index > argc)
        return cg_fixed(32, -1);
    const struct cg_part *first = next_option(argv, index), *end = cg_parts.list + cg_parts.count;
    for (const struct cg_part *part = first; part < end; part++)
        if (part->kind == CG_PART_OPTION && part->present)
            while (index < argc && argv[index++] != part->last_word)
                continue;
    /* That word has no label here: the search must not make an option of an argument, since the user has not listed it. */
    struct cg_term result = cg_fixed(32, index < argc && argv[index] ? code_of(syntax, argv[index]).value : -1u);
    for (const struct cg_part *part = end; part-- > first;)
        if (part->kind == CG_PART_OPTION)
            result = cg_choose(cg_part_is_present(part), code_of(syntax, part->present ? part->first_word : part->name), result);
    return result;
}

#define SHORT_MODEL(name)                                                                  \
    CG_MODEL(int, name, (int argc, char *const *argv, const char *letters)) {              \
        CG_UNLESS_LABELLING(name(argc, argv, letters));                                    \
        struct cg_term summary = summarise(&(struct syntax){letters, NULL, 0}, argc, argv); \
        return cg_result(name(argc, argv, letters), summary);                              \
    }

#define LONG_MODEL(name, one_dash)                                                                                  \
    CG_MODEL(int, name, (int argc, char *const *argv, const char *letters, const struct option *names, int *which)) { \
        CG_UNLESS_LABELLING(name(argc, argv, letters, names, which));                                               \
        struct cg_term summary = summarise(&(struct syntax){letters, names, one_dash}, argc, argv);                 \
        return cg_result(name(argc, argv, letters, names, which), summary);                                         \
    }

SHORT_MODEL(getopt)
SHORT_MODEL(__posix_getopt)
LONG_MODEL(getopt_long, false)
LONG_MODEL(getopt_long_only, true)
