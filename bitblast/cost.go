package bitblast

import (
	"math/bits"

	"github.com/colorgo/colorgo/expr"
)

// Cost estimates how many gates the operation at the root of n takes, without its operands.
func Cost(p *expr.Pool, n expr.Node) int {
	args := p.Args(n)
	switch p.Op(n) {
	case expr.And, expr.Or, expr.Xor, expr.Ite:
		return unknownBits(p, n)
	case expr.Add, expr.Sub, expr.Neg:
		return 3 * unknownBits(p, n)
	case expr.Eq, expr.Ult, expr.Ule, expr.Slt, expr.Sle:
		return unknownBits(p, args[0]) + unknownBits(p, args[1])
	case expr.Mul:
		return 4 * possibleBits(p, args[0]) * possibleBits(p, args[1])
	case expr.UDiv, expr.URem, expr.SDiv, expr.SRem:
		return 2 * possibleBits(p, args[0]) * possibleBits(p, args[0])
	case expr.Shl, expr.LShr, expr.AShr:
		return p.Width(n) * min(unknownBits(p, args[1]), bits.Len(uint(p.Width(n))))
	case expr.Read:
		entries := min(len(p.TableData(p.TableOf(n))), 1<<min(unknownBits(p, args[0]), 30))
		return entries * unknownBits(p, n) / 4
	}
	return 0
}

func unknownBits(p *expr.Pool, n expr.Node) int {
	if p.Width(n) > 64 {
		return p.Width(n)
	}
	facts := p.Facts(n)
	return bits.OnesCount64(^(facts.Zeros | facts.Ones))
}

// possibleBits counts the bits that may be one.
func possibleBits(p *expr.Pool, n expr.Node) int {
	if p.Width(n) > 64 {
		return p.Width(n)
	}
	return bits.OnesCount64(^p.Facts(n).Zeros)
}
