package mutate

import "slices"

// MaxTokenLength is AFL++'s limit too.
const MaxTokenLength = 128

const maxWords = 4096

// Tokens collects byte strings that mean something to the program. The zero value is empty.
type Tokens struct {
	words    [][]byte
	alphabet []byte
	known    map[string]bool
}

// Add keeps a copy of token, unless it is known or too long.
func (t *Tokens) Add(token []byte) {
	if len(token) == 0 || len(token) > MaxTokenLength || len(t.words) >= maxWords || t.known[string(token)] {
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
