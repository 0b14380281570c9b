package language

import (
	"bytes"
	"slices"
	"strconv"
)

// An edit is listed more than once to make it likelier. It may assume a token, and returns nil if it finds no place.
var edits []func(*Rewriter) []byte

func init() { // rewriteQuoted refers to the list
	edits = []func(*Rewriter) []byte{
		(*Rewriter).replaceWord, (*Rewriter).replaceWord, (*Rewriter).replaceWord,
		(*Rewriter).neighbourWord, (*Rewriter).hintWords,
		(*Rewriter).replaceOperand, (*Rewriter).replaceOperand, (*Rewriter).replaceOperand, (*Rewriter).replaceOperand,
		(*Rewriter).addItem, (*Rewriter).addItem, (*Rewriter).addItem,
		(*Rewriter).addSuffix, (*Rewriter).addSuffix, (*Rewriter).addSuffix,
		(*Rewriter).addOperation,
		(*Rewriter).nestInDonor, (*Rewriter).nestInDonor,
		(*Rewriter).graft, (*Rewriter).graft,
		(*Rewriter).concatenate, (*Rewriter).copyLine,
		(*Rewriter).wrap, (*Rewriter).insertToken, (*Rewriter).replaceOperator, (*Rewriter).dropPhrase,
		(*Rewriter).rewriteQuoted, (*Rewriter).rewriteQuoted, (*Rewriter).respell,
	}
}

func (w *Rewriter) replaceWord() []byte {
	i := w.findClass(&w.text, isWord)
	if i < 0 {
		return nil
	}
	return w.replace(i, i, w.word(w.text.SlotAt(i)))
}

// neighbourWord takes another entry of the table that a word may be from.
func (w *Rewriter) neighbourWord() []byte {
	if i := w.findClass(&w.text, isWord); i >= 0 {
		if near := w.Vocabulary.Neighbours(w.text.Of(i, i), 2<<w.below(4)); len(near) > 0 {
			return w.replace(i, i, w.oneOf(near))
		}
	}
	return nil
}

// hintWords replaces a few words in a row, since a name may mean nothing without its owner's.
func (w *Rewriter) hintWords() []byte {
	t, first := &w.text, w.findClass(&w.text, isWord)
	if first < 0 || len(w.Hints) == 0 {
		return nil
	}
	pieces, last := [][]byte{w.oneOf(w.Hints)}, first
	for i := first + 1; i < len(t.Tokens) && (last == first || w.below(2) == 0); i++ {
		if t.Tokens[i].Class == Word {
			pieces, last = append(pieces, t.Bytes[t.Tokens[last].End:t.Tokens[i].Start], w.oneOf(w.Hints)), i
		}
	}
	return w.replace(first, last, pieces...)
}

func (w *Rewriter) replaceOperand() []byte {
	first, last := w.operand(&w.text)
	if first < 0 {
		return nil
	}
	return w.replace(first, last, w.phrase())
}

// addItem fills a pair of brackets, or makes their list longer.
func (w *Rewriter) addItem() []byte {
	t := &w.text
	i := w.findClass(t, func(c Class) bool { return c.among(closers + separators) })
	if i < 0 {
		return nil
	}
	at, class := t.Tokens[i].Start, t.Tokens[i].Class
	item := w.phrase()
	if class == '}' && w.below(2) == 0 {
		item = w.contents(class)
	}
	switch {
	case t.ClassAt(i - 1).among(openers + separators):
		return w.put(at, at, item)
	case class.among(separators):
		return w.put(at, at, []byte{byte(class)}, item)
	}
	return w.put(at, at, w.byteOf(",,,,,;"), item)
}

// contents returns what a donor has in a kind of brackets, or else the whole donor.
func (w *Rewriter) contents(closer Class) []byte {
	donor := w.Donor()
	if i := w.find(donor, func(i int) bool { return donor.Tokens[i].Class == closer && donor.Tokens[i].Partner < i-1 }); i >= 0 {
		return donor.Of(donor.Tokens[i].Partner+1, i-1)
	}
	return donor.Bytes
}

