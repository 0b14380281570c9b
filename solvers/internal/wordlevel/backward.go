package wordlevel

import (
	"math/bits"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/internal/word"
)

// narrowOperands passes what is known of n on to its operands, and reports false on a contradiction.
func (e *Engine) narrowOperands(n expr.Node) bool {
	p := e.pool
	op, args := p.Op(n), p.Args(n)
	if len(args) == 0 || op.IsFloat() {
		return true
	}
	f, x, y := e.factsOf(n), args[0], args[len(args)-1]
	width, from := uint(p.Width(n)), uint(p.Width(x))
	wanted := word.Any(from)
	switch op {
	case expr.Not:
		wanted.Not(f, width)
	case expr.Neg:
		zero := word.Exactly(0, width)
		wanted.Sub(&zero, f, width)
	case expr.ZeroExtend, expr.SignExtend:
		wanted.Extract(f, 0, from)
	case expr.Extract:
		e.fromExtract(&wanted, n, f)
	case expr.Concat:
		return e.fromConcat(f, x, y)
	case expr.Eq:
		return !f.IsExact() || e.fromEquality(f.Min == 1, x, y)
	case expr.Ult, expr.Slt:
		return !f.IsExact() || e.fromOrder(op == expr.Slt, f.Min == 1, x, y)
	case expr.Ite:
		return e.fromIte(f, x, args[1], y)
	case expr.Read:
		return e.fromRead(n, f)
	case expr.Sub:
		other := word.Any(width)
		wanted.Add(f, e.factsOf(y), width)
		other.Sub(e.factsOf(x), f, width)
		return e.narrow(x, &wanted) && e.narrow(y, &other)
	case expr.And, expr.Or, expr.Xor, expr.Add, expr.Mul:
		return e.fromCommutative(op, f, x, y) && e.fromCommutative(op, f, y, x)
	case expr.UDiv:
		if divisor := e.factsOf(y); divisor.Min > 0 {
			wanted.Min = saturatingProduct(f.Min, divisor.Min)
			if f.Max < wanted.Max/divisor.Max {
				wanted.Max = (f.Max+1)*divisor.Max - 1
			}
		}
	}
	return e.narrow(x, &wanted)
}

func saturatingProduct(a, b uint64) uint64 {
	if overflow, product := bits.Mul64(a, b); overflow == 0 {
		return product
	}
	return ^uint64(0)
}

// fromCommutative narrows x, given facts f about "x op y".
func (e *Engine) fromCommutative(op expr.Op, f *word.Facts, x, y expr.Node) bool {
	if e.pool.Op(x) == expr.Const {
		return true
	}
	width := uint(e.pool.Width(x))
	wanted, other := word.Any(width), e.factsOf(y)
	switch op {
	case expr.And:
		wanted.Ones, wanted.Min = f.Ones, f.Min
		wanted.Zeros |= f.Zeros & other.Ones
	case expr.Or:
		wanted.Zeros, wanted.Max = f.Zeros, f.Max
		wanted.Ones = f.Ones & other.Zeros
	case expr.Xor:
		wanted.Xor(f, other, width)
	case expr.Add:
		wanted.Sub(f, other, width)
	case expr.Mul:
		if other.Max == 0 || e.factsOf(x).Max > wanted.Max/other.Max {
			return true // it may overflow
		}
		wanted.Min = f.Min/other.Max + word.Bit(f.Min%other.Max != 0)
		if other.Min > 0 {
			wanted.Max = f.Max / other.Min
		}
	}
	return e.narrow(x, &wanted)
}

func (e *Engine) fromExtract(wanted *word.Facts, n expr.Node, f *word.Facts) {
	low, width := uint(e.pool.LowBit(n)), uint(e.pool.Width(n))
	wanted.Zeros |= f.Zeros & word.Mask(width) << low
	wanted.Ones = f.Ones << low
	whole, above := e.factsOf(e.pool.Args(n)[0]), ^word.Mask(low+width)
	if (whole.Min^whole.Max)&above == 0 {
		wanted.Min = whole.Min&above | f.Min<<low
		wanted.Max = whole.Min&above | f.Max<<low | word.Mask(low)
	}
}

