// Package chunk finds the structure of a binary input in its trace, and keeps that whole through edits.
//
// It knows three things that containers have: regions that an offset leads to, lengths that stand before what they
// measure, and the chunks that the rounds of a loop read. All are guesses, which the next run tests.
package chunk

import (
	"github.com/colorgo/colorgo/internal/trace"
	"github.com/colorgo/colorgo/rt"
)

const widestNumber = 8

// Number is an integer in the input. The zero value is none.
type Number struct {
	Offset, Size int
	BigEndian    bool
}

// End returns the offset after it.
func (n Number) End() int { return n.Offset + n.Size }

func (n Number) byteAt(significance int) int {
	if n.BigEndian {
		return n.End() - 1 - significance
	}
	return n.Offset + significance
}

// In returns its value in an input.
func (n Number) In(input []byte) (value uint64) {
	for i := range n.Size {
		value |= uint64(input[n.byteAt(i)]) << (8 * i)
	}
	return value
}

// add changes its value, unless the sum does not fit.
func (n Number) add(input []byte, delta int) bool {
	value := n.In(input) + uint64(delta)
	if int64(value) < 0 || n.Size < widestNumber && value>>(8*n.Size) != 0 {
		return false
	}
	for i := range n.Size {
		input[n.byteAt(i)] = byte(value >> (8 * i))
	}
	return true
}

// numberOf returns the integer that a label is, or that is a term of its sum.
func numberOf(t *trace.Trace, label trace.Label) Number {
	const deepest = 16
	var found Number
	for range deepest {
		span := t.Span(label)
		if span.First > span.Last {
			break
		}
		if n := (Number{Offset: int(span.First), Size: int(span.Last-span.First) + 1}); n.Size <= widestNumber && n.End() <= len(t.Input) {
			for _, n.BigEndian = range [...]bool{false, true} {
				if n.In(t.Input) == t.Value(label) && !span.Length {
					found = n
					found.BigEndian = isBigEndian(t, label, n)
					return found
				}
			}
		}
		a, b, _ := t.Operands(label)
		switch op := t.Op(label); {
		case op == rt.OpAdd && (a == 0 || b != 0 && t.Span(b).Last > t.Span(a).Last):
			label = b
		case op == rt.OpAdd || op == rt.OpSub || op == rt.OpZExt || op == rt.OpSExt || op == rt.OpExtract:
			label = a
		default:
			return found
		}
	}
	return found
}

// isBigEndian tells the order of a number that may read the same both ways, as zero does, by which byte the program puts highest.
func isBigEndian(t *trace.Trace, label trace.Label, n Number) bool {
	if other := (Number{n.Offset, n.Size, !n.BigEndian}); other.In(t.Input) != n.In(t.Input) {
		return n.BigEndian
	}
	for swapped := false; ; {
		a, b, _ := t.Operands(label)
		switch op := t.Op(label); {
		case a|b == 0:
			return swapped
		case op == rt.OpBSwap:
			swapped, label = !swapped, a
		case a == 0 || b == 0:
			label = a | b
		case op != rt.OpConcat && shiftOf(t, b) > shiftOf(t, a):
			return swapped != (t.Span(b).First < t.Span(a).First)
		default:
			return swapped != (t.Span(a).First < t.Span(b).First)
		}
	}
}

// shiftOf returns roughly how far left the bytes of a label have been moved.
func shiftOf(t *trace.Trace, label trace.Label) (shift uint64) {
	for label != 0 {
		a, b, _ := t.Operands(label)
		if t.Op(label) == rt.OpShl {
			shift += t.Constant(label)
		}
		if label = a; a == 0 {
			label = b
		}
	}
	return shift
}
