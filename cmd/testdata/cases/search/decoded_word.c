// The word is decoded and folded to lower case before it is compared, and is too short in the seed.
// seed: %a;
// witness: %xqdirectivez;
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
  char name[32];
  int c, n = 0;
  if (getchar() != '%') return 0;
  while (n < 31 && (c = (getchar() & 0x7f) | 0x20) >= 'a' && c <= 'z') name[n++] = c;
  name[n] = 0;
  if (c == ';' && !strcmp(name, "xqdirectivez")) {
    exit(77); /* TARGET */
  }
  return 0;
}
