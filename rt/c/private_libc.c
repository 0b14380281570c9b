/* The functions that private_libc.h names. */
#include "kernel.h"

/* Otherwise the compiler would see in these loops the very functions that they implement. */
#define PRIVATE(type, name) __attribute__((visibility("hidden"), no_builtin)) type cg_private_##name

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
