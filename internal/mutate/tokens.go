package mutate

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	maxWords      = 4096
	maxWordLength = 128
)

// Tokens collects byte strings that mean something to the program. The zero value is empty.
type Tokens struct {
	words    [][]byte
	alphabet []byte
	known    map[string]bool
}

// Add keeps a copy of token, unless it is known or too long.
func (t *Tokens) Add(token []byte) {
	if len(token) == 0 || len(token) > maxWordLength || len(t.words) >= maxWords || t.known[string(token)] {
		return
	}
	if t.known == nil {
		t.known = map[string]bool{}
	}
	t.known[string(token)] = true
	if len(token) == 1 {
		t.alphabet = append(t.alphabet, token[0])
	} else {
		t.words = append(t.words, slices.Clone(token))
	}
}

// ParseDictionary reads the dictionary format of AFL++ and libFuzzer:
// one "value" or name="value" a line, with \\, \" and \xNN escapes, and # comments.
func ParseDictionary(text []byte) ([][]byte, error) {
	var tokens [][]byte
	lines := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(bytes.TrimPrefix(text, []byte("\ufeff"))))
	for number, line := range strings.Split(lines, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		token, ok := parseEntry(line)
		if !ok {
			return nil, fmt.Errorf(`line %d: expected "value" or name="value", with \\, \" or \xNN as escapes`, number+1)
		}
		tokens = append(tokens, token)
	}
	return tokens, nil
}

func parseEntry(line string) (token []byte, ok bool) {
	_, quoted, found := strings.Cut(line, `"`)
	value, closed := strings.CutSuffix(quoted, `"`)
	if !found || !closed {
		return nil, false
	}
	for value != "" {
		if value[0] != '\\' {
			token, value = append(token, value[0]), value[1:]
			continue
		}
		char, multibyte, rest, err := strconv.UnquoteChar(value, '"')
		if err != nil || multibyte {
			return nil, false
		}
		token, value = append(token, byte(char)), rest
	}
	return token, true
}