func (e *Engine) fromConcat(f *word.Facts, high, low expr.Node) bool {
	highWidth, lowWidth := uint(e.pool.Width(high)), uint(e.pool.Width(low))
	upper, lower := word.Any(highWidth), word.Any(lowWidth)
	upper.Extract(f, lowWidth, highWidth)
	lower.Extract(f, 0, lowWidth)
	return e.narrow(high, &upper) && e.narrow(low, &lower)
}

func (e *Engine) fromEquality(equal bool, x, y expr.Node) bool {
	if equal {
		return e.narrow(x, e.factsOf(y)) && e.narrow(y, e.factsOf(x))
	}
	return e.exclude(x, e.factsOf(y)) && e.exclude(y, e.factsOf(x))
}

// exclude takes the only value of other, if it has just one, off the ends of x's ranges.
func (e *Engine) exclude(x expr.Node, other *word.Facts) bool {
	if !other.IsExact() {
		return true
	}
	wanted := *e.factsOf(x)
	if wanted.IsExact() {
		return wanted.Min != other.Min
	}
	wanted.Min += word.Bit(wanted.Min == other.Min)
	wanted.Max -= word.Bit(wanted.Max == other.Min)
	if wanted.SMin < wanted.SMax {
		wanted.SMin += int64(word.Bit(wanted.SMin == other.SMin))
		wanted.SMax -= int64(word.Bit(wanted.SMax == other.SMin))
	}
	return e.narrow(x, &wanted)
}

// fromOrder narrows x and y, given that x < y holds or else that y <= x.
func (e *Engine) fromOrder(signed, holds bool, x, y expr.Node) bool {
	if !holds {
		x, y = y, x
	}
	lesser, greater, gap := *e.factsOf(x), *e.factsOf(y), word.Bit(holds)
	if signed {
		if holds && lesser.SMin >= greater.SMax {
			return false
		}
		lesser.SMax, greater.SMin = greater.SMax-int64(gap), lesser.SMin+int64(gap)
	} else {
		if holds && lesser.Min >= greater.Max {
			return false
		}
		lesser.Max, greater.Min = greater.Max-gap, lesser.Min+gap
	}
	return e.narrow(x, &lesser) && e.narrow(y, &greater)
}

func (e *Engine) fromIte(f *word.Facts, condition, ifTrue, ifFalse expr.Node) bool {
	c := e.factsOf(condition)
	switch {
	case c.Min == 1 || f.Excludes(e.factsOf(ifFalse)):
		holds := word.Exactly(1, 1)
		return e.narrow(condition, &holds) && e.narrow(ifTrue, f)
	case c.Max == 0 || f.Excludes(e.factsOf(ifTrue)):
		fails := word.Exactly(0, 1)
		return e.narrow(condition, &fails) && e.narrow(ifFalse, f)
	}
	return true
}

// maxScannedBits bounds the unknown bits of an offset for which ranges scan a table.
const maxScannedBits = 5

func (e *Engine) isCheapRead(n expr.Node) bool {
	offset := e.factsOf(e.pool.Args(n)[0])
	return bits.OnesCount64(^(offset.Zeros|offset.Ones)) <= maxScannedBits || offset.Max-offset.Min < 1<<maxScannedBits
}

// fromRead narrows the offset of the read n to the entries that f admits.
func (e *Engine) fromRead(n expr.Node, f *word.Facts) bool {
	if !e.isCheapRead(n) {
		return true
	}
	p, x := e.pool, e.pool.Args(n)[0]
	data, offset, width := p.TableData(p.TableOf(n)), e.factsOf(x), uint(p.Width(n))
	var wanted word.Facts
	found := false
	for at, ok := offset.AtLeast(0); ok; at, ok = offset.AtLeast(at + 1) {
		if f.Admits(word.Load(data, at, width), width) {
			if here := word.Exactly(at, uint(p.Width(x))); found {
				wanted.Join(&here)
			} else {
				wanted, found = here, true
			}
		}
		if at == offset.Max {
			break
		}
	}
	return found && e.narrow(x, &wanted)
}
