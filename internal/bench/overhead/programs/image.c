#define STB_IMAGE_IMPLEMENTATION
#include <stb/stb_image.h>

#include "driver.h"

static unsigned long work(const unsigned char *data, size_t size) {
    int width, height, channels;
    unsigned char *pixels = stbi_load_from_memory(data, (int)size, &width, &height, &channels, 3);
    unsigned long checksum = 0;
    for (int i = 0; pixels && i < 3 * width * height; i += 997)
        checksum = checksum * 31 + pixels[i];
    stbi_image_free(pixels);
    return checksum;
}
