// Every run gets there, beyond the step limit and with no branch to announce it.
// witness: A
#include <stdlib.h>

static volatile unsigned state;

static void stir(int round) { if (round % 3) state = state * 31 + round; }
static void stir_often(void) { for (int round = 0; round < 200000; round++) stir(round); }

int main(void) {
  stir_often();
  exit(77); /* TARGET */
}
