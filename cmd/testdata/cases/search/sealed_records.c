// Each record has a checksum that is tested before any of its fields, so every change must be sealed again.
// seed: {6000*A}{crc32}
// witness: RC\x15\xcd\x5b\x07{5993*A}!{crc32}
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint32_t table[256];

static uint32_t crc32(const uint8_t *bytes, size_t size) {
  uint32_t crc = ~0u;
  while (size--) crc = table[(crc ^ *bytes++) & 255] ^ crc >> 8;
  return ~crc;
}

int main(void) {
  for (uint32_t i = 0; i < 256; i++) {
    table[i] = i;
    for (int bit = 0; bit < 8; bit++) table[i] = table[i] >> 1 ^ (table[i] & 1 ? 0xedb88320 : 0);
  }
  uint8_t record[6000];
  uint32_t seal, key;
  if (fread(record, 6000, 1, stdin) != 1 || fread(&seal, 4, 1, stdin) != 1 || seal != crc32(record, 6000)) return 0;
  memcpy(&key, record + 2, 4);
  if (record[0] == 'R' && record[1] == 'C' && key == 123456789 && record[5999] == '!')
    exit(77); /* TARGET */
  return 0;
}
