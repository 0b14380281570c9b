package wordlevel

import (
	"math/bits"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/internal/word"
)

// bias says on which side to miss a target that cannot be hit.
type bias int8

const (
	atMost bias = iota - 1
	exactly
	atLeast
)

// steer changes variables so that n comes to have the target value, or one near it, and returns the
// value that it expects. That is only a forecast, since operands may share variables.
func (e *Engine) steer(n expr.Node, target uint64, side bias) uint64 {
	p, present := e.pool, e.eval.Value(n)
	if e.search.steps <= 0 || p.VarMask(n) == 0 {
		return present
	}
	e.search.steps--
	op, args, width := p.Op(n), p.Args(n), uint(p.Width(n))
	if target = fit(e.factsOf(n), target&word.Mask(width), side, width); target == present {
		return present
	}
	switch {
	case op == expr.Var:
		return e.steerVariable(n, target, side)
	case width == 1 && len(args) == 2 && p.Width(args[0]) > 1:
		return e.steerComparison(n, target)
	case op.IsFloat():
		return present
	case op == expr.Concat:
		return e.steerConcat(args[0], args[1], target, side)
	case op == expr.Ite:
		return e.steerIte(args[0], args[1], args[2], target, side)
	case op == expr.Read:
		return e.steerRead(n, target, side)
	case len(args) == 2:
		return e.steerBinary(n, target, side)
	}
	switch op {
	case expr.Not:
		target, side = ^target, -side
	case expr.Neg:
		target, side = -target, -side
	case expr.Extract:
		low := uint(p.LowBit(n))
		target = e.eval.Value(args[0])&^(word.Mask(width)<<low) | target<<low
	}
	return p.Apply(n, e.steer(args[0], target, side), 0, 0)
}

// fit returns a value near target that the facts are likely to admit.
func fit(f *word.Facts, target uint64, side bias, width uint) uint64 {
	if f.Admits(target, width) {
		return target
	}
	// A target that has wrapped below zero is nearest to the bottom of the range.
	if signed := word.Signed(target, width); signed < f.SMin && width > 1 {
		return uint64(f.SMin) & word.Mask(width)
	} else if signed > f.SMax && width > 1 {
		return uint64(f.SMax) & word.Mask(width)
	}
	up, canRise := f.AtLeast(target)
	down, canFall := f.AtMost(target)
	switch {
	case side == exactly && f.Admits(target&^f.Zeros|f.Ones, width):
		return target&^f.Zeros | f.Ones
	case canRise && (side == atLeast || !canFall):
		return up
	case canFall:
		return down
	}
	return target
}

func (e *Engine) steerVariable(v expr.Node, target uint64, side bias) uint64 {
	if e.isByte(v) {
		domain := &e.variable(v).domain
		if up := domain.atLeast(int(target)); side == atLeast && up >= 0 {
			target = uint64(up)
		} else if down := domain.atMost(int(target)); side == atMost && down >= 0 {
			target = uint64(down)
		} else {
			target = domain.nearest(target)
		}
	}
	e.assign(v, target)
	return target
}

func (e *Engine) steerConcat(high, low expr.Node, target uint64, side bias) uint64 {
	cut := uint(e.pool.Width(low))
	upper, lower, rest := target>>cut, target&word.Mask(cut), e.factsOf(low)
	switch {
	case side == atLeast && lower > rest.Max && upper < e.factsOf(high).Max:
		upper++
	case side == atMost && lower < rest.Min && upper > 0:
		upper--
	}
	upper = e.steer(high, upper, side)
	if side != exactly && upper != target>>cut {
		// The high part has settled the comparison, so the low part may stay, unless it fell short.
		if lower = e.eval.Value(low); side == atLeast && upper < target>>cut {
			lower = rest.Max
		} else if side == atMost && upper > target>>cut {
			lower = rest.Min
		}
	}
	return upper<<cut | e.steer(low, lower, side)
}

