/* Models of matching a pattern. A failed match is described as a failed comparison with one text that would have matched,
   so that the search can put that in. Since others would match too, the call also counts as a loss. */
#include "model.h"

#include <fnmatch.h>
#include <regex.h>

#include "summary.h"

/* Many programs bring their own, which libc's would clash with in a static link. */
#pragma weak regcomp
#pragma weak regexec
#pragma weak fnmatch

enum { MAX_EXAMPLE = 128, MAX_PATTERNS = 32 };

struct example {
    _Alignas(MAX_EXAMPLE) char text[MAX_EXAMPLE];
};

struct speller {
    const char *pattern;
    char *next, *end;
    bool extended;
};

static void put(struct speller *s, char c) {
    if (s->next < s->end)
        *s->next++ = c;
}

/* Reads a bracket expression after its opening, and returns a member. */
static char member_of(struct speller *s, const char *negations) {
    const char *start = s->pattern;
    bool negated = cg_is_one_of(*s->pattern, negations);
    const char *first = s->pattern += negated;
    for (s->pattern += *first == ']'; *s->pattern && *s->pattern != ']'; s->pattern++)
        if (s->pattern[0] == '[' && s->pattern[1] == ':')
            s->pattern += cg_index_of(s->pattern, ']', cg_string_length(s->pattern) - 1);
    size_t length = s->pattern - start;
    s->pattern += *s->pattern == ']';
    if (negated) {
        const char *other = "x_1#";
        while (other[1] && (cg_index_of(start, *other, length) < length || (*other == 'x' && cg_index_of(start, '-', length) < length)))
            other++;
        return *other;
    }
    if (first[0] != '[' || first[1] != ':')
        return *first;
    return cg_is_one_of(first[2], "dx") ? '1' : cg_is_one_of(first[2], "sb") ? ' ' : first[2] == 'u' ? 'A' : first[2] == 'p' ? '.' : 'a';
}

/* Takes an operator, which in the basic syntax has a backslash. */
static bool take(struct speller *s, char symbol) {
    bool found = s->extended ? *s->pattern == symbol : *s->pattern == '\\' && s->pattern[1] == symbol;
    s->pattern += found ? 2 - s->extended : 0;
    return found;
}

static unsigned least_repeats(struct speller *s) {
    unsigned count = 0;
    if (*s->pattern == '*')
        s->pattern++;
    else if (take(s, '{'))
        for (bool first = true; *s->pattern && !take(s, '}'); s->pattern++)
            count = (first = first && *s->pattern != ',') ? 10 * count + (*s->pattern - '0') : count;
    else if (!take(s, '?'))
        count = (take(s, '+'), 1);
    return count;
}

static void spell_character(struct speller *s) {
    char c = *s->pattern++;
    if (c == '\\' && *s->pattern) {
        if (!cg_is_one_of(c = *s->pattern++, "bB<>"))
            put(s, c == 's' || c == 'W' ? ' ' : c);
    } else if (!cg_is_one_of(c, "^$")) {
        put(s, c == '[' ? member_of(s, "^") : c == '.' ? 'a' : c);
    }
}

/* Spells the first alternative of a group, with the fewest repeats. */
static void spell_group(struct speller *s, int depth) {
    char *chosen_end = NULL;
    while (*s->pattern && !(depth && take(s, ')'))) {
        char *start = s->next;
        if (take(s, '|')) {
            chosen_end = chosen_end ? chosen_end : s->next;
            continue;
        }
        if (depth < MAX_EXAMPLE && take(s, '(')) {
            spell_group(s, depth + 1);
        } else {
            spell_character(s);
        }
        size_t size = s->next - start, total = size * cg_least(least_repeats(s), MAX_EXAMPLE);
        for (size_t i = size; i < total && s->next < s->end; i++)
            put(s, start[i - size]);
        s->next = total ? s->next : start;
    }
    s->next = chosen_end ? chosen_end : s->next;
}

static int end_matching(struct cg_term text, const struct example *example, int result, int no_match) {
    if (!cg_shadow_any(cg_address(text), cg_string_length(cg_address(text)) + 1))
        return cg_concrete_result(result);
    cg_loss(CG_LOSS_OUTSIDE_CALL, 0);
    if (!example || result != no_match)
        return cg_concrete_result(result);
    struct cg_term compared = cg_compare(text, cg_fixed(64, (uintptr_t)example->text), SIZE_MAX, CG_TERMINATED, 1);
    return cg_result(result, cg_choose(cg_is(compared, 0), cg_fixed(32, 0), cg_fixed(32, no_match)));
}

static struct {
    const regex_t *compiled[MAX_PATTERNS];
    struct example examples[MAX_PATTERNS];
    unsigned count;
} known;

CG_MODEL(int, regcomp, (regex_t *compiled, const char *pattern, int flags)) {
    int result = regcomp(compiled, pattern, flags);
    if (result == 0) {
        unsigned index = __atomic_fetch_add(&known.count, 1, __ATOMIC_RELAXED) % MAX_PATTERNS;
        char *text = known.examples[index].text;
        struct speller s = {pattern, text, text + MAX_EXAMPLE - 1, flags & REG_EXTENDED};
        spell_group(&s, 0);
        *s.next = 0, known.compiled[index] = compiled;
    }
    return result;
}

CG_MODEL(int, regexec, (const regex_t *compiled, const char *text, size_t count, regmatch_t *matches, int flags)) {
    if (!cg_trace.labelling || flags & REG_STARTEND)
        return regexec(compiled, text, count, matches, flags);
    struct cg_term subject = CG_ARG(1, text);
    const struct example *example = NULL;
    for (unsigned age = cg_least(known.count, MAX_PATTERNS); age; age--)
        if (known.compiled[(known.count - age) % MAX_PATTERNS] == compiled)
            example = &known.examples[(known.count - age) % MAX_PATTERNS];
    return end_matching(subject, example, regexec(compiled, text, count, matches, flags), REG_NOMATCH);
}

CG_MODEL(int, fnmatch, (const char *pattern, const char *text, int flags)) {
    CG_UNLESS_LABELLING(fnmatch(pattern, text, flags));
    struct cg_term subject = CG_ARG(1, text);
    int result = fnmatch(pattern, text, flags);
    struct example example;
    struct speller s = {pattern, example.text, example.text + MAX_EXAMPLE - 1, true};
    for (char c; (c = *s.pattern++);)
        put(&s, c == '[' ? member_of(&s, "!^") : c == '*' || c == '?' ? 'a' : c == '\\' && *s.pattern ? *s.pattern++ : c);
    *s.next = 0;
    cg_shadow_clear(&example, sizeof example);
    return end_matching(subject, &example, result, FNM_NOMATCH);
}
