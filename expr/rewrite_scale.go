package expr

import "math/big"

// scaled is the top of a product that cannot wrap: x * factor >> shift. Range reduction and division by a constant make these.
type scaled struct {
	x      Node
	factor *big.Int
	shift  uint
}

func (p *Pool) matchScaled(n Node) (scaled, bool) {
	product, _, ok := p.match(n, Extract)
	if !ok {
		return scaled{}, false
	}
	extended, factor, ok := p.match(product, Mul)
	if !ok || p.Op(extended) != ZeroExtend || p.Op(factor) != Const || p.isZero(factor) {
		return scaled{}, false
	}
	s := scaled{x: p.nodes[extended].args[0], factor: p.BigValue(factor), shift: uint(p.LowBit(n))}
	return s, p.Width(s.x)+s.factor.BitLen() <= p.LowBit(n)+p.Width(n)
}

// below returns the condition s < k as a bound on x, since s never falls as x rises.
func (p *Pool) below(s scaled, k *big.Int) Node {
	bound, rest := new(big.Int).QuoRem(new(big.Int).Lsh(k, s.shift), s.factor, new(big.Int))
	if rest.Sign() != 0 {
		bound.Add(bound, big.NewInt(1))
	}
	if bound.BitLen() > p.Width(s.x) {
		return p.Bool(true)
	}
	return p.Binary(Ult, s.x, p.BigConst(bound, p.Width(s.x)))
}

// (zext(x) * c)[top:l] op k => x lies in a range, for == and < and a product that fits below top
func compareScaled(p *Pool, t term) Node {
	for side, n := range t.args[:2] {
		s, ok := p.matchScaled(n)
		if !ok || p.Op(t.args[1-side]) != Const {
			continue
		}
		k := p.BigValue(t.args[1-side])
		next := new(big.Int).Add(k, big.NewInt(1))
		switch {
		case t.op == Eq:
			return p.Binary(And, p.Not(p.below(s, k)), p.below(s, next))
		case side == 0:
			return p.below(s, k)
		}
		return p.Not(p.below(s, next))
	}
	return 0
}
