// Fuzz harness: loads a Wavefront model with tinyobjloader. The same text serves as its library of materials.
#include <cstddef>
#include <cstdint>
#include <string>

#define TINYOBJLOADER_IMPLEMENTATION
#include <tiny_obj_loader.h>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    std::string text(reinterpret_cast<const char *>(data), size);
    tinyobj::ObjReader().ParseFromString(text, text);
    return 0;
}
