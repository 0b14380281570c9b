// A long input is decoded byte by byte, and long after that a word from its middle is tested.
// seed: {20000*A}
// witness: {9000*A}ybx~{10996*A}
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
  static char input[20000], decoded[20000];
  if (fread(input, sizeof input, 1, stdin) != 1) return 0;
  for (size_t i = 0; i < sizeof input; i++) decoded[i] = input[i] ^ 0x0a;
  if (!memcmp(decoded + 9000, "shrt", 4)) {
    exit(77); /* TARGET */
  }
  return 0;
}
