// Each step runs the same code, and only the position shows progress.
// seed: ssss
// witness: ssssddddwwaawwddddssssddwwww
#include <stdio.h>
#include <stdlib.h>

static const char maze[7][12] = {"+-+---+---+", "| |     |#|", "| | --+ | |", "| |   | | |", "| +-- | | |", "|     |   |", "+-----+---+"};

int main(void) {
  int x = 1, y = 1;
  for (int steps = 0, c; steps < 64 && (c = getchar()) != EOF; steps++) {
    switch (c) {
    case 'w': y--; break;
    case 's': y++; break;
    case 'a': x--; break;
    case 'd': x++; break;
    default: return 0;
    }
    if (maze[y][x] == '#')
      exit(77); /* TARGET */
    if (maze[y][x] != ' ') return 0;
  }
  return 0;
}
