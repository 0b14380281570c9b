// The program writes its output beside its input, and gives up if it cannot.
// args: @@
// seed: AAAA
// witness: SONG
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
  char name[4096], word[4];
  snprintf(name, sizeof name, "%s.out", argv[argc - 1]);
  FILE *in = fopen(argv[argc - 1], "rb"), *out = fopen(name, "wb");
  if (!in || !out || fread(word, 1, sizeof word, in) != sizeof word) return 1;
  if (!memcmp(word, "SONG", 4)) {
    exit(77); /* TARGET */
  }
  return 0;
}
