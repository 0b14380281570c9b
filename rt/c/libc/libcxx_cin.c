/* libc++'s streams are compiled into the program, but for the buffer of std::cin. That takes each character from stdin
   in a virtual function of the shared library. In a labelled run it gets a table of methods that label what they return. */
#include "model.h"

#include "hooks_internal.h"
#include "input.h"

enum { PREFIX = 2, UNDERFLOW = 9, UFLOW = 10, NUM_METHODS = 14 };

typedef int method(void *buffer);

/* An istream's ios_base follows its table of methods and its count. */
extern struct {
    const void *vtable;
    long count;
    char ios[40];
    method ***buffer;
} libcxx_cin __asm__("_ZNSt3__13cinE") __attribute__((weak));

static method **original, *methods[PREFIX + NUM_METHODS];

static int take(void *buffer, int index) {
    int64_t offset = cg_trace.labelling ? cg_stream_offset(stdin) : -1;
    int c = original[index](buffer);
    struct cg_term summary = cg_input_char(offset);
    cg_buffer_consumed(1);
    cg_call_leave((const void *)methods[PREFIX + index], summary.value == (uint32_t)c ? summary.label : 0);
    return c;
}

static int underflow(void *buffer) { return take(buffer, UNDERFLOW); }
static int uflow(void *buffer) { return take(buffer, UFLOW); }

void cg_cin_begin(void) {
    static const char name[] = "NSt3__110__stdinbufIcEE";
    if (!&libcxx_cin || !libcxx_cin.buffer || *libcxx_cin.buffer == methods + PREFIX)
        return;
    const char *const *type = (const char *const *)(*libcxx_cin.buffer)[-1];
    if (!type || cg_string_length(type[1]) != sizeof name - 1 || !cg_same_bytes(type[1], name, sizeof name))
        return;
    original = *libcxx_cin.buffer;
    cg_copy_bytes(methods, original - PREFIX, sizeof methods);
    methods[PREFIX + UNDERFLOW] = underflow, methods[PREFIX + UFLOW] = uflow;
    *libcxx_cin.buffer = methods + PREFIX;
}
