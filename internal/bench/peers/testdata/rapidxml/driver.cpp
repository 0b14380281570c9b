// Fuzz harness: parses XML with RapidXml, in its fullest mode, and prints it again.
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>

#include <rapidxml/rapidxml.hpp>
#include <rapidxml/rapidxml_print.hpp>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    std::string text(reinterpret_cast<const char *>(data), size), printed;
    try {
        rapidxml::xml_document<> document;
        document.parse<rapidxml::parse_full | rapidxml::parse_normalize_whitespace>(text.data());
        rapidxml::print(std::back_inserter(printed), document);
    } catch (const rapidxml::parse_error &) {
    }
    return 0;
}
