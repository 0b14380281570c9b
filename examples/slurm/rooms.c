// Four rooms, each with two doors that open and one that never does, so that every shard uses its whole budget.
#include <stdint.h>
#include <stdio.h>

static void north(const uint32_t *key) {
    if (key[0] == 0x4e4f5254) {
        puts("north hall"); // target
        if (key[1] * 3 == 0x12345678)
            puts("north tower"); // target
    }
    if (key[2] * 2 == 1)
        puts("north vault"); // target
}

static void east(const uint32_t *key) {
    if ((key[0] ^ key[1]) == 0x45415354) {
        puts("east hall"); // target
        if (key[1] == 1999)
            puts("east tower"); // target
    }
    if (key[2] * 4 == 2)
        puts("east vault"); // target
}

static void south(const uint32_t *key) {
    if (key[0] + key[1] == 0x534f5554) {
        puts("south hall"); // target
        if (key[0] >> 8 == 0xabcdef)
            puts("south tower"); // target
    }
    if (key[2] * 6 == 3)
        puts("south vault"); // target
}

static void west(const uint32_t *key) {
    if (key[0] - key[1] == 0x57455354) {
        puts("west hall"); // target
        if (~key[1] == 77777)
            puts("west tower"); // target
    }
    if (key[2] * 8 == 4)
        puts("west vault"); // target
}

int main(void) {
    uint32_t input[4];
    if (fread(input, sizeof input, 1, stdin) != 1)
        return 1;
    switch (input[0]) {
    case 'N': north(input + 1); break;
    case 'E': east(input + 1); break;
    case 'S': south(input + 1); break;
    case 'W': west(input + 1); break;
    }
    return 0;
}
