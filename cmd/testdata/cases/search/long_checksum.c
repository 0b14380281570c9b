// One function reads a long payload and then its checksum, so it is hot by then. A late byte must change too.
// seed: {20004*A}
// witness: {19990*A}Z{9*A}{crc32}
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static unsigned char input[20004];
static size_t position;

static uint32_t next(void) { return input[position++]; }

int main(void) {
  if (fread(input, sizeof input, 1, stdin) != 1) return 0;
  uint32_t crc = ~0u, stored = 0;
  while (position < 20000) {
    crc ^= next();
    for (int k = 0; k < 8; k++) crc = crc >> 1 ^ (0xedb88320 & -(crc & 1));
  }
  for (int shift = 0; shift < 32; shift += 8) stored |= next() << shift;
  if (stored != ~crc) return 0;
  position = 19990;
  if (next() == 'Z') {
    exit(77); /* TARGET */
  }
  return 0;
}
