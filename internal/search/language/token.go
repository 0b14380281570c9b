// Package language varies text by whole tokens, and holds the words that a program knows.
//
// It knows no language, only what most have in common: words, numbers, quotes, brackets and lists.
// Which words and tokens fit where is learnt from the program's runs.
package language

import (
	"bytes"
	"slices"
	"strings"
)

// A Class stands for tokens that most languages treat alike. That of punctuation is its first byte.
type Class byte

// The classes that are not punctuation.
const (
	Edge   Class = 0 // of the text
	Word   Class = 'a'
	Number Class = '0'
	Quoted Class = 'q'
)

const (
	openers, closers = "([{", ")]}"
	separators       = ",;\n"
	quotes           = "\"'`"
	// Punctuation is all that ASCII has, and the newline.
	Punctuation = openers + closers + separators + quotes + `!#$%&*+-./:<=>?@\^|~`
)

// Token is a piece of a text.
type Token struct {
	Start, End int
	Class      Class
	// Partner is the index of a bracket's other half, or else the token's own.
	Partner int
}

func (c Class) among(set string) bool { return strings.IndexByte(set, byte(c)) >= 0 }

// IsQuote reports whether a class is that of a quote that is not closed.
func (c Class) IsQuote() bool { return c.among(quotes) }

func (c Class) isAtom() bool { return c == Word || c == Number || c == Quoted }

func (c Class) isOperator() bool {
	return !c.isAtom() && c != Edge && !c.among(openers+closers+separators)
}

func (c Class) startsOperand() bool { return c.isAtom() || c.among(openers) }
func (c Class) endsOperand() bool   { return c.isAtom() || c.among(closers) }

// IsLetter reports whether a byte can be part of a word.
func IsLetter(b byte) bool { return b|0x20-'a' < 26 || isDigit(b) || b == '_' || b >= 0x80 }

// IsWord reports whether a text is a single word.
func IsWord(text string) bool {
	if text == "" {
		return false
	}
	class, length := scan([]byte(text))
	return class == Word && length == len(text)
}

func isDigit(b byte) bool { return b-'0' < 10 }
func isBlank(b byte) bool { return b == ' ' || b == '\t' || b == '\r' }

// IsText reports whether nearly all of an input is printable.
func IsText(input []byte) bool {
	odd := 0
	for _, b := range input {
		if b < ' ' && b != '\n' && !isBlank(b) || b >= 0xf5 {
			odd++
		}
	}
	return 16*odd <= len(input)
}

// Text is an input with its tokens. Blanks lie between them.
type Text struct {
	Bytes  []byte
	Tokens []Token
}

// Split returns the tokens of an input.
func Split(input []byte) (t Text) {
	t.split(input)
	return t
}

func (t *Text) split(input []byte) {
	t.Bytes, t.Tokens = input, t.Tokens[:0]
	open := make([]int, 0, 16)
	for at := 0; at < len(input); {
		if isBlank(input[at]) {
			at++
			continue
		}
		index := len(t.Tokens)
		class, length := scan(input[at:])
		t.Tokens = append(t.Tokens, Token{Start: at, End: at + length, Class: class, Partner: index})
		if at += length; class.among(openers) {
			open = append(open, index)
		} else if last := len(open) - 1; last >= 0 && class == t.Tokens[open[last]].Class.closer() {
			t.Tokens[index].Partner, t.Tokens[open[last]].Partner, open = open[last], index, open[:last]
		}
	}
}

func (c Class) closer() Class { return Class(closers[strings.IndexByte(openers, byte(c))]) }

func scan(text []byte) (class Class, length int) {
	first := text[0]
	while := func(holds func(at int) bool) int {
		for length = 1; length < len(text) && holds(length); {
			length++
		}
		return length
	}
	switch class = Class(first); {
	case isDigit(first):
		return Number, while(func(at int) bool {
			return IsLetter(text[at]) || text[at] == '.' && at+1 < len(text) && isDigit(text[at+1])
		})
	case IsLetter(first):
		return Word, while(func(at int) bool { return IsLetter(text[at]) })
	case class.among(quotes):
		return scanQuoted(text)
	case class.isOperator():
		return class, while(func(at int) bool {
			next := Class(text[at])
			return next > ' ' && !IsLetter(text[at]) && next.isOperator() && !next.among(quotes)
		})
	}
	return class, 1
}

