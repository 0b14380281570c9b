// The type is tested only after the record's parser, chosen from a table, has accepted it.
// seed: \x01\x02AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
// witness: \x09\x18\x05\x07\x02{21*A}
#include <stdio.h>
#include <stdlib.h>

struct reader { unsigned char data[256]; int size, at; };

static int next(struct reader *r) { return r->at < r->size ? r->data[r->at++] : -1; }
static int parse_note(struct reader *r) { return next(r) < 0; }

static int parse_frame(struct reader *r) {
  int fields[20];
  for (int i = 0; i < 20; i++)
    if ((fields[i] = next(r)) < 0) return 1;
  if (fields[0] != 5) return 1;
  if (fields[1] > 9 || fields[2] >= fields[1]) return 1;
  return 0;
}

static const struct { int type; int (*parse)(struct reader *); } parsers[] = {{1, parse_note}, {9, parse_frame}, {-1, parse_note}};

int main(void) {
  static struct reader r;
  int type = getchar(), length = getchar(), i = 0;
  while (parsers[i].type != type && parsers[i].type >= 0) i++;
  for (int c; length > 0 && (c = getchar()) != EOF; length--) r.data[r.size++] = c;
  if (parsers[i].parse(&r)) return 1;
  if (type == 9) {
    exit(77); /* TARGET */
  }
  return 0;
}
