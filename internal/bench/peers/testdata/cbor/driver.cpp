// Fuzz harness: reads CBOR with nlohmann's JSON library, and writes it as CBOR and as JSON.
#include <cstddef>
#include <cstdint>

#include <nlohmann/json.hpp>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    using nlohmann::json;
    try {
        json value = json::from_cbor(data, data + size, true, true, json::cbor_tag_handler_t::store);
        json::to_cbor(value);
        value.dump(2, ' ', true);
    } catch (const json::exception &) {
    }
    return 0;
}
