/* Checks a firmware image and lists its records.
 *
 *   image   = "FWIM" version:u16 count:u16 record*
 *   record  = type:u8 length:u8 payload
 *
 * Numbers are little-endian. Usage: parser FILE
 */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { RECORD_NAME = 1, RECORD_SEGMENT = 2, RECORD_UNLOCK = 0x7e };
enum { HEADER_SIZE = 8, MAX_IMAGE = 4096 };

struct image {
    unsigned version;
    uint32_t loaded;
};

static unsigned read16(const uint8_t *p) { return p[0] | p[1] << 8; }

static uint32_t read32(const uint8_t *p) { return read16(p) | (uint32_t)read16(p + 2) << 16; }

static int fail(const char *reason) {
    fprintf(stderr, "bad image: %s\n", reason);
    return 1;
}

static int parse_segment(struct image *image, const uint8_t *payload, size_t length) {
    if (length != 8)
        return fail("a segment has an address and a size");
    uint32_t address = read32(payload), size = read32(payload + 4);
    if (address % 4096 != 0 || size > UINT32_MAX - address)
        return fail("segment out of place");
    image->loaded += size;
    printf("segment of %u bytes at %#x\n", size, address);
    return 0;
}

static int parse_unlock(const struct image *image, const uint8_t *payload, size_t length) {
    if (image->version < 3)
        return fail("unlocking needs version 3");
    if (length < 8)
        return fail("short unlock record");
    uint32_t serial = read32(payload), key = read32(payload + 4);
    if (serial >> 24 != 0xc7)
        return fail("not a development board");
    if (key != (serial * 2654435761u ^ 0x5eed1e55))
        return fail("wrong key");
    printf("board %08x unlocked\n", serial); /* the demo reaches this line */
    return 0;
}

static int parse_record(struct image *image, unsigned type, const uint8_t *payload, size_t length) {
    switch (type) {
    case RECORD_NAME:
        printf("name %.*s\n", (int)length, (const char *)payload);
        return 0;
    case RECORD_SEGMENT:
        return parse_segment(image, payload, length);
    case RECORD_UNLOCK:
        return parse_unlock(image, payload, length);
    default:
        return fail("unknown record");
    }
}

static int parse_image(const uint8_t *data, size_t size) {
    if (size < HEADER_SIZE || memcmp(data, "FWIM", 4) != 0)
        return fail("no header");
    struct image image = {.version = read16(data + 4)};
    if (image.version == 0 || image.version > 3)
        return fail("unknown version");

    size_t at = HEADER_SIZE;
    for (unsigned left = read16(data + 6); left > 0; left--) {
        if (size - at < 2 || size - at - 2 < data[at + 1])
            return fail("cut short");
        size_t length = data[at + 1];
        if (parse_record(&image, data[at], data + at + 2, length) != 0)
            return 1;
        at += 2 + length;
    }
    printf("version %u, %u bytes to load\n", image.version, image.loaded);
    return 0;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "usage: %s FILE\n", argv[0]);
        return 2;
    }
    FILE *file = fopen(argv[1], "rb");
    if (!file) {
        perror(argv[1]);
        return 2;
    }
    static uint8_t data[MAX_IMAGE];
    size_t size = fread(data, 1, sizeof data, file);
    fclose(file);
    return parse_image(data, size);
}
