/* A puzzle is a function that returns true for some input, which must be found from its seed.
   The program runs the one that its first argument names, with the input file as its second and as stdin. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct puzzle {
    const char *name;
    bool (*solved)(void);
};

extern const struct puzzle __start_puzzles[], __stop_puzzles[];

static const char *path;

#define PUZZLE(name, seed)                                                                                     \
    static bool puzzle_##name(void);                                                                           \
    __attribute__((used, section("puzzles"), no_sanitize("address"))) static const struct puzzle entry_##name = \
        {#name, puzzle_##name};                                                                                \
    static bool puzzle_##name(void)

int main(int argc, char **argv) {
    path = argv[argc - 1];
    if (!freopen(path, "rb", stdin))
        return 2;
    for (const struct puzzle *puzzle = __start_puzzles; puzzle < __stop_puzzles; puzzle++)
        if (!strcmp(puzzle->name, argv[1]) && puzzle->solved())
            exit(77);
    return 0;
}
