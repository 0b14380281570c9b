package expr

import (
	"math/bits"
	"slices"

	"github.com/colorgo/colorgo/internal/word"
)

// -(x - y) => y - x
func negSub(p *Pool, t term) Node {
	if x, y, ok := p.match(t.args[0], Sub); ok {
		return p.Binary(Sub, y, x)
	}
	return 0
}

// (x + c) ± y => (x ± y) + c, and x ± (y + c) => (x ± y) ± c
func hoistConstant(p *Pool, t term) Node {
	a, b := t.args[0], t.args[1]
	if x, c, ok := p.matchConst(a, Add); ok && p.Op(b) != Const {
		return p.withConst(Add, p.Binary(t.op, x, b), c)
	}
	if y, c, ok := p.matchConst(b, Add); ok {
		return p.withConst(t.op, p.Binary(t.op, a, y), c)
	}
	return 0
}

// x + -y => x - y
func addNeg(p *Pool, t term) Node {
	for i, x := range t.args[:2] {
		if y, _, ok := p.match(t.args[1-i], Neg); ok && p.Op(x) != Const {
			return p.Binary(Sub, x, y)
		}
	}
	return 0
}

// (x - y) + y => x
func subThenAdd(p *Pool, t term) Node {
	for i, difference := range t.args[:2] {
		if x, y, ok := p.match(difference, Sub); ok && y == t.args[1-i] {
			return x
		}
	}
	return 0
}

// (x + y) - x => y, x - (x + y) => -y, and (x + y) - (x + z) => y - z
func addThenSub(p *Pool, t term) Node {
	a, b := t.args[0], t.args[1]
	if y := p.without(a, Add, b); y != 0 {
		return y
	}
	if y := p.without(b, Add, a); y != 0 {
		return p.Unary(Neg, y)
	}
	if y, z := p.withoutShared(a, b, Add); y != 0 {
		return p.Binary(Sub, y, z)
	}
	return 0
}

// withoutShared returns y and z if a is "x op y" and b is "x op z", in any order.
func (p *Pool) withoutShared(a, b Node, op Op) (y, z Node) {
	first, second, ok := p.match(a, op)
	if !ok {
		return 0, 0
	}
	if z = p.without(b, op, first); z != 0 {
		return second, z
	}
	if z = p.without(b, op, second); z != 0 {
		return first, z
	}
	return 0, 0
}

// maxSummands bounds the sums that are searched for terms that cancel.
const maxSummands = 12

type summand struct {
	node    Node
	negated bool
}

// (x - y) - (z + (x - w)) => (w - y) - z: terms of opposite signs cancel across nested sums.
// A program that tracks a position and a remainder makes these.
func cancelTerms(p *Pool, t term) Node {
	if p.Op(t.args[1]) == Const {
		return 0
	}
	var buffer [2 * maxSummands]summand
	left := p.summands(buffer[:0:maxSummands], summand{t.args[0], false})
	right := p.summands(buffer[maxSummands:maxSummands], summand{t.args[1], t.op == Sub})
	cancelled := false
	for i, r := range right {
		if at := slices.Index(left, summand{r.node, !r.negated}); at >= 0 {
			left[at].node, right[i].node, cancelled = 0, 0, true
		}
	}
	if !cancelled {
		return 0
	}
	sum := p.Const(0, int(t.width))
	for _, s := range buffer {
		if s.node != 0 && s.negated {
			sum = p.Binary(Sub, sum, s.node)
		} else if s.node != 0 {
			sum = p.Binary(Add, sum, s.node)
		}
	}
	return sum
}

// summands splits a sum into as many terms as the empty list has room for.
func (p *Pool) summands(list []summand, sum summand) []summand {
	list = append(list, sum)
	for i := 0; i < len(list) && len(list) < cap(list); {
		switch t, negated := &p.nodes[list[i].node], list[i].negated; t.op {
		case Neg:
			list[i] = summand{t.args[0], !negated}
		case Add, Sub:
			list[i].node = t.args[0]
			list = append(list, summand{t.args[1], negated != (t.op == Sub)})
		default:
			i++
		}
	}
	return list
}

// x*c ± x*d => x * (c ± d), where a missing factor is 1
func likeTerms(p *Pool, t term) Node {
	x, c := p.factor(t.args[0])
	y, d := p.factor(t.args[1])
	if x != y || t.width > 64 {
		return 0
	}
	if t.op == Sub {
		d = -d
	}
	return p.withConst(Mul, x, c+d)
}

func (p *Pool) factor(n Node) (Node, uint64) {
	if x, c, ok := p.matchConst(n, Mul); ok {
		return x, c
	}
	return n, 1
}

// x - c => x + -c
func subConstant(p *Pool, t term) Node {
	if p.Op(t.args[1]) != Const {
		return 0
	}
	return p.Binary(Add, t.args[0], p.Unary(Neg, t.args[1]))
}

// 0 - x => -x
func subFromZero(p *Pool, t term) Node {
	if p.isZero(t.args[0]) {
		return p.Unary(Neg, t.args[1])
	}
	return 0
}

// (x + c) * d => x*d + c*d
func mulDistribute(p *Pool, t term) Node {
	x, c, isSum := p.matchConst(t.args[0], Add)
	d, isConst := p.ConstValue(t.args[1])
	if !isSum || !isConst {
		return 0
	}
	return p.withConst(Add, p.withConst(Mul, x, d), c*d)
}

// x * -1 => -x
func mulMinusOne(p *Pool, t term) Node {
	if p.isOnes(t.args[1]) {
		return p.Unary(Neg, t.args[0])
	}
	return 0
}

// x * 2^k => x << k, x / 2^k => x >> k, and x % 2^k => x & (2^k - 1)
func powerOfTwoOperand(p *Pool, t term) Node {
	c, ok := p.ConstValue(t.args[1])
	if !ok || bits.OnesCount64(c) != 1 {
		return 0
	}
	k := uint64(bits.TrailingZeros64(c))
	switch t.op {
	case Mul:
		return p.withConst(Shl, t.args[0], k)
	case UDiv:
		return p.withConst(LShr, t.args[0], k)
	}
	return p.withConst(And, t.args[0], c-1)
}

// (x * y) / y => y == 0 ? ~0 : x, if the product cannot overflow: what is left of C's test for that
func mulThenDiv(p *Pool, t term) Node {
	y := t.args[1]
	x := p.without(t.args[0], Mul, y)
	if x == 0 || t.width > 64 {
		return 0
	}
	ones := word.Mask(uint(t.width))
	if overflow, greatest := bits.Mul64(p.facts[x].Max, p.facts[y].Max); overflow != 0 || greatest > ones {
		return 0
	}
	return p.Ite(p.withConst(Eq, y, 0), p.Const(ones, int(t.width)), x)
}

// A signed operation on operands that are not negative => its unsigned twin
func unsignedOperands(p *Pool, t term) Node {
	a, b := t.args[0], t.args[1]
	switch {
	case !p.nonNegative(a):
		return 0
	case t.op == AShr:
		return p.Binary(LShr, a, b)
	case !p.nonNegative(b):
		return 0
	case t.op == SDiv:
		return p.Binary(UDiv, a, b)
	case t.op == SRem:
		return p.Binary(URem, a, b)
	}
	return p.Binary(Ult, a, b)
}