// addSuffix gives an operand what follows one in a donor, such as a call, an index or a member.
func (w *Rewriter) addSuffix() []byte {
	donor, i := w.Donor(), w.findClass(&w.text, Class.endsOperand)
	first := w.find(donor, func(i int) bool {
		return donor.ClassAt(i-1).endsOperand() && !donor.Tokens[i].Class.among(closers+separators)
	})
	if w.below(2) == 0 && w.text.ClassAt(len(w.text.Tokens)-1).endsOperand() {
		i = len(w.text.Tokens) - 1
	}
	if i < 0 || first < 0 {
		return nil
	}
	last := w.extent(donor, first)
	if donor.ClassAt(first+1) == Word && last > first && w.below(2) == 0 {
		return w.insertAfter(i, donor.Of(first, first), w.word(donor.SlotAt(first+1)), donor.Bytes[donor.Tokens[first+1].End:donor.Tokens[last].End])
	}
	return w.insertAfter(i, donor.Of(first, last))
}

func (w *Rewriter) addOperation() []byte {
	if i := w.findClass(&w.text, Class.endsOperand); i >= 0 {
		return w.insertAfter(i, w.operator(), w.phrase())
	}
	return nil
}

// nestInDonor puts the text, or a phrase of it, in the place of one of a donor's operands.
func (w *Rewriter) nestInDonor() []byte {
	donor, inner := w.Donor(), w.text.Bytes
	if first, last := w.operand(&w.text); first >= 0 && w.below(2) == 0 {
		inner = w.text.Of(first, last)
	}
	first, last := w.operand(donor)
	if first < 0 {
		return nil
	}
	start, end := donor.Tokens[first].Start, donor.Tokens[last].End
	if empty := w.find(donor, func(i int) bool { return donor.Tokens[i].Partner == i+1 }); empty >= 0 && w.below(2) == 0 {
		start, end = donor.Tokens[empty].End, donor.Tokens[empty].End
	}
	return w.put(0, len(w.text.Bytes), donor.Bytes[:start], inner, donor.Bytes[end:])
}

// graft goes on from a token as a donor does from one like it.
func (w *Rewriter) graft() []byte {
	t, donor, i := &w.text, w.Donor(), w.below(len(w.text.Tokens))
	class := t.Tokens[i].Class
	like := w.findClass(donor, func(c Class) bool { return c == class })
	if like < 0 || like+1 == len(donor.Tokens) || donor.Tokens[like+1].Class.among(closers) {
		return nil
	}
	piece := donor.Bytes[donor.Tokens[like].End:donor.Tokens[w.extent(donor, like+1)].End]
	if i+1 == len(t.Tokens) || t.Tokens[i+1].Class.among(closers+separators) || w.below(4) == 0 {
		return w.insertAfter(i, piece)
	}
	return w.put(t.Tokens[i].End, t.Tokens[w.extent(t, i+1)].End, piece)
}

func (w *Rewriter) concatenate() []byte {
	separator, end := w.byteOf(";\n"), len(w.text.Bytes)
	if w.below(2) == 0 {
		return w.put(0, 0, w.Donor().Bytes, separator)
	}
	return w.put(end, end, separator, w.Donor().Bytes)
}

// copyLine adds a sibling of a line, often with another word.
func (w *Rewriter) copyLine() []byte {
	t, i := &w.text, w.below(len(w.text.Tokens))
	start, _ := Line(t.Bytes, t.Tokens[i].Start)
	_, end := Line(t.Bytes, t.Tokens[i].End-1) // a quoted token may go on over an escaped newline
	middle, rest := t.Of(i, i), bytes.TrimSuffix(t.Bytes[t.Tokens[i].End:end], []byte("\n"))
	if t.Tokens[i].Class == Word {
		middle = w.word(t.SlotAt(i))
	}
	return w.put(start, start, t.Bytes[start:t.Tokens[i].Start], middle, rest, []byte("\n"))
}

func (w *Rewriter) wrap() []byte {
	first, last := w.operand(&w.text)
	if first < 0 {
		return nil
	}
	kind := w.below(len(openers) + 1)
	opener, closer := (openers + `"`)[kind:kind+1], (closers + `"`)[kind:kind+1]
	return w.replace(first, last, []byte(opener), w.text.Of(first, last), []byte(closer))
}

func (w *Rewriter) insertToken() []byte {
	i := w.below(len(w.text.Tokens))
	at := w.text.Tokens[i].Start
	switch w.below(3) {
	case 0:
		return w.put(at, at, w.operator())
	case 1:
		return w.put(at, at, w.word(Slot{After: Word}), []byte(" "))
	}
	return w.put(at, at, w.literal())
}

