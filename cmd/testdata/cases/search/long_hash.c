// The hash of a long input must have a given value, for which its last bytes have to change.
// seed: {20000*\x01}
// witness: {19998*\x01}\x05\x07
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  static unsigned char input[20000];
  if (fread(input, sizeof input, 1, stdin) != 1) return 0;
  uint32_t hash = 0;
  for (size_t i = 0; i < sizeof input; i++) hash = hash * 257 + input[i];
  if (hash == 0x50fb422a) {
    exit(77); /* TARGET */
  }
  return 0;
}
