package word

import (
	"math/bits"
)

// Not narrows f to the complement of a.
func (f *Facts) Not(a *Facts, width uint) {
	mask := Mask(width)
	*f = Facts{a.Ones | ^mask, a.Zeros & mask, a.Max ^ mask, a.Min ^ mask, ^a.SMax, ^a.SMin}
}

// And narrows f to a & b.
func (f *Facts) And(a, b *Facts, width uint) {
	f.Zeros, f.Ones = a.Zeros|b.Zeros, a.Ones&b.Ones
	f.Max = min(a.Max, b.Max)
	f.Tighten(width)
}

// Or narrows f to a | b.
func (f *Facts) Or(a, b *Facts, width uint) {
	f.Zeros, f.Ones = a.Zeros&b.Zeros, a.Ones|b.Ones
	f.Min = max(a.Min, b.Min)
	if sum, carry := bits.Add64(a.Max, b.Max, 0); carry == 0 {
		f.Max = min(f.Max, sum)
	}
	f.Tighten(width)
}

// Xor narrows f to a ^ b.
func (f *Facts) Xor(a, b *Facts, width uint) {
	f.Zeros, f.Ones = a.Zeros&b.Zeros|a.Ones&b.Ones, a.Zeros&b.Ones|a.Ones&b.Zeros
	f.Tighten(width)
}

// Add narrows f to a + b.
func (f *Facts) Add(a, b *Facts, width uint) {
	// A bit is known where the operands are, and the least and greatest sums carry alike.
	least, greatest := a.Ones+b.Ones, ^a.Zeros+^b.Zeros
	f.setBits(least, (least^greatest)|a.unknown()|b.unknown(), width)
	f.setSpan(a.Min+b.Min, a.Max-a.Min, b.Max-b.Min, width)
	f.setSpan(uint64(a.SMin+b.SMin), uint64(a.SMax-a.SMin), uint64(b.SMax-b.SMin), width)
	f.Tighten(width)
}

// Sub narrows f to a - b.
func (f *Facts) Sub(a, b *Facts, width uint) {
	least, greatest := a.Ones-^b.Zeros, ^a.Zeros-b.Ones
	f.setBits(least, (least^greatest)|a.unknown()|b.unknown(), width)
	f.setSpan(a.Min-b.Max, a.Max-a.Min, b.Max-b.Min, width)
	f.setSpan(uint64(a.SMin-b.SMax), uint64(a.SMax-a.SMin), uint64(b.SMax-b.SMin), width)
	f.Tighten(width)
}

func (f *Facts) unknown() uint64 { return ^(f.Zeros | f.Ones) }

func (f *Facts) setBits(value, unknown uint64, width uint) {
	known := Mask(width) &^ unknown
	f.Zeros |= known &^ value
	f.Ones |= known & value
}

// setSpan narrows f to the values from start to start+x+y, modulo 2^width.
func (f *Facts) setSpan(start, x, y uint64, width uint) {
	mask := Mask(width)
	length, carry := bits.Add64(x, y, 0)
	if carry != 0 || length >= mask {
		return
	}
	first, last := start&mask, (start+length)&mask
	if first <= last {
		f.Min, f.Max = max(f.Min, first), min(f.Max, last)
	}
	if low, high := Signed(first, width), Signed(last, width); low <= high {
		f.SMin, f.SMax = max(f.SMin, low), min(f.SMax, high)
	}
}

// Mul narrows f to a * b.
func (f *Facts) Mul(a, b *Facts, width uint) {
	known := uint(bits.TrailingZeros64(a.unknown() | b.unknown()))
	f.setBits(a.Ones*b.Ones, ^Mask(known), width)
	f.Zeros |= Mask(uint(bits.TrailingZeros64(^a.Zeros) + bits.TrailingZeros64(^b.Zeros)))
	if overflow, greatest := bits.Mul64(a.Max, b.Max); overflow == 0 {
		f.setSpan(a.Min*b.Min, greatest-a.Min*b.Min, 0, width)
	}
	if (a.SMin < 0 || b.SMin < 0) && a.magnitude()+b.magnitude() < 62 {
		w, x, y, z := a.SMin*b.SMin, a.SMin*b.SMax, a.SMax*b.SMin, a.SMax*b.SMax
		least := min(w, x, y, z)
		f.setSpan(uint64(least), uint64(max(w, x, y, z)-least), 0, width)
	}
	f.Tighten(width)
}

// magnitude returns an n such that no signed value is further than 2^n from zero.
func (f *Facts) magnitude() int {
	return bits.Len64(uint64(f.SMin^f.SMin>>63) | uint64(f.SMax^f.SMax>>63))
}

// UDiv narrows f to the unsigned quotient.
func (f *Facts) UDiv(a, b *Facts, width uint) {
	if b.Max > 0 {
		f.Min = a.Min / b.Max
	}
	if b.Min > 0 {
		f.Max = a.Max / b.Min
	}
	f.Tighten(width)
}

// URem narrows f to the unsigned remainder.
func (f *Facts) URem(a, b *Facts, width uint) {
	f.Max = a.Max
	switch {
	case a.Max < b.Min:
		*f = *a
	case b.Min > 0 && b.IsExact() && a.Min/b.Min == a.Max/b.Min:
		f.Min, f.Max = a.Min%b.Min, a.Max%b.Min
	case b.Min > 0:
		f.Max = min(a.Max, b.Max-1)
	}
	f.Tighten(width)
}

