package watch

import (
	"math"
	"math/bits"

	"github.com/colorgo/colorgo/internal/trace"
	"github.com/colorgo/colorgo/rt"
)

// A measure is one sense in which two operands are near. Each has its own nearest state:
// a search that only came from below would stop at 1999 on its way to 2001.
type measure uint8

const (
	fromBelow measure = iota
	fromAbove
	inBits
	numMeasures
)

// noGap is the gap by a measure that does not apply.
const noGap = math.MaxUint64

// IsFloat reports whether a comparison is of floats or doubles.
func IsFloat(c *trace.Comparison) bool { return c.Op >= rt.OpFCmp }

// Gap returns the branch distance of a comparison, as search-based testing has it: how far apart its operands are.
// Floats count the values that lie between them.
func Gap(c *trace.Comparison) uint64 {
	all := gaps(c)
	return min(all[fromBelow], all[fromAbove])
}

func gaps(c *trace.Comparison) [numMeasures]uint64 {
	all := [numMeasures]uint64{noGap, noGap, noGap}
	if c.Op == 0 || c.Op == rt.OpConstant {
		return all
	}
	if a, b := ordered(c, c.A), ordered(c, c.B); a <= b {
		all[fromBelow] = b - a
	} else {
		all[fromAbove] = a - b
	}
	if c.Op == rt.OpEq || c.Op == rt.OpNe {
		all[inBits] = uint64(bits.OnesCount64(c.A ^ c.B))
	}
	return all
}

// ordered maps an operand to a number that sorts as the comparison has it.
func ordered(c *trace.Comparison, value uint64) uint64 {
	sign := uint64(1) << (c.Width - 1)
	// Equality does not say, so a pair of numbers near zero is taken to be signed.
	small := func(v uint64) bool { return min(v, -v&(2*sign-1))>>(c.Width/2) == 0 }
	switch {
	case IsFloat(c) && value&sign != 0:
		return ^value & (sign - 1)
	case IsFloat(c), c.Op >= rt.OpSGt, c.Op <= rt.OpNe && small(c.A) && small(c.B):
		return value ^ sign
	}
	return value
}
