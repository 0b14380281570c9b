package expr

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/colorgo/colorgo/internal/word"
)

// Table is a handle to constant bytes in a [Pool]. Zero means none.
type Table uint32

type tableEntry struct {
	data []byte
	hash uint64
}

// readKey identifies a scan of a table for what all its possible results share.
type readKey struct {
	table                 uint64 // its hash, so that the key outlives a Reset
	width                 uint32
	min, max, zeros, ones uint64
}

type tableStore struct {
	entries []tableEntry // entry 0 is unused
	byHash  map[uint64]Table
	arena   []byte
	scans   map[readKey]word.Facts
}

const (
	keptTableBytes = 1 << 20
	keptScans      = 1 << 12
)

func (s *tableStore) reset() {
	if len(s.entries) == 0 {
		return
	}
	clear(s.entries)
	clear(s.byHash)
	s.entries, s.arena = s.entries[:0], s.arena[:0]
	if cap(s.arena) > keptTableBytes {
		s.arena = nil
	}
}

// Table copies data into the pool. Equal contents give equal handles.
func (p *Pool) Table(data []byte) Table {
	s := &p.tables
	if len(s.entries) == 0 {
		s.entries = append(s.entries, tableEntry{})
	}
	if s.byHash == nil {
		s.byHash, s.scans = make(map[uint64]Table), make(map[readKey]word.Facts)
	}
	hash := hashBytes(data)
	for ; s.byHash[hash] != 0; hash++ {
		if t := s.byHash[hash]; bytes.Equal(s.entries[t].data, data) {
			return t
		}
	}
	start := len(s.arena)
	s.arena = append(s.arena, data...)
	t := Table(len(s.entries))
	s.entries = append(s.entries, tableEntry{data: s.arena[start:], hash: hash})
	s.byHash[hash] = t
	return t
}

// TableData returns the bytes of t. They must not be changed, and are valid until the next Reset.
func (p *Pool) TableData(t Table) []byte { return p.tables.entries[t].data }

// TableOf returns the table of a Read node.
func (p *Pool) TableOf(n Node) Table { return Table(p.nodes[n].aux) }

// Read returns the little-endian number in the bytes of t from byteOffset, which has
// at most 64 bits. Bytes beyond the end of the table read as zero.
func (p *Pool) Read(t Table, byteOffset Node, bytes int) Node {
	if t == 0 || int(t) >= len(p.tables.entries) || bytes < 1 || p.operand(byteOffset) > 64 {
		panic(fmt.Sprintf("expr: Read of %d bytes from table %d at a %d-bit offset", bytes, t, p.Width(byteOffset)))
	}
	if bytes <= 8 {
		return p.build(term{op: Read, width: uint32(8 * bytes), args: [3]Node{byteOffset}, aux: uint64(t)})
	}
	data := p.TableData(t)
	rest := p.Table(data[min(8, len(data)):])
	return p.Binary(Concat, p.Read(rest, byteOffset, bytes-8), p.Read(t, byteOffset, 8))
}

// FoldRead turns the Read node n into a decision tree on the bits of its offset, for encodings
// that have no tables. It leaves out offsets that the range and known bits rule out, and
// choices between equal values.
func FoldRead[T any](p *Pool, n Node, leaf func(value uint64) T, choose func(bit int, ifOne, ifZero T) T) T {
	t := &p.nodes[n]
	f := readFolder[T]{p.tables.entries[t.aux].data, p.facts[t.args[0]], uint(t.width), leaf, choose}
	return f.force(f.fold(0, p.Width(t.args[0])))
}

type readFolder[T any] struct {
	data   []byte
	offset word.Facts
	width  uint
	leaf   func(uint64) T
	choose func(int, T, T) T
}

// subtree is a choice, or else a value that has not yet been made a leaf.
type subtree[T any] struct {
	choice   T
	value    uint64
	isChoice bool
}

// fold covers the offsets from start that differ in their low free bits. At least one is possible.
func (f *readFolder[T]) fold(start uint64, free int) subtree[T] {
	if free == 0 || start >= uint64(len(f.data)) {
		return subtree[T]{value: word.Load(f.data, start, f.width)}
	}
	bit := free - 1
	middle := start | 1<<bit
	if !f.possible(middle, bit) {
		return f.fold(start, bit)
	}
	if !f.possible(start, bit) {
		return f.fold(middle, bit)
	}
	ifZero, ifOne := f.fold(start, bit), f.fold(middle, bit)
	if !ifZero.isChoice && !ifOne.isChoice && ifZero.value == ifOne.value {
		return ifZero
	}
	return subtree[T]{choice: f.choose(bit, f.force(ifOne), f.force(ifZero)), isChoice: true}
}

func (f *readFolder[T]) possible(start uint64, free int) bool {
	first, ok := f.offset.AtLeast(start)
	return ok && first <= start|word.Mask(uint(free))
}

func (f *readFolder[T]) force(s subtree[T]) T {
	if s.isChoice {
		return s.choice
	}
	return f.leaf(s.value)
}

// readFacts returns what all the values that the Read term t may give have in common.
func (p *Pool) readFacts(t *term) word.Facts {
	s, offset := &p.tables, &p.facts[t.args[0]]
	entry := &s.entries[t.aux]
	if offset.IsExact() {
		return word.Exactly(word.Load(entry.data, offset.Min, uint(t.width)), uint(t.width))
	}
	key := readKey{entry.hash, t.width, offset.Min, offset.Max, offset.Zeros, offset.Ones}
	facts, ok := s.scans[key]
	if !ok {
		if len(s.scans) >= keptScans {
			clear(s.scans)
		}
		facts = word.Read(entry.data, offset, uint(t.width))
		s.scans[key] = facts
	}
	return facts
}

func hashBytes(data []byte) uint64 {
	hash := uint64(len(data))
	for ; len(data) >= 8; data = data[8:] {
		hash = word.Mix(hash, binary.LittleEndian.Uint64(data))
	}
	return word.Mix(hash, word.Load(data, 0, 64))
}
