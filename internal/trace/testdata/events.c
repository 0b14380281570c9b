/* The first argument chooses what to do with stdin. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static uint8_t input[1 << 20], large_table[1 << 16];
static volatile uint32_t sink;

static void copy(void) {
    char *block = malloc(40);
    memcpy(block + 8, input + 1, input[0]);
    sink = block[8];
    free(block);
}

static void walk(void) {
    uint8_t *cursor = large_table + input[0];
    for (int i = 0; i < 1000; i++)
        *cursor++ = i;
}

static void hash(size_t size, int rounds) {
    uint32_t sum = 0;
    while (rounds--)
        for (size_t i = 0; i < size; i++)
            if (input[i] != '\n')
                sum = sum * 31 + input[i];
    sink = sum;
}

int main(int argc, char **argv) {
    size_t size = fread(input, 1, sizeof input, stdin);
    const char *task = argv[argc - 1];
    if (!strcmp(task, "copy"))
        copy();
    if (!strcmp(task, "walk"))
        walk();
    if (!strcmp(task, "large"))
        sink = large_table[input[0] << 8 | input[1]];
    if (!strcmp(task, "text"))
        sink = strncmp((char *)input + 2, "keyword", 7);
    if (!strcmp(task, "fork")) {
        pid_t child = fork();
        hash(size, 100);
        if (!child)
            _exit(0);
        waitpid(child, NULL, 0);
    }
    if (!strcmp(task, "hash"))
        hash(size, 1);
    if (!strcmp(task, "overflow"))
        hash(size, 5);
    return 3;
}
