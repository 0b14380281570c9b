// A FuzzedDataProvider takes numbers from the end of the input and strings from its start, so the input must grow in the middle.
// args: @@
#include <cstdlib>
#include <fuzzer/FuzzedDataProvider.h>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  FuzzedDataProvider provider(data, size);
  int width = provider.ConsumeIntegralInRange<int>(0, 100000);
  std::string a = provider.ConsumeRandomLengthString(32), b = provider.ConsumeRandomLengthString(32);
  uint64_t key = provider.ConsumeIntegral<uint64_t>();
  if (width == 31337 && a == "hello" && b == "world!" && key == 0x1122334455667788)
    exit(77); /* TARGET */
  return 0;
}
