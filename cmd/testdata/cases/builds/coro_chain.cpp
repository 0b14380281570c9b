// Values keep their labels from one coroutine to the one that awaits it.
// seed: AAAAAAAA
// witness: K7AAAAAA
// flags: -std=c++20
#include <coroutine>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <utility>

struct Task {
  struct promise_type {
    std::coroutine_handle<> waiting = std::noop_coroutine();
    int value = 0;
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    struct Final {
      bool await_ready() noexcept { return false; }
      std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> h) noexcept { return h.promise().waiting; }
      void await_resume() noexcept {}
    };
    Final final_suspend() noexcept { return {}; }
    void return_value(int v) { value = v; }
    void unhandled_exception() { std::terminate(); }
  };
  std::coroutine_handle<promise_type> h;
  bool await_ready() { return false; }
  std::coroutine_handle<> await_suspend(std::coroutine_handle<> w) { h.promise().waiting = w; return h; }
  int await_resume() { int v = h.promise().value; h.destroy(); return v; }
};
Task one(int c) { co_return c; }
Task next() {
  int c = getchar();
  co_await one(0);
  co_return c * 3;
}
Task parse() {
  int first = co_await next();
  for (int i = 0; i < (first == 3 * 'K' ? 1000 : 1); i++) co_await one(i);
  int second = co_await next();
  if (first == 3 * 'K' && second == 3 * '7')
    exit(77); /* TARGET */
  co_return 0;
}
int main() { Task t = parse(); t.h.resume(); t.h.destroy(); }
