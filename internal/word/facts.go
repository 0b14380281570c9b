package word

import (
	"math"
	"math/bits"
)

// Facts describes a set of values: those that meet all of its bounds.
type Facts struct {
	Zeros, Ones uint64 // known bits; Zeros includes the bits above the width
	Min, Max    uint64
	SMin, SMax  int64
}

// Any returns the facts that hold for every value.
func Any(width uint) Facts {
	mask := Mask(width)
	return Facts{Zeros: ^mask, Max: mask, SMin: ^int64(mask >> 1), SMax: int64(mask >> 1)}
}

// Exactly returns the facts that hold for v alone.
func Exactly(v uint64, width uint) Facts {
	s := Signed(v, width)
	return Facts{Zeros: ^v, Ones: v, Min: v, Max: v, SMin: s, SMax: s}
}

// None returns the facts that hold for no value.
func None() Facts {
	return Facts{math.MaxUint64, math.MaxUint64, math.MaxUint64, 0, math.MaxInt64, math.MinInt64}
}

// Include widens f to admit v.
func (f *Facts) Include(v uint64, width uint) {
	value := Exactly(v, width)
	f.Join(&value)
}

// IsExact reports whether only one value, Min, is left.
func (f *Facts) IsExact() bool { return f.Min == f.Max }

// IsEmpty reports whether the facts are plainly contradictory.
func (f *Facts) IsEmpty() bool { return f.Zeros&f.Ones != 0 || f.Min > f.Max || f.SMin > f.SMax }

// Admits reports whether v meets all the bounds.
func (f *Facts) Admits(v uint64, width uint) bool {
	s := Signed(v, width)
	return v&f.Zeros == 0 && v&f.Ones == f.Ones && f.Min <= v && v <= f.Max && f.SMin <= s && s <= f.SMax
}

// Excludes reports whether f and g plainly have no value in common.
func (f *Facts) Excludes(g *Facts) bool {
	return f.Zeros&g.Ones|f.Ones&g.Zeros != 0 || f.Max < g.Min || g.Max < f.Min || f.SMax < g.SMin || g.SMax < f.SMin
}

// Meet adds g's bounds to f and reports whether that changed it. The caller then tightens f.
func (f *Facts) Meet(g *Facts) bool {
	if g.Zeros&^f.Zeros|g.Ones&^f.Ones == 0 && g.Min <= f.Min && g.Max >= f.Max && g.SMin <= f.SMin && g.SMax >= f.SMax {
		return false
	}
	f.Zeros, f.Ones = f.Zeros|g.Zeros, f.Ones|g.Ones
	f.Min, f.Max = max(f.Min, g.Min), min(f.Max, g.Max)
	f.SMin, f.SMax = max(f.SMin, g.SMin), min(f.SMax, g.SMax)
	return true
}

// Join widens f to admit g's values too.
func (f *Facts) Join(g *Facts) {
	f.Zeros, f.Ones = f.Zeros&g.Zeros, f.Ones&g.Ones
	f.Min, f.Max = min(f.Min, g.Min), max(f.Max, g.Max)
	f.SMin, f.SMax = min(f.SMin, g.SMin), max(f.SMax, g.SMax)
}

// Tighten lets the bits and the two ranges inform each other. It reports false if no value is left.
func (f *Facts) Tighten(width uint) bool {
	mask := Mask(width)
	sign := mask ^ mask>>1
	if f.IsEmpty() {
		return false
	}
	// A signed range is two unsigned ones: 0 to SMax, and SMin to all ones.
	low, high := uint64(f.SMin)&mask, uint64(f.SMax)&mask
	if f.SMin >= 0 || f.SMax < 0 {
		f.Min, f.Max = max(f.Min, low), min(f.Max, high)
	} else {
		if f.Min > high || f.Ones&sign != 0 {
			f.Min = max(f.Min, low)
		}
		if f.Max < low || f.Zeros&sign != 0 {
			f.Max = min(f.Max, high)
		}
	}
	if !f.fitRangeToBits() {
		return false
	}
	shared := ^Mask(uint(bits.Len64(f.Min ^ f.Max)))
	f.Zeros |= shared &^ f.Min
	f.Ones |= shared & f.Min
	if shared&sign != 0 {
		f.SMin, f.SMax = max(f.SMin, Signed(f.Min, width)), min(f.SMax, Signed(f.Max, width))
	} else {
		f.SMin, f.SMax = max(f.SMin, Signed(f.Ones|sign, width)), min(f.SMax, int64(^f.Zeros&^sign))
	}
	return f.SMin <= f.SMax
}

func (f *Facts) fitRangeToBits() bool {
	if f.Min&f.Zeros|f.Ones&^f.Min != 0 {
		least, ok := atLeast(f.Min, f.Zeros, f.Ones)
		if !ok {
			return false
		}
		f.Min = least
	}
	if f.Max&f.Zeros|f.Ones&^f.Max != 0 {
		flipped, ok := atLeast(^f.Max, f.Ones, f.Zeros)
		if !ok {
			return false
		}
		f.Max = ^flipped
	}
	return f.Min <= f.Max
}

// AtLeast returns the least value from v upward that fits the known bits and the unsigned range.
func (f *Facts) AtLeast(v uint64) (uint64, bool) {
	v, ok := atLeast(max(v, f.Min), f.Zeros, f.Ones)
	return v, ok && v <= f.Max
}

// AtMost returns the greatest value from v downward that fits the known bits and the unsigned range.
func (f *Facts) AtMost(v uint64) (uint64, bool) {
	v, ok := atLeast(^min(v, f.Max), f.Ones, f.Zeros)
	return ^v, ok && ^v >= f.Min
}

func atLeast(v, zeros, ones uint64) (uint64, bool) {
	wrong := v&zeros | ones&^v
	if wrong == 0 {
		return v, true
	}
	// Raise the lowest bit that may rise, at or above the highest wrong one, and minimise below it.
	raisable := ^v &^ zeros &^ Mask(uint(bits.Len64(wrong)-1))
	if raisable == 0 {
		return 0, false
	}
	bit := raisable & -raisable
	return v&^(bit-1) | bit | ones&(bit-1), true
}
