#include "driver.h"
#include "duktape.h"

static unsigned long work(const unsigned char *data, size_t size) {
    duk_context *context = duk_create_heap_default();
    unsigned long result = duk_peval_lstring(context, (const char *)data, size) ? 0 : duk_get_uint(context, -1);
    duk_destroy_heap(context);
    return result;
}