// SDiv narrows f to the signed quotient.
func (f *Facts) SDiv(a, b *Facts, width uint) {
	if b.SMin > 0 {
		f.SMin, f.SMax = min(a.SMin/b.SMin, a.SMin/b.SMax), max(a.SMax/b.SMin, a.SMax/b.SMax)
		f.Tighten(width)
	}
}

// SRem narrows f to the signed remainder.
func (f *Facts) SRem(a, b *Facts, width uint) {
	f.SMin, f.SMax = min(a.SMin, 0), max(a.SMax, 0)
	if b.SMin > 0 {
		f.SMin, f.SMax = max(f.SMin, 1-b.SMax), min(f.SMax, b.SMax-1)
	}
	f.Tighten(width)
}

// Shl narrows f to a << b.
func (f *Facts) Shl(a, b *Facts, width uint) {
	if b.IsExact() {
		f.Zeros |= a.Zeros<<b.Min | Mask(uint(b.Min))
		f.Ones = a.Ones << b.Min & Mask(width)
	} else {
		f.Zeros |= Mask(uint(min(b.Min, 64)) + uint(bits.TrailingZeros64(^a.Zeros)))
	}
	if b.Max < uint64(width) && a.Max <= Mask(width)>>b.Max {
		f.Min, f.Max = a.Min<<b.Min, a.Max<<b.Max
	}
	f.Tighten(width)
}

// LShr narrows f to a >> b, unsigned.
func (f *Facts) LShr(a, b *Facts, width uint) {
	if b.IsExact() {
		f.Zeros, f.Ones = ^(^a.Zeros >> b.Min), a.Ones>>b.Min
	}
	f.Min, f.Max = a.Min>>b.Max, a.Max>>b.Min
	f.Tighten(width)
}

// AShr narrows f to a >> b, signed.
func (f *Facts) AShr(a, b *Facts, width uint) {
	if b.IsExact() {
		f.Zeros |= uint64(Signed(a.Zeros, width) >> b.Min)
		f.Ones = uint64(Signed(a.Ones, width)>>b.Min) & Mask(width)
	}
	f.SMin, f.SMax = min(a.SMin>>b.Min, a.SMin>>b.Max), max(a.SMax>>b.Min, a.SMax>>b.Max)
	f.Tighten(width)
}

// Concat narrows f to a above the lowWidth bits of b.
func (f *Facts) Concat(a, b *Facts, lowWidth, width uint) {
	f.Zeros, f.Ones = a.Zeros<<lowWidth|b.Zeros&Mask(lowWidth), a.Ones<<lowWidth|b.Ones
	f.Min, f.Max = a.Min<<lowWidth|b.Min, a.Max<<lowWidth|b.Max
	f.SMin, f.SMax = a.SMin<<lowWidth|int64(b.Min), a.SMax<<lowWidth|int64(b.Max)
	f.Tighten(width)
}

// Extract narrows f to the bits of a from low upward.
func (f *Facts) Extract(a *Facts, low, width uint) {
	f.setBits(a.Ones>>low, a.unknown()>>low, width)
	f.setSpan(a.Min>>low, a.Max>>low-a.Min>>low, 0, width)
	if a.SMin < 0 {
		f.setSpan(uint64(a.SMin>>low), uint64(a.SMax>>low-a.SMin>>low), 0, width)
	}
	f.Tighten(width)
}

// ZeroExtend narrows f to a, which has fewer bits.
func (f *Facts) ZeroExtend(a *Facts) {
	*f = Facts{a.Zeros, a.Ones, a.Min, a.Max, int64(a.Min), int64(a.Max)}
}

// SignExtend narrows f to a, which has from bits.
func (f *Facts) SignExtend(a *Facts, from, width uint) {
	mask := Mask(width)
	f.Zeros |= uint64(Signed(a.Zeros, from))
	f.Ones = uint64(Signed(a.Ones, from)) & mask
	f.Min, f.Max = uint64(Signed(a.Min, from))&mask, uint64(Signed(a.Max, from))&mask
	f.SMin, f.SMax = a.SMin, a.SMax
}

// Decide narrows the condition f to true or to false, if either is certain.
func (f *Facts) Decide(always, never bool) {
	if always || never {
		*f = Exactly(Bit(always), 1)
	}
}

// Ite narrows f to a if c holds, and otherwise b.
func (f *Facts) Ite(c, a, b *Facts) {
	switch {
	case c.Min == 1:
		*f = *a
	case c.Max == 0:
		*f = *b
	default:
		*f = *a
		f.Join(b)
	}
}

// Read returns what the results of [Load] share, over the offsets that fit the
// known bits and the unsigned range of offset.
func Read(data []byte, offset *Facts, width uint) Facts {
	f := None()
	for at, ok := offset.AtLeast(0); ok; at, ok = offset.AtLeast(at + 1) {
		f.Include(Load(data, at, width), width)
		if at >= uint64(len(data)) {
			break
		}
	}
	return f
}
