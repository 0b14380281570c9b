// One helper looks up every key, and a record needs three whose values are of different kinds.
// seed: {"name":"x"}
// witness: {"origin":[0],"stride":1,"child":{"count":1}}
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct value { char kind, key[16]; struct value *first, *next; };

static const char *parse(const char *text, struct value *v) {
  v->kind = *text >= '0' && *text <= '9' ? '0' : *text;
  if (v->kind == '0') return text + strspn(text, "0123456789");
  if (v->kind == '"') return (text = strchr(text + 1, '"')) ? text + 1 : NULL;
  if (v->kind != '{' && v->kind != '[') return NULL;
  do {
    struct value *item = calloc(1, sizeof *item);
    item->next = v->first, v->first = item, text++;
    if (v->kind == '{') {
      size_t length = *text == '"' ? strcspn(++text, "\"") : sizeof item->key;
      if (length >= sizeof item->key || !text[length] || text[length + 1] != ':') return NULL;
      memcpy(item->key, text, length), text += length + 2;
    }
    if (!(text = parse(text, item))) return NULL;
  } while (*text == ',');
  return *text == v->kind + 2 ? text + 1 : NULL;
}

static struct value *get(struct value *v, const char *key, char kind) {
  for (v = v ? v->first : NULL; v && strcmp(v->key, key);) v = v->next;
  return v && v->kind == kind ? v : NULL;
}

int main(void) {
  static char text[256];
  struct value root = {0};
  if (!fread(text, 1, sizeof text - 2, stdin) || !parse(text, &root)) return 0;
  if (get(&root, "origin", '[') && get(&root, "stride", '0') && get(get(&root, "child", '{'), "count", '0'))
    exit(77); /* TARGET */
  return 0;
}