// scanQuoted takes a quote that its line does not close for punctuation.
func scanQuoted(text []byte) (Class, int) {
	for at := 1; at < len(text) && text[at] != '\n'; at++ {
		switch text[at] {
		case text[0]:
			return Quoted, at + 1
		case '\\':
			at++
		}
	}
	return Class(text[0]), 1
}

// ClassAt returns the class of a token, or Edge if there is no such token.
func (t *Text) ClassAt(i int) Class {
	if i < 0 || i >= len(t.Tokens) {
		return Edge
	}
	return t.Tokens[i].Class
}

// TokenAt returns the token that holds an offset, or -1.
func (t *Text) TokenAt(offset int) int {
	return slices.IndexFunc(t.Tokens, func(token Token) bool { return token.Start <= offset && offset < token.End })
}

// Of returns the bytes of the tokens from first to last.
func (t *Text) Of(first, last int) []byte { return t.Bytes[t.Tokens[first].Start:t.Tokens[last].End] }

// Replace returns the text with another in place of the tokens from first to last.
func (t *Text) Replace(first, last int, with []byte) []byte {
	return Join(nil, t.Bytes[:t.Tokens[first].Start], with, t.Bytes[t.Tokens[last].End:])
}

// Join appends texts to dst, with a blank where two words would run together.
func Join(dst []byte, texts ...[]byte) []byte {
	for _, text := range texts {
		if len(dst) > 0 && len(text) > 0 && IsLetter(dst[len(dst)-1]) && IsLetter(text[0]) {
			dst = append(dst, ' ')
		}
		dst = append(dst, text...)
	}
	return dst
}

// Unclosed returns the brackets that would close those that are open at the end.
func (t *Text) Unclosed() (missing []byte) {
	for i := len(t.Tokens) - 1; i >= 0; i-- {
		if token := t.Tokens[i]; token.Partner == i && token.Class.among(openers) {
			missing = append(missing, byte(token.Class.closer()))
		}
	}
	return missing
}

// InnerEnd returns where a text ends, but for the quote, brackets and separators that close it.
func (t *Text) InnerEnd() int {
	for _, token := range slices.Backward(t.Tokens) {
		if token.Class == Quoted {
			return token.End - 1
		} else if !token.Class.among(closers + separators) {
			return token.End
		}
	}
	return len(t.Bytes)
}

// Lines returns two texts, of which the second begins a line.
func Lines(first, second []byte) []byte {
	return slices.Concat(bytes.TrimSuffix(first, []byte("\n")), []byte("\n"), second)
}

// Line returns the bounds of the line that holds an offset, with its newline if it has one.
func Line(text []byte, offset int) (start, end int) {
	start, end = bytes.LastIndexByte(text[:offset], '\n')+1, len(text)
	if rest := bytes.IndexByte(text[offset:], '\n'); rest >= 0 {
		end = offset + rest + 1
	}
	return start, end
}

// WordAround returns the bounds of the letters before an offset and from it on.
func WordAround(text []byte, offset int) (start, end int) {
	for start = offset; start > 0 && IsLetter(text[start-1]); {
		start--
	}
	for end = offset; end < len(text) && IsLetter(text[end]); {
		end++
	}
	return start, end
}

// Slot is what stands on each side of a word.
type Slot struct{ Before, After Class }

// SlotAt returns the slot of a token. Most operators and separators leave the same words open.
func (t *Text) SlotAt(i int) Slot {
	coarse := func(c Class) Class {
		if c.isAtom() {
			return Word
		} else if c.among(".:<@\\#&%$-") {
			return c
		}
		return Edge
	}
	slot := Slot{Before: coarse(t.ClassAt(i - 1)), After: coarse(t.ClassAt(i + 1))}
	if after := t.ClassAt(i + 1); after.among(openers) {
		slot.After = after
	}
	return slot
}
