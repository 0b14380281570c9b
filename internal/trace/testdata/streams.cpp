#include "puzzle.h"

#include <fstream>
#include <iostream>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

PUZZLE(getline, "a\nb\n") {
    std::ifstream in(path);
    std::string first, second;
    return std::getline(in, first) && first == "[section name that is long]" && std::getline(in, second) && second == "k";
}

PUZZLE(cin_from_nothing, "") {
    int a;
    unsigned long b;
    std::string word;
    char c;
    return std::cin >> a >> word >> std::hex >> b >> c && a == -77 && word == "between" && b == 0xfeed && c == '!';
}

PUZZLE(read, "") {
    std::ifstream in(path, std::ios::binary);
    uint32_t header[20];
    return in.read(reinterpret_cast<char *>(header), sizeof header) && header[19] == 0xcafef00d;
}

PUZZLE(gcount, "AAAAAAAA") {
    std::ifstream in(path);
    char buffer[8];
    in.read(buffer, sizeof buffer);
    return in.gcount() == 3;
}

PUZZLE(characters, "") {
    std::ifstream in(path);
    char c;
    return in.peek() == 'p' && in.get() == 'p' && in.get(c) && c == 'q';
}

PUZZLE(size_by_seeking, "A") {
    std::ifstream in(path, std::ios::ate);
    return in.tellg() == 42;
}

PUZZLE(iterators, "AAAA") {
    std::ifstream in(path);
    std::vector<char> bytes{std::istreambuf_iterator<char>(in), {}};
    return bytes.size() >= 4 && bytes[0] == 'v' && bytes[3] == 'w';
}

PUZZLE(through_a_string_stream, "AAAAAAAA") {
    std::ifstream in(path);
    std::stringstream all;
    all << "<" << in.rdbuf();
    return all.str().compare(0, 6, "<html>") == 0;
}

PUZZLE(words_of_a_line, "a\n") {
    std::string line, verb;
    int count;
    std::getline(std::cin, line);
    std::istringstream words(line);
    return words >> verb >> count && verb == "repeat" && count == 1000;
}

PUZZLE(stoi, "x=1\n") {
    std::string line;
    std::getline(std::cin, line);
    return line.size() > 2 && line.find('=') == 1 && isdigit(line[2]) && std::stoi(line.substr(2)) == 8080;
}

PUZZLE(array_line, "a\n") {
    char line[64];
    return std::cin.getline(line, sizeof line) && !strcmp(line, "into an array");
}
