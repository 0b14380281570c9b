// The input passes through a thunk as a variadic argument.
// seed: AAAA
// witness: KAAA
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

struct Object { virtual ~Object() {} };
struct Logger { virtual int log(const char *, ...) = 0; };
struct Parser : Object, Logger { int log(const char *, ...) override; };
int Parser::log(const char *format, ...) {
  va_list list;
  va_start(list, format);
  double scale = va_arg(list, double);
  if (va_arg(list, int) * 1001 == 75075 && scale == 1.5)
    exit(77); /* TARGET */
  return 0;
}

int main() {
  Parser parser;
  Logger *volatile logger = &parser;
  return logger->log("", 1.5, getchar());
}
