// The deciding branch lies far beyond the first trace's step limit.
// seed: AAAA
// witness: LATE
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static volatile unsigned state;

static void stir(int round) { if (round % 3) state = state * 31 + round; }

int main(void) {
  char word[4];
  if (read(0, word, sizeof word) != sizeof word) return 0;
  for (int round = 0; round < 200000; round++) stir(round);
  if (!memcmp(word, "LATE", 4)) {
    exit(77); /* TARGET */
  }
  return 0;
}
