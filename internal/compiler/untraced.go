package compiler

import (
	"encoding/binary"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/ianlancetaylor/demangle"
)

const (
	untracedVariable = "COLORGO_UNTRACED"
	byteOrderMark    = "\uFEFF"
)

// An untracedList names the code that the user wants left untraced.
type untracedList struct {
	files, functions []*regexp.Regexp
}

// matches reports whether the list covers a function, given by its name or its symbol.
func (l untracedList) matches(file, function string) bool {
	if matchesAny(l.files, file) || matchesAny(l.functions, function) {
		return true
	}
	return len(l.functions) > 0 && matchesAny(l.functions, demangle.Filter(function, demangle.NoParams, demangle.NoTemplateParams))
}

func matchesAny(patterns []*regexp.Regexp, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern *regexp.Regexp) bool { return pattern.MatchString(name) })
}

// compileGlob matches a whole name, or its tail after a separator. A star also matches separators.
func compileGlob(glob, separator string) (*regexp.Regexp, error) {
	pattern := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(glob))
	return regexp.Compile("(^|" + separator + ")" + pattern + "$")
}

// readUntraced reads a file of src:GLOB and fun:GLOB lines. No path gives an empty list.
func readUntraced(path string) (untracedList, error) {
	var list untracedList
	if path == "" {
		return list, nil
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return list, fmt.Errorf("%s: %w", untracedVariable, err)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n", byteOrderMark, "", "\x1a", "").Replace(decodeText(content))
	for i, line := range strings.Split(text, "\n") {
		line, _, _ = strings.Cut(line, "#")
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		if !list.add(line) {
			return list, fmt.Errorf("%s:%d: %.80q should be src:GLOB or fun:GLOB", path, i+1, line)
		}
	}
	return list, nil
}

// add reports whether the entry is well formed.
func (l *untracedList) add(entry string) bool {
	kind, glob, _ := strings.Cut(entry, ":")
	glob = strings.Trim(strings.TrimSpace(glob), `"`)
	var patterns *[]*regexp.Regexp
	var separator string
	switch strings.ToLower(strings.TrimSpace(kind)) {
	case "src":
		patterns, separator, glob = &l.files, "/", strings.TrimPrefix(glob, "./")
	case "fun":
		patterns, separator = &l.functions, "::"
	default:
		return false
	}
	pattern, err := compileGlob(glob, separator)
	if err != nil || glob == "" {
		return false
	}
	*patterns = append(*patterns, pattern)
	return true
}

// decodeText reads UTF-16 if a byte order mark says so, as Windows tools write it, and otherwise UTF-8.
func decodeText(content []byte) string {
	var order binary.ByteOrder
	switch string(content[:min(2, len(content))]) {
	case "\xff\xfe":
		order = binary.LittleEndian
	case "\xfe\xff":
		order = binary.BigEndian
	default:
		return string(content)
	}
	units := make([]uint16, len(content)/2)
	for i := range units {
		units[i] = order.Uint16(content[2*i:])
	}
	return string(utf16.Decode(units))
}
