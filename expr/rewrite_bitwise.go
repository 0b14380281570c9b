package expr

import (
	"math/bits"

	"github.com/colorgo/colorgo/internal/word"
)

// ~~x => x, and --x => x
func involution(p *Pool, t term) Node {
	if x, _, ok := p.match(t.args[0], t.op); ok {
		return x
	}
	return 0
}

// x & x => x, and x | x => x
func idempotent(_ *Pool, t term) Node {
	if t.args[0] == t.args[1] {
		return t.args[0]
	}
	return 0
}

// x & ~x => 0, and x | ~x => ~0
func complements(p *Pool, t term) Node {
	if !p.complementary(t.args[0], t.args[1]) {
		return 0
	}
	zero := p.Const(0, int(t.width))
	if t.op == And {
		return zero
	}
	return p.Not(zero)
}

// x op 0 => x
func rightZero(p *Pool, t term) Node {
	if p.isZero(t.args[1]) {
		return t.args[0]
	}
	return 0
}

// x ^ x => 0, and x - x => 0
func cancelSelf(p *Pool, t term) Node {
	if t.args[0] == t.args[1] {
		return p.Const(0, int(t.width))
	}
	return 0
}

// x & y => x, if y has ones wherever x may
func andRedundant(p *Pool, t term) Node {
	for i, x := range t.args[:2] {
		if t.width <= 64 && ^p.facts[x].Zeros&^p.facts[t.args[1-i]].Ones == 0 {
			return x
		}
	}
	return 0
}

// x | y => x, if x has ones wherever y may
func orRedundant(p *Pool, t term) Node {
	switch andRedundant(p, t) {
	case t.args[0]:
		return t.args[1]
	case t.args[1]:
		return t.args[0]
	}
	return 0
}

// (x op c) op d => x op (c op d), for an associative op
func mergeConstants(p *Pool, t term) Node {
	x, c, ok := p.match(t.args[0], t.op)
	if !ok || p.Op(c) != Const || p.Op(t.args[1]) != Const {
		return 0
	}
	return p.Binary(t.op, x, p.Binary(t.op, c, t.args[1]))
}

// (x & y) & x => x & y, and likewise for |
func absorb(p *Pool, t term) Node {
	for i, inner := range t.args[:2] {
		if x, y, ok := p.match(inner, t.op); ok && (x == t.args[1-i] || y == t.args[1-i]) {
			return inner
		}
	}
	return 0
}

// x & 0..01..10..0 => the bits of x under the ones, between zeros
func andMask(p *Pool, t term) Node {
	mask, ok := p.ConstValue(t.args[1])
	low, top := bits.TrailingZeros64(mask), bits.Len64(mask)
	if !ok || mask == 0 || mask>>low != word.Mask(uint(top-low)) {
		return 0
	}
	return p.ZeroExtend(p.padBelow(p.Extract(t.args[0], top-1, low), low), int(t.width))
}

// padBelow appends count zero bits to x.
func (p *Pool) padBelow(x Node, count int) Node {
	if count == 0 {
		return x
	}
	return p.Binary(Concat, x, p.Const(0, count))
}

// x ^ ~0 => ~x
func xorOnes(p *Pool, t term) Node {
	if p.isOnes(t.args[1]) {
		return p.Not(t.args[0])
	}
	return 0
}

// (x ^ y) ^ x => y
func xorCancel(p *Pool, t term) Node {
	if y := p.without(t.args[0], Xor, t.args[1]); y != 0 {
		return y
	}
	return p.without(t.args[1], Xor, t.args[0])
}

// without returns y if n is "x op y" or "y op x", and otherwise zero.
func (p *Pool) without(n Node, op Op, x Node) Node {
	a, b, ok := p.match(n, op)
	switch {
	case ok && a == x:
		return b
	case ok && b == x:
		return a
	}
	return 0
}

// zext(x) op zext(y) => zext(x op y), and likewise with a constant that fits
func narrowBitwise(p *Pool, t term) Node {
	width := max(p.unextendedWidth(t.args[0], ZeroExtend), p.unextendedWidth(t.args[1], ZeroExtend))
	if width >= int(t.width) {
		return 0
	}
	return p.ZeroExtend(p.onLowBits(t, width), int(t.width))
}

// unextendedWidth returns the width from which the extension op plainly gives n.
func (p *Pool) unextendedWidth(n Node, op Op) int {
	if x, _, ok := p.match(n, op); ok {
		return p.Width(x)
	}
	value, ok := p.ConstValue(n)
	switch {
	case !ok:
		return p.Width(n)
	case op == ZeroExtend:
		return max(1, bits.Len64(value))
	}
	signed := word.Signed(value, uint(p.Width(n)))
	return 1 + bits.Len64(uint64(signed^signed>>63))
}

// onLowBits applies t's binary operation to the low bits of its operands.
func (p *Pool) onLowBits(t term, width int) Node {
	return p.Binary(t.op, p.Extract(t.args[0], width-1, 0), p.Extract(t.args[1], width-1, 0))
}

// (x << 8) | y => concat(x, y), if y has 8 bits; ^ and + join disjoint fields as | does
func joinFields(p *Pool, t term) Node {
	high, low := t.args[0], t.args[1]
	if t.width > 64 || ^p.facts[high].Zeros&^p.facts[low].Zeros != 0 || t.op == Add && p.Op(low) == Const {
		return 0
	}
	if p.lowZeros(low) > p.lowZeros(high) {
		high, low = low, high
	}
	cut, top := p.lowZeros(high), int(t.width)-1
	if cut > top || !p.isSliced(high) || !p.isSliced(low) && p.facts[low].Max>>cut != 0 {
		return 0
	}
	upper := p.Binary(Or, p.Extract(high, top, cut), p.Extract(low, top, cut))
	return p.Binary(Concat, upper, p.Extract(low, cut-1, 0))
}

func (p *Pool) lowZeros(n Node) int { return bits.TrailingZeros64(^p.facts[n].Zeros) }

// isSliced reports whether taking bits out of n simplifies it.
func (p *Pool) isSliced(n Node) bool {
	op := p.Op(n)
	return op == Const || op == Concat || op == ZeroExtend || op == SignExtend
}
