// Package mutate makes random variations of an input, for when solving stalls.
//
// A [Mutator] stacks a few edits. What traces have shown of the input, its
// [Shape], says where the integer fields lie and which bytes hold the path.
package mutate

import (
	"math/rand/v2"
	"slices"

	"github.com/colorgo/colorgo/internal/input"
)

// Field is a run of bytes that the program reads as one value.
type Field struct {
	Offset int32
	Size   int8
}

// Shape is what a trace showed of an input. The zero value knows nothing.
type Shape struct {
	Fields []Field
	// Held marks the bytes that keep the run on its way.
	Held []bool
	// Read is how many bytes the program looked at, or zero if unknown.
	Read int
}

// Plan says how to vary one input.
type Plan struct {
	Input []byte
	Shape *Shape
	// Donor is another input to take pieces from. It may be nil.
	Donor []byte
	// Fine keeps edits few and small, as suits an input that is nearly there.
	Fine bool
}

// Mutator belongs to one goroutine.
type Mutator struct {
	Tokens Tokens
	// Layout lists the parts that inputs have beside the main one.
	Layout input.Layout

	random    *rand.Rand
	maxLength int
	plan      Plan
	data      []byte
	scratch   []byte
	protect   bool
	partShape Shape
}

// New returns a mutator that makes no input longer than maxLength.
func New(random *rand.Rand, maxLength int) *Mutator {
	return &Mutator{random: random, maxLength: maxLength}
}

// Next returns a variation, valid until the next call.
func (m *Mutator) Next(plan Plan) []byte {
	if len(m.Layout) > 0 {
		return m.nextOfParts(plan)
	}
	return m.vary(plan)
}

func (m *Mutator) vary(plan Plan) []byte {
	m.plan, m.data = plan, append(m.data[:0], plan.Input...)
	m.protect = plan.Shape != nil && m.below(4) != 0
	depth := 1 << m.below(5)
	if plan.Fine {
		depth = 1 << m.below(3)
	}
	for range depth {
		if len(m.data) == 0 {
			m.insertRun()
			continue
		}
		m.pickEdit()(m)
	}
	return m.data
}

func (m *Mutator) pickEdit() func(*Mutator) {
	// An edit that shifts bytes ruins formats with offsets, so fine plans mostly go without.
	if m.plan.Fine && m.below(6) != 0 || !m.plan.Fine && m.below(3) != 0 {
		return editsInPlace[m.below(len(editsInPlace))]
	}
	return shiftingEdits[m.below(len(shiftingEdits))]
}

// below returns a number in [0, n).
func (m *Mutator) below(n int) int { return int(uint64(m.random.Uint32()) * uint64(n) >> 32) }

// position picks a byte that the program reads and that does not hold the path, if it can.
func (m *Mutator) position() int {
	if !m.protect {
		return m.below(len(m.data))
	}
	shape, extent := m.plan.Shape, len(m.data)
	if shape.Read > 0 {
		extent = min(extent, shape.Read+len(m.data)-min(len(m.plan.Input), len(m.data)))
	}
	if len(shape.Fields) > 0 && m.below(2) == 0 {
		field := shape.Fields[m.below(len(shape.Fields))]
		if offset := int(field.Offset) + m.below(int(field.Size)); offset < len(m.data) && !m.held(offset) {
			return offset
		}
	}
	const attempts = 4
	offset := m.below(extent)
	for i := 0; i < attempts && m.held(offset); i++ {
		offset = m.below(extent)
	}
	return offset
}

func (m *Mutator) held(offset int) bool {
	return offset < len(m.plan.Shape.Held) && m.plan.Shape.Held[offset]
}

// gap picks a place between bytes, often the end.
func (m *Mutator) gap() int {
	if len(m.data) == 0 || m.below(8) == 0 {
		return len(m.data)
	}
	return m.position()
}

// span picks a length up to limit, mostly a short one.
func (m *Mutator) span(limit int) int {
	ceilings := [...]int{2, 4, 4, 8, 8, 16, 32, 32, 64, 128}
	ceiling := ceilings[m.below(len(ceilings))]
	if m.below(128) == 0 {
		ceiling = 8192
	}
	return 1 + m.below(min(ceiling, limit))
}

func (m *Mutator) insert(offset int, piece []byte) {
	if len(m.data)+len(piece) <= m.maxLength {
		m.scratch = append(m.scratch[:0], piece...) // piece may lie in data
		m.data = slices.Insert(m.data, offset, m.scratch...)
	}
}
