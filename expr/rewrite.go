package expr

import (
	"math/big"

	"github.com/colorgo/colorgo/internal/word"
)

// A rule returns an equivalent of a term, or zero if it does not apply.
// Commutative terms arrive with any constant on the right.
type rule struct {
	name  string
	apply func(p *Pool, t term) Node
}

var rulesByOp = [numOps][]rule{}

// simplify returns a simpler equivalent of t, about which facts hold, or zero.
func (p *Pool) simplify(t *term, facts *Facts) Node {
	if facts.IsExact() {
		return p.Const(facts.Min, int(t.width))
	}
	if p.spansWide(t) {
		if n := p.foldWide(t); n != 0 {
			return n
		}
	}
	if p.depth >= maxRewriteDepth {
		return 0
	}
	p.depth++
	var n Node
	for _, r := range p.rules[t.op] {
		if n = r.apply(p, *t); n != 0 {
			if p.fired != nil {
				p.fired(r.name)
			}
			break
		}
	}
	p.depth--
	return n
}

func (p *Pool) foldWide(t *term) Node {
	args := t.args[:ops[t.op].arity]
	for _, arg := range args {
		if p.Op(arg) != Const {
			return 0
		}
	}
	var values [3]*big.Int
	for i, arg := range args {
		values[i] = p.BigValue(arg)
	}
	return p.BigConst(p.applyWide(t, values[0], values[1], values[2]), int(t.width))
}

// match returns the first two operands of n if its operation is op.
func (p *Pool) match(n Node, op Op) (a, b Node, ok bool) {
	t := &p.nodes[n]
	return t.args[0], t.args[1], t.op == op
}

// matchConst matches n against "x op c" for a constant c of at most 64 bits.
func (p *Pool) matchConst(n Node, op Op) (x Node, c uint64, ok bool) {
	t := &p.nodes[n]
	if t.op != op {
		return 0, 0, false
	}
	c, ok = p.ConstValue(t.args[1])
	return t.args[0], c, ok
}

func (p *Pool) isZero(n Node) bool {
	t := &p.nodes[n]
	return t.op == Const && (t.width <= 64 && t.aux == 0 || t.width > 64 && p.bigs[t.aux].Sign() == 0)
}

func (p *Pool) isOnes(n Node) bool {
	value, ok := p.ConstValue(n)
	return ok && value == word.Mask(uint(p.Width(n)))
}

// complementary reports whether a is the complement of b.
func (p *Pool) complementary(a, b Node) bool {
	x, y := &p.nodes[a], &p.nodes[b]
	return x.op == Not && x.args[0] == b || y.op == Not && y.args[0] == a
}

// withConst builds "x op c".
func (p *Pool) withConst(op Op, x Node, c uint64) Node {
	return p.Binary(op, x, p.Const(c, p.Width(x)))
}

// nonNegative reports whether the sign of n is known to be zero.
func (p *Pool) nonNegative(n Node) bool {
	return p.nodes[n].width <= 64 && p.facts[n].SMin >= 0
}
