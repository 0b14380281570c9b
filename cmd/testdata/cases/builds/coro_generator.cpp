// The line lies after several suspensions of a template, whose caller goes on only to resume it.
// seed: AAAAAAAA
// witness: K7%AAAAA
// flags: -std=c++20
#include <coroutine>
#include <cstdio>
#include <cstdlib>
#include <string>

struct Generator {
  struct promise_type {
    int value;
    Generator get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int v) { value = v; return {}; }
    void return_void() {}
    void unhandled_exception() { throw; }
  };
  std::coroutine_handle<promise_type> handle;
  ~Generator() { handle.destroy(); }
};

struct Text { char bytes[40]; };

template <class T> Generator tokens(T text, std::string name) {
  char seen[3];
  for (int i = 0; i < 3; i++) {
    seen[i] = text.bytes[i];
    co_yield seen[i] + name.size();
  }
  if (seen[0] == 'K' && seen[2] == '%')
    exit(77); /* TARGET */
}

int main() {
  Text text = {};
  fread(text.bytes, 1, 8, stdin);
  Generator g = tokens(text, "ab");
  for (int i = 0; g.handle.resume(), !g.handle.done(); i++)
    if (i == 1 && g.handle.promise().value != '7' + 2)
      break;
}
