package language

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
)

const (
	longestWord = 40
	mostWords   = 1 << 14
)

// Vocabulary is the words that a program may know, and where they have made a difference. The zero value is empty.
type Vocabulary struct {
	// Words are in the order of their addresses, in which those of one table are neighbours.
	Words []string
	// Known lists the words that the program has been seen to treat specially.
	Known []string
	// Operators lists the words that have no letter.
	Operators []string

	index map[string]int
	// known has a score for each of Known, which is above zero for a keyword.
	known    map[string]int
	keywords []string // nil when it is out of date
	fits     map[Slot][]string
	folded   map[string][]string // by fold
}

// Add keeps a word, unless it is there already.
func (v *Vocabulary) Add(word string) {
	if _, has := v.index[word]; has || word == "" || len(v.index) >= mostWords {
		return
	}
	if v.index == nil {
		v.index, v.known, v.fits, v.folded = map[string]int{}, map[string]int{}, map[Slot][]string{}, map[string][]string{}
	}
	if v.index[word] = len(v.Words); !slices.ContainsFunc([]byte(word), IsLetter) {
		v.Operators = append(v.Operators, word)
		return
	}
	v.Words, v.folded[fold(word)] = append(v.Words, word), append(v.folded[fold(word)], word)
}

// Know records that the program treats a word specially.
func (v *Vocabulary) Know(word string) {
	v.Add(word)
	if _, has := v.known[word]; !has && word != "" && len(v.Known) < mostWords {
		v.known[word], v.Known = 0, append(v.Known, word)
	}
}

// AddKeyword records that a word is a token of its own.
func (v *Vocabulary) AddKeyword(word string) {
	const certain = 1 << 20
	v.Know(word)
	v.score(word, certain)
}

func (v *Vocabulary) score(word string, change int) {
	if score, has := v.known[word]; has {
		v.known[word], v.keywords = score+change, nil
	}
}

// Keywords lists the words that make a difference nearly wherever they stand, as they do when the scanner knows them.
func (v *Vocabulary) Keywords() []string {
	if v.keywords == nil {
		v.keywords = slices.DeleteFunc(append([]string{}, v.Known...), func(word string) bool { return v.known[word] <= 0 })
	}
	return v.keywords
}

// Miss records that a word has done as many others do.
func (v *Vocabulary) Miss(word string) { v.score(word, -2) }

// IsKeyword reports whether a word is among Keywords.
func (v *Vocabulary) IsKeyword(word []byte) bool { return v.known[string(word)] > 0 }

// Fit records that a word has made a difference in a slot.
func (v *Vocabulary) Fit(slot Slot, word string) {
	v.Know(word)
	v.score(word, 1)
	for _, slot := range []Slot{slot, {Before: slot.Before, After: anyClass}} {
		if !slices.Contains(v.fits[slot], word) {
			v.fits[slot] = append(v.fits[slot], word)
		}
	}
}

const anyClass Class = '*'

// Fitting returns the words that have made a difference in a slot, or failing that, after the same class.
func (v *Vocabulary) Fitting(slot Slot) []string {
	if words := v.fits[slot]; len(words) > 0 {
		return words
	}
	return v.fits[Slot{Before: slot.Before, After: anyClass}]
}

// Neighbours returns the words that lie near one, and that too.
func (v *Vocabulary) Neighbours(word []byte, reach int) []string {
	at, has := v.index[string(word)]
	if !has {
		return nil
	}
	return v.Words[max(0, at-reach):min(len(v.Words), at+reach+1)]
}

// fold drops what differs between a word and its spelling in an identifier.
func fold(word string) string {
	return strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(word))
}

// NamedIn returns the words that an identifier is made of: a handler is usually named for what it handles.
func (v *Vocabulary) NamedIn(identifier string) (words []string) {
	var parts []string
	start := 0
	for at := 1; at <= len(identifier); at++ {
		if at == len(identifier) || startsPart(identifier[at-1], identifier[at]) {
			if part := fold(identifier[start:at]); part != "" {
				parts = append(parts, part)
			}
			start = at
		}
	}
	for first := range parts {
		for end := first + 1; end <= len(parts); end++ {
			words = append(words, v.folded[strings.Join(parts[first:end], "")]...)
		}
	}
	return words
}

func startsPart(before, b byte) bool {
	return b == '_' || before == '_' || isDigit(b) != isDigit(before) || b-'A' < 26 && before-'A' >= 26
}

// AddStrings adds the strings in a program's data that could be words. The data starts at a multiple of eight.
func (v *Vocabulary) AddStrings(data []byte) {
	for start, at := 0, 0; at < len(data); at++ {
		if at == start && at+8 <= len(data) && binary.LittleEndian.Uint64(data[at:]) == 0 {
			at += 7
		} else if b := data[at]; b > ' ' && b < 0x7f {
			continue
		} else if text := data[start:at]; b == 0 && couldBeWord(text, start == 0 || data[start-1] == 0) && !inPointer(data, at-1) {
			v.Add(string(text))
		}
		if start = at + 1; data[at] == ' ' { // the rest is a message's
			for start < len(data) && data[start] >= ' ' && data[start] < 0x7f {
				start++
			}
			at, start = start, start+1
		}
	}
}

// couldBeWord passes over formats, paths, mangled names, and numbers in a table that happen to be printable.
func couldBeWord(text []byte, afterZero bool) bool {
	const shortestAmongNumbers, longestOperator = 4, 4
	letters := 0
	for _, b := range text {
		if IsLetter(b) {
			letters++
		}
	}
	switch {
	case len(text) < 2 || len(text) > longestWord || !afterZero && len(text) < shortestAmongNumbers:
		return false
	case bytes.HasPrefix(text, []byte("_Z")) && len(text) > longestOperator: // the runtime has many
		return false
	case letters == 0:
		return afterZero && len(text) <= longestOperator
	}
	return !bytes.ContainsAny(text, "%\\\"'`(){}[]|^~;,*") && bytes.Count(text, []byte("/")) <= 1 && 3*letters >= 2*len(text)
}

// inPointer reports whether a byte is the highest of an address in a program, its heap or its libraries.
func inPointer(data []byte, at int) bool {
	return at%8 == 5 && at+2 < len(data) && data[at+2] == 0 && (data[at] == 0x55 || data[at] == 0x56)
}
