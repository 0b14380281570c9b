package mutate

import (
	"bytes"
	"slices"
	"strconv"
)

// An edit is listed more than once to make it likelier. Each may assume that the input is not empty.
var editsInPlace = []func(*Mutator){
	(*Mutator).flipBit, (*Mutator).flipBit,
	(*Mutator).randomByte, (*Mutator).randomByte,
	(*Mutator).knownByte,
	(*Mutator).nudgeField, (*Mutator).nudgeField,
	(*Mutator).boundaryField, (*Mutator).boundaryField,
	(*Mutator).overwriteWithPiece, (*Mutator).overwriteWithRun,
	(*Mutator).overwriteWithToken,
}

var shiftingEdits = []func(*Mutator){
	(*Mutator).deletePiece, (*Mutator).deletePiece,
	(*Mutator).insertPiece, (*Mutator).insertPiece,
	(*Mutator).insertRun, (*Mutator).repeatPiece,
	(*Mutator).insertToken, (*Mutator).insertKnownByte,
	(*Mutator).crossOver, (*Mutator).respellNumber,
}

// boundaries are values at which programs tend to change their minds.
var boundaries = [...]int64{
	0, 0, 1, 1, 2, 3, 4, 8, 16, 24, 32, 64, 100, 127, 128, 255, -1, -2, -128,
	256, 512, 1000, 1024, 4096, 32767, 32768, 65535, 65536, 1<<31 - 1, 1 << 31, 1<<32 - 1,
}

func (m *Mutator) flipBit()    { m.data[m.position()] ^= 1 << m.below(8) }
func (m *Mutator) randomByte() { m.data[m.position()] ^= byte(1 + m.below(255)) }
func (m *Mutator) knownByte()  { m.data[m.position()] = m.likelyByte() }

func (m *Mutator) insertKnownByte() { m.insert(m.gap(), []byte{m.likelyByte()}) }

// likelyByte returns a byte that the program has compared with, or one from the input.
func (m *Mutator) likelyByte() byte {
	if alphabet := m.Tokens.alphabet; len(alphabet) > 0 && m.below(4) != 0 {
		return alphabet[m.below(len(alphabet))]
	}
	return m.data[m.below(len(m.data))]
}

// field picks bytes to treat as an integer, and whether they are big endian.
func (m *Mutator) field() (content []byte, bigEndian bool) {
	offset, size := m.position(), 1<<m.below(3)
	if shape := m.plan.Shape; shape != nil && len(shape.Fields) > 0 && m.below(2) == 0 {
		field := shape.Fields[m.below(len(shape.Fields))]
		if int(field.Offset) < len(m.data) && (!m.protect || !m.held(int(field.Offset))) {
			offset, size = int(field.Offset), int(field.Size)
		}
	}
	content = m.data[offset:min(offset+size, len(m.data))]
	// Most fields hold small numbers, so the zero end is the high end.
	if first, last := content[0], content[len(content)-1]; (first == 0) != (last == 0) {
		return content, first == 0
	}
	return content, m.below(2) == 0
}

func (m *Mutator) changeField(change func(old uint64) uint64) {
	content, bigEndian := m.field()
	if bigEndian {
		slices.Reverse(content)
		defer slices.Reverse(content)
	}
	var value uint64
	for i, b := range content {
		value |= uint64(b) << (8 * i)
	}
	value = change(value)
	for i := range content {
		content[i] = byte(value >> (8 * i))
	}
}

func (m *Mutator) nudgeField() {
	m.changeField(func(old uint64) uint64 {
		step := uint64(1 + m.below(1<<m.below(6)))
		if m.below(2) == 0 {
			return old - step
		}
		return old + step
	})
}

func (m *Mutator) boundaryField() {
	m.changeField(func(uint64) uint64 {
		if m.below(8) == 0 { // a count, or an offset into the input
			return uint64(m.below(len(m.data) + 1))
		}
		return uint64(boundaries[m.below(len(boundaries))])
	})
}

// piece returns some bytes of the input or of its donor.
func (m *Mutator) piece() []byte {
	source := m.data
	if len(m.plan.Donor) > 0 && m.below(2) == 0 {
		source = m.plan.Donor
	}
	start := m.below(len(source))
	return source[start : start+m.span(len(source)-start)]
}

func (m *Mutator) run() []byte {
	filler := byte(m.below(256))
	switch choice := m.below(4); {
	case choice == 0:
		filler = 0
	case choice <= 2 && len(m.data) > 0:
		filler = m.likelyByte()
	}
	run := bytes.Repeat([]byte{filler}, m.span(m.maxLength))
	if m.below(4) == 0 {
		for i := range run {
			run[i] = byte(m.below(256))
		}
	}
	return run
}

func (m *Mutator) token() []byte {
	if words := m.Tokens.words; len(words) > 0 {
		return words[m.below(len(words))]
	}
	return m.piece()
}

func (m *Mutator) overwriteWithPiece() { copy(m.data[m.position():], m.piece()) }
func (m *Mutator) overwriteWithRun()   { copy(m.data[m.position():], m.run()) }
func (m *Mutator) overwriteWithToken() { copy(m.data[m.position():], m.token()) }
func (m *Mutator) insertPiece()        { m.insert(m.gap(), m.piece()) }
func (m *Mutator) insertRun()          { m.insert(m.gap(), m.run()) }
func (m *Mutator) insertToken()        { m.insert(m.gap(), m.token()) }

func (m *Mutator) deletePiece() {
	start := m.position()
	m.data = slices.Delete(m.data, start, start+m.span(len(m.data)-start))
}

// repeatPiece sends a loop or a recursion round more often.
func (m *Mutator) repeatPiece() {
	start := m.position()
	piece := m.data[start : start+m.span(min(len(m.data)-start, 64))]
	m.insert(start, bytes.Repeat(piece, m.span(max(1, 4096/len(piece)))))
}

// crossOver keeps the head of the input and takes the tail of the donor.
func (m *Mutator) crossOver() {
	donor := m.plan.Donor
	if len(donor) == 0 {
		return
	}
	cut, from := m.position(), m.below(len(donor))
	if cut < len(donor) && m.below(2) == 0 {
		from = cut
	}
	m.data = append(m.data[:cut], donor[from:min(len(donor), from+m.maxLength-cut)]...)
}

// respellNumber replaces the decimal digits at some place, or adds some.
func (m *Mutator) respellNumber() {
	isDigit := func(b byte) bool { return b-'0' < 10 }
	start := m.position()
	if found := slices.IndexFunc(m.data[start:], isDigit); found >= 0 {
		start += found
	}
	end := start
	for end < len(m.data) && isDigit(m.data[end]) {
		end++
	}
	value := m.random.Uint64() >> m.below(64)
	if m.below(2) == 0 {
		value = 1<<m.below(64) - uint64(m.below(2))
	}
	m.data = slices.Delete(m.data, start, end)
	m.insert(start, strconv.AppendUint(nil, value, 10))
}
