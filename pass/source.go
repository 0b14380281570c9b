package pass

import (
	"bytes"
	"os"

	"github.com/colorgo/colorgo/ir"
)

// sources holds the lines of the source files read so far.
type sources map[string][][]byte

// at returns the character at a location, or zero if it cannot be had.
func (s sources) at(place ir.Location) byte {
	lines, known := s[place.File]
	if !known {
		lines = readLines(place.File)
		s[place.File] = lines
	}
	if place.Line > len(lines) || place.Column < 1 || place.Column > len(lines[place.Line-1]) {
		return 0
	}
	return lines[place.Line-1][place.Column-1]
}

func readLines(path string) [][]byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	return bytes.Split(content, []byte("\n"))
}

func startsName(c byte) bool { return c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
