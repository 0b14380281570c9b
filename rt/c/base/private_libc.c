/* The functions that private_libc.h names. */
#include <locale.h>
#include <malloc.h>
#include <stdio.h>
#include <time.h>

#include "binding.h"
#include "control_state.h"
#include "kernel.h"

#define PRIVATE(type, name) __attribute__((visibility("hidden"))) type cg_private_##name

PRIVATE(void *, memchr)(const unsigned char *bytes, int byte, size_t size) {
    for (; size; bytes++, size--)
        if (*bytes == (unsigned char)byte)
            return (void *)bytes;
    return NULL;
}

PRIVATE(int, memcmp)(const unsigned char *a, const unsigned char *b, size_t size) {
    for (; size; a++, b++, size--)
        if (*a != *b)
            return *a - *b;
    return 0;
}

PRIVATE(void *, memcpy)(void *to, const void *from, size_t size) {
    cg_copy(to, from, size);
    return to;
}

PRIVATE(void *, memmem)(const unsigned char *bytes, size_t length, const unsigned char *wanted, size_t size) {
    for (; length >= size && length; bytes++, length--)
        if (cg_private_memcmp(bytes, wanted, size) == 0)
            return (void *)bytes;
    return NULL;
}

PRIVATE(void *, memmove)(char *to, const char *from, size_t size) {
    if ((uintptr_t)to - (uintptr_t)from >= size)
        return cg_private_memcpy(to, from, size);
    while (size--)
        to[size] = from[size];
    return to;
}

PRIVATE(void *, memset)(char *to, int byte, size_t size) {
    enum { WORTH_A_STRING_INSTRUCTION = 256 };
    if (size >= WORTH_A_STRING_INSTRUCTION) {
        cg_fill(to, byte, size);
        return to;
    }
    for (size_t i = 0; i < size; i++)
        to[i] = byte;
    return to;
}

PRIVATE(char *, strchr)(const char *string, int byte) {
    for (; *string != (char)byte; string++)
        if (!*string)
            return NULL;
    return (char *)string;
}

PRIVATE(int, strncmp)(const unsigned char *a, const unsigned char *b, size_t limit) {
    for (; limit && *a && *a == *b; a++, b++)
        limit--;
    return limit ? *a - *b : 0;
}

PRIVATE(int, strcmp)(const unsigned char *a, const unsigned char *b) { return cg_private_strncmp(a, b, SIZE_MAX); }

PRIVATE(size_t, strnlen)(const char *string, size_t limit) {
    size_t length = 0;
    while (length < limit && string[length])
        length++;
    return length;
}

PRIVATE(size_t, strlen)(const char *string) { return cg_private_strnlen(string, SIZE_MAX); }

/* Reads digits alone, with no space, sign or prefix before them. */
PRIVATE(unsigned long, strtoul)(const char *string, char **end, unsigned radix) {
    unsigned long value = 0;
    for (;; string++) {
        unsigned digit = *string - '0', letter = (*string | 0x20) - 'a';
        if (digit > 9)
            digit = letter < 26 ? letter + 10 : radix;
        if (digit >= radix)
            break;
        value = value * radix + digit;
    }
    if (end)
        *end = (char *)string;
    return value;
}

static bool clock_is_librarys;

static void check_clock(void) { clock_is_librarys = cg_control.request && CG_IS_LIBRARYS(clock_gettime); }

__attribute__((used, section(".init_array.00001"))) static void (*const check_clock_hook)(void) = check_clock;

/* The library's needs no system call. */
PRIVATE(int, clock_gettime)(clockid_t clock, struct timespec *time) {
    return clock_is_librarys ? clock_gettime(clock, time) : (int)cg_syscall(SYS_clock_gettime, clock, time);
}

/* The rest only make runs quicker, and so may do nothing. Some allocate. */

PRIVATE(int, mallopt)(int option, int value) { return CG_IS_LIBRARYS(mallopt) && mallopt(option, value); }

PRIVATE(const char *, setlocale)(int category, const char *locale) {
    return CG_IS_LIBRARYS(setlocale) && CG_IS_LIBRARYS(malloc) ? setlocale(category, locale) : "";
}

PRIVATE(int, setvbuf)(FILE *stream, char *buffer, int mode, size_t size) {
    return CG_IS_LIBRARYS(setvbuf) && CG_IS_LIBRARYS(malloc) ? setvbuf(stream, buffer, mode, size) : EOF;
}
