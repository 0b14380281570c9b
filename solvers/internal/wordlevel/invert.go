package wordlevel

import (
	"math/bits"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/internal/word"
)

// steerBinary inverts an arithmetic or bitwise operation in one operand, and
// leaves to the other whatever the first could not supply.
func (e *Engine) steerBinary(n expr.Node, target uint64, side bias) uint64 {
	p := e.pool
	op, args, width := p.Op(n), p.Args(n), uint(p.Width(n))
	values := [2]uint64{e.eval.Value(args[0]), e.eval.Value(args[1])}
	which := int(word.Bit(e.preferSecond(args[0], args[1])))
	switch {
	case op == expr.Add && e.search.attempt%2 == 1 && !e.factsOf(args[1]).IsExact():
		return e.steerDigits(n, target, side)
	case (op == expr.Shl || op == expr.LShr || op == expr.AShr) && !e.factsOf(args[0]).IsExact() && !e.gamble(3):
		which = 0 // a shift count usually has a long history
	}
	for range 2 {
		x := args[which]
		if !e.factsOf(x).IsExact() {
			goal := inversion{op, width, target, values[which], values[1-which], side}
			wanted, operandSide := goal.first()
			if which == 1 {
				wanted, operandSide = goal.second()
			}
			if op == expr.Mul && side == exactly && !e.factsOf(x).Admits(wanted, width) {
				wanted = goal.modularQuotient()
			}
			values[which] = e.steer(x, wanted, operandSide)
		}
		if result := p.Apply(n, values[0], values[1], 0); side.accepts(result, target) {
			return result
		}
		which = 1 - which
	}
	return p.Apply(n, values[0], values[1], 0)
}

func (side bias) accepts(value, target uint64) bool {
	return value == target || side == atLeast && value > target || side == atMost && value < target
}

// steerDigits splits a sum such as 10*x + digit: the coarse operand first, rounded down.
func (e *Engine) steerDigits(n expr.Node, target uint64, side bias) uint64 {
	coarse, fine := e.pool.Args(n)[0], e.pool.Args(n)[1]
	if a, b := e.factsOf(coarse), e.factsOf(fine); a.Max-a.Min < b.Max-b.Min {
		coarse, fine = fine, coarse
	}
	first := e.steer(coarse, target-uint64(e.factsOf(fine).SMin), atMost)
	return e.pool.Apply(n, first, e.steer(fine, target-first, side), 0)
}

// inversion asks for a new value of one operand, now present, under which op gives the target.
type inversion struct {
	op                     expr.Op
	width                  uint
	target, present, other uint64
	side                   bias
}

// first solves "x op other = target".
func (v *inversion) first() (uint64, bias) {
	switch v.op {
	case expr.And:
		return v.target | v.present&^v.other, exactly
	case expr.Or:
		return v.target &^ (v.other &^ v.present), exactly
	case expr.Xor:
		return v.target ^ v.other, exactly
	case expr.Eq:
		return v.target ^ v.other ^ 1, exactly
	case expr.Add:
		return v.target - v.other, v.side
	case expr.Sub:
		return v.target + v.other, v.side
	case expr.Mul:
		return v.quotient(), v.side
	case expr.UDiv, expr.SDiv:
		return v.target * v.other, atLeast
	case expr.URem, expr.SRem:
		if v.other == 0 {
			return v.target, v.side
		}
		return v.present - v.present%v.other + v.target, v.side
	case expr.Shl:
		return v.target>>v.other | v.present&^(word.Mask(v.width)>>v.other), v.side
	case expr.LShr, expr.AShr:
		return v.target<<v.other | v.present&word.Mask(uint(min(v.other, 64))), v.side
	}
	return v.present ^ 1, exactly
}

// second solves "other op x = target".
func (v *inversion) second() (uint64, bias) {
	switch v.op {
	case expr.Sub:
		return v.other - v.target, -v.side
	case expr.UDiv, expr.SDiv:
		if v.target == 0 {
			return v.other + 1, atLeast
		}
		return v.other / v.target, -v.side
	case expr.URem, expr.SRem:
		if v.other <= v.target {
			return v.target + 1, atLeast
		}
		return v.other - v.target, exactly
	case expr.Shl:
		return uint64(max(0, bits.Len64(v.target)-bits.Len64(v.other))), v.side
	case expr.LShr, expr.AShr:
		return uint64(max(0, bits.Len64(v.other)-bits.Len64(v.target))), -v.side
	}
	return v.first()
}

// quotient divides without relying on overflow, if it can.
func (v *inversion) quotient() uint64 {
	switch {
	case v.other == 0:
		return max(v.present, 1)
	case v.target%v.other == 0 || v.side == atMost:
		return v.target / v.other
	case v.side == atLeast:
		return v.target/v.other + 1
	}
	return v.modularQuotient()
}

// modularQuotient divides modulo 2^width, as far as the powers of two allow.
func (v *inversion) modularQuotient() uint64 {
	if v.other == 0 {
		return max(v.present, 1)
	}
	twos := uint(bits.TrailingZeros64(v.other))
	return v.target >> twos * word.Inverse(v.other>>twos) & word.Mask(v.width-twos)
}
