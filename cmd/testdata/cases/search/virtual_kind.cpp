// A switch on what a virtual function returns needs an object of one class, which a container holds.
// seed: n1234
// witness: d\x15\xcd\x5b\x07
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <memory>
#include <vector>

struct Node {
  virtual ~Node() = default;
  virtual int size() const { return 7; }
  virtual int kind() const = 0;
};
template <int Kind> struct Leaf : Node { int kind() const override { return Kind; } };

static std::unique_ptr<Node> parse() {
  int tag = getchar();
  uint32_t word = 0;
  if (fread(&word, 4, 1, stdin) == 1 && tag == 'd' && word == 123456789) return std::make_unique<Leaf<7>>();
  return std::make_unique<Leaf<1>>();
}

int main() {
  std::vector<std::unique_ptr<Node>> nodes;
  nodes.push_back(parse());
  for (auto &node : nodes)
    if (node->kind() == 7)
      exit(77); /* TARGET */
  return 0;
}