func (e *Engine) steerIte(condition, ifTrue, ifFalse expr.Node, target uint64, side bias) uint64 {
	holds, taken, other := e.eval.Value(condition), ifTrue, ifFalse
	if holds == 0 {
		taken, other = other, taken
	}
	width := uint(e.pool.Width(taken))
	canStay := e.factsOf(taken).Admits(target, width)
	if !e.factsOf(condition).IsExact() && (!canStay || e.eval.Value(other) == target || e.gamble(3)) {
		e.steer(condition, holds^1, exactly)
		taken = other
	}
	return e.steer(taken, target, side)
}

// maxScannedEntries bounds the search of a table for a value.
const maxScannedEntries = 4096

// steerRead moves the offset to the entry nearest the target, and of those to the one that changes the fewest bits.
func (e *Engine) steerRead(n expr.Node, target uint64, side bias) uint64 {
	p, x := e.pool, e.pool.Args(n)[0]
	data, width, offset := p.TableData(p.TableOf(n)), uint(p.Width(n)), e.factsOf(x)
	present, admitted := e.eval.Value(x), e.factsOf(n)
	best, bestMiss, bestChanges, scanned := present, ^uint64(0), 0, 0
	if e.gamble(2) {
		present = e.roll()
	}
	for at, ok := offset.AtLeast(0); ok && at < uint64(len(data)) && scanned < maxScannedEntries; at, ok = offset.AtLeast(at + 1) {
		scanned++
		value := word.Load(data, at, width)
		miss := max(value, target) - min(value, target)
		if side == atLeast && value < target || side == atMost && value > target || miss > bestMiss || !admitted.Admits(value, width) {
			continue
		}
		if changes := bits.OnesCount64(at ^ present); miss < bestMiss || changes < bestChanges {
			best, bestMiss, bestChanges = at, miss, changes
		}
	}
	e.meter.Spend(scanned)
	e.search.steps -= scanned / 16
	return word.Load(data, e.steer(x, best, exactly), width)
}

// steerComparison moves one operand to where the comparison turns, and if that is not enough, the other.
func (e *Engine) steerComparison(n expr.Node, target uint64) uint64 {
	p, args := e.pool, e.pool.Args(n)
	if p.Op(n).IsFloat() && !e.gamble(2) && e.copyFloat(n, target) {
		return target
	}
	if p.HasFloat(n) || e.gamble(4) && e.search.steps > stepsPerRepair-8 {
		if e.bisect(n, target) {
			return target
		}
		if p.Op(n).IsFloat() {
			return target ^ 1
		}
	}
	values := [2]uint64{e.eval.Value(args[0]), e.eval.Value(args[1])}
	which := int(word.Bit(e.preferSecond(args[0], args[1])))
	for range 2 {
		wanted, side := e.turningPoint(p.Op(n), args[which], which, values[1-which], target == 1)
		values[which] = e.steer(args[which], wanted, side)
		if p.Apply(n, values[0], values[1], 0) == target {
			return target
		}
		which = 1 - which
	}
	return target ^ 1
}

// turningPoint returns a value for x, the operand at index which, that makes a comparison with other hold or fail.
func (e *Engine) turningPoint(op expr.Op, x expr.Node, which int, other uint64, holds bool) (uint64, bias) {
	f, side, gap := e.factsOf(x), atLeast, uint64(1)
	switch {
	case op == expr.Eq && holds:
		return other, exactly
	case op == expr.Eq:
		if other >= f.Max || other > f.Min && e.gamble(2) {
			side = atMost
		}
	default:
		if holds == (which == 0) {
			side = atMost
		}
		gap = word.Bit(holds == (op == expr.Ult || op == expr.Slt))
	}
	if e.gamble(2) {
		gap += e.roll() & word.Mask(uint(e.roll()%uint64(e.pool.Width(x))))
	}
	return other + uint64(side)*gap, side
}