func (w *Rewriter) replaceOperator() []byte {
	switch i := w.findClass(&w.text, func(c Class) bool { return c.isOperator() || c.among(separators) }); {
	case i < 0:
		return nil
	case w.below(3) == 0: // a sign that is doubled is often another
		return w.insertAfter(i, w.text.Of(i, i))
	default:
		return w.replace(i, i, w.operator())
	}
}

func (w *Rewriter) dropPhrase() []byte {
	first := w.findClass(&w.text, func(c Class) bool { return !c.among(closers) })
	if first < 0 {
		return nil
	}
	return w.replace(first, w.extent(&w.text, first))
}

// rewriteQuoted varies what is quoted as a text of its own, which it often is: a pattern, a format or more code.
func (w *Rewriter) rewriteQuoted() []byte {
	i := w.findClass(&w.text, func(c Class) bool { return c == Quoted })
	if i < 0 || w.nested {
		return nil
	}
	start, end := w.text.Tokens[i].Start+1, w.text.Tokens[i].End-1
	switch w.below(4) {
	case 0:
		return w.put(start, end, w.word(Slot{Before: Quoted}))
	case 1:
		at := start + w.below(end-start+1)
		return slices.Concat(w.text.Bytes[:at], w.characters(), w.text.Bytes[at:])
	}
	inner := Rewriter{Random: w.Random, Vocabulary: w.Vocabulary, Donor: w.Donor, Hints: w.Hints, nested: true}
	return w.put(start, end, bytes.ReplaceAll(inner.Next(w.text.Bytes[start:end]), w.text.Bytes[end:end+1], nil))
}

// respell changes a number, or a few characters anywhere, since scanners have their own cases.
func (w *Rewriter) respell() []byte {
	if i := w.findClass(&w.text, func(c Class) bool { return c == Number }); i >= 0 && w.below(2) == 0 {
		return w.replace(i, i, w.number())
	}
	at := w.below(len(w.text.Bytes) + 1)
	return slices.Concat(w.text.Bytes[:at], w.characters(), w.text.Bytes[at:])
}

func (w *Rewriter) characters() []byte {
	const unicodePlanes = 0x20000
	switch w.below(6) {
	case 0:
		return []byte(string(rune(0x80 + w.below(unicodePlanes>>w.below(11)))))
	case 1:
		return append(w.byteOf(`\\\%$`), byte('!'+w.below('~'-' ')))
	case 2:
		return bytes.Repeat([]byte{byte(' ' + w.below('~'-' '))}, 1<<w.below(8))
	case 3:
		return w.number()
	}
	return w.byteOf(Punctuation + " ")
}

func (w *Rewriter) operator() []byte {
	donor := w.Donor()
	switch i, draw := w.findClass(donor, Class.isOperator), w.below(8); {
	case draw < 3 && i >= 0:
		return donor.Of(i, i)
	case draw == 3 && len(w.Vocabulary.Operators) > 0:
		return w.oneOf(w.Vocabulary.Operators)
	case draw == 4:
		return slices.Concat([]byte(" "), w.word(Slot{Before: Word, After: Word}), []byte(" "))
	}
	return w.byteOf(Punctuation[len(openers+closers):])
}

func (w *Rewriter) literal() []byte {
	switch draw := w.below(8); draw {
	case 0, 1, 2:
		return []byte{openers[draw], closers[draw]}
	case 3:
		return slices.Concat([]byte(`"`), w.word(Slot{Before: Quoted}), []byte(`"`))
	case 4:
		return slices.Concat([]byte(`"`), w.characters(), []byte(`"`))
	}
	return w.number()
}

func (w *Rewriter) number() []byte {
	switch w.below(10) {
	case 0:
		return strconv.AppendInt(nil, 1<<w.below(63)-int64(w.below(2)), 10)
	case 1:
		return strconv.AppendInt(nil, -1-int64(w.below(1<<w.below(8))), 10)
	case 2:
		return strconv.AppendFloat(nil, float64(1+w.below(999))/float64(int(2)<<w.below(24)), 'g', 4, 64)
	}
	return strconv.AppendInt(nil, int64(w.below(2<<w.below(6))), 10)
}
