#include "driver.h"
#include "zlib.h"

static unsigned long work(const unsigned char *data, size_t size) {
    static unsigned char text[1 << 22];
    uLongf length = sizeof text;
    return uncompress(text, &length, data, size) == Z_OK ? length : 0;
}
