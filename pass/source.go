package pass

import (
	"bytes"
	"hash/crc32"
	"os"

	"github.com/colorgo/colorgo/ir"
)

// sources holds the source files read so far.
type sources map[string]source

// A source is zero for a file that cannot be read.
type source struct {
	lines    [][]byte
	checksum uint32
}

func (s sources) file(path string) source {
	file, known := s[path]
	if !known {
		file = readSource(path)
		s[path] = file
	}
	return file
}

// at returns the character at a location, or zero if it cannot be had.
func (s sources) at(place ir.Location) byte {
	lines := s.file(place.File).lines
	if place.Line > len(lines) || place.Column < 1 || place.Column > len(lines[place.Line-1]) {
		return 0
	}
	return lines[place.Line-1][place.Column-1]
}

func readSource(path string) source {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return source{}
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return source{}
	}
	return source{bytes.Split(content, []byte("\n")), crc32.ChecksumIEEE(content)}
}

func startsName(c byte) bool { return c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
