package expr

import "github.com/colorgo/colorgo/internal/word"

// maxLiftedArms bounds the chains of ite that a comparison is moved into.
const maxLiftedArms = 128

// x == x => true, and x < x => false
func compareSelf(p *Pool, t term) Node {
	if t.args[0] == t.args[1] {
		return p.Bool(t.op == Eq)
	}
	return 0
}

// x <= y => !(y < x)
func orEqual(p *Pool, t term) Node {
	strict := Ult
	if t.op == Sle {
		strict = Slt
	}
	return p.Not(p.Binary(strict, t.args[1], t.args[0]))
}

// c == true => c, and c == false => !c
func eqBool(p *Pool, t term) Node {
	value, ok := p.ConstValue(t.args[1])
	switch {
	case !ok || p.Width(t.args[0]) != 1:
		return 0
	case value == 1:
		return t.args[0]
	}
	return p.Not(t.args[0])
}

// ext(x) op ext(y) => x op y, and likewise with a constant that fits
func narrowComparison(p *Pool, t term) Node {
	for _, extension := range [...]Op{ZeroExtend, SignExtend} {
		width := max(p.unextendedWidth(t.args[0], extension), p.unextendedWidth(t.args[1], extension))
		if width == p.Width(t.args[0]) {
			continue
		}
		if extension == ZeroExtend && t.op == Slt {
			t.op = Ult
		}
		return p.onLowBits(t, width)
	}
	return 0
}

// f(x) == c => x == the inverse of f at c, where f is a bijection
func eqInvert(p *Pool, t term) Node {
	c, ok := p.ConstValue(t.args[1])
	if !ok {
		return 0
	}
	f := p.nodes[t.args[0]].term
	x := f.args[0]
	k, hasConst := p.ConstValue(f.args[1])
	switch {
	case f.op == Not:
		return p.withConst(Eq, x, ^c)
	case f.op == Neg:
		return p.withConst(Eq, x, -c)
	case f.op == Add && hasConst:
		return p.withConst(Eq, x, c-k)
	case f.op == Xor && hasConst:
		return p.withConst(Eq, x, c^k)
	case f.op == Mul && hasConst && k&1 == 1:
		return p.withConst(Eq, x, c*word.Inverse(k))
	case f.op == Sub && p.Op(x) == Const:
		return p.Binary(Eq, f.args[1], p.withConst(Sub, x, c))
	}
	return 0
}

// x - y == 0 => x == y, and likewise for ^
func eqDifference(p *Pool, t term) Node {
	f := p.nodes[t.args[0]].term
	if f.op != Sub && f.op != Xor || !p.isZero(t.args[1]) {
		return 0
	}
	return p.Binary(Eq, f.args[0], f.args[1])
}

// concat(x, k) == c => x == the top of c && k == the rest, for a constant part k at either end
func eqPadding(p *Pool, t term) Node {
	high, low, ok := p.match(t.args[0], Concat)
	c := t.args[1]
	if !ok || p.Op(c) != Const || p.Op(high) != Const && p.Op(low) != Const {
		return 0
	}
	cut := p.Width(low)
	upper := p.Binary(Eq, high, p.Extract(c, p.Width(c)-1, cut))
	return p.Binary(And, upper, p.Binary(Eq, low, p.Extract(c, cut-1, 0)))
}

// x + y == x + z => y == z, x + y == x => y == 0, and likewise for ^
func eqCancel(p *Pool, t term) Node {
	for _, op := range [...]Op{Add, Xor} {
		if y, z := p.withoutShared(t.args[0], t.args[1], op); y != 0 {
			return p.Binary(Eq, y, z)
		}
		for i, x := range t.args[:2] {
			if y := p.without(t.args[1-i], op, x); y != 0 {
				return p.withConst(Eq, y, 0)
			}
		}
	}
	return 0
}

// x < 1 => x == 0, and 0 < x => x != 0
func ultEdge(p *Pool, t term) Node {
	if c, ok := p.ConstValue(t.args[1]); ok && c == 1 {
		return p.withConst(Eq, t.args[0], 0)
	}
	if p.isZero(t.args[0]) {
		return p.Not(p.Binary(Eq, t.args[1], t.args[0]))
	}
	return 0
}

// ite(c, x, ite(d, y, z)) op k => ite(c, x op k, ite(d, y op k, z op k)), for a constant k.
// This turns tests of strlen and strcmp into conjunctions of tests of bytes.
func compareIte(p *Pool, t term) Node {
	side := 0
	if p.Op(t.args[0]) == Const {
		side = 1
	}
	if p.Op(t.args[side]) != Ite || p.Op(t.args[1-side]) != Const {
		return 0
	}
	with := func(n Node) term {
		changed := t
		changed.args[side] = n
		return changed
	}
	var buffer [maxLiftedArms]Node
	spine, rest := buffer[:0], t.args[side]
	for p.Op(rest) == Ite {
		comparison := with(rest)
		if facts := p.infer(&comparison); facts.IsExact() {
			break
		}
		arm, next := p.splitIte(rest)
		if p.Op(arm) == Ite || len(spine) == maxLiftedArms {
			return 0
		}
		spine, rest = append(spine, rest), next
	}
	if first := p.nodes[t.args[side]].args; len(spine) == 1 && p.Op(first[1]) != Const && p.Op(first[2]) != Const {
		return 0
	}
	compare := func(n Node) Node {
		comparison := with(n)
		return p.Binary(t.op, comparison.args[0], comparison.args[1])
	}
	result := compare(rest)
	for i := len(spine) - 1; i >= 0; i-- {
		choice := p.nodes[spine[i]].args
		if arm, _ := p.splitIte(spine[i]); arm == choice[1] {
			result = p.Ite(choice[0], compare(arm), result)
		} else {
			result = p.Ite(choice[0], result, compare(arm))
		}
	}
	return result
}

// splitIte returns the arms of an Ite node, with the one that continues a chain second.
func (p *Pool) splitIte(n Node) (arm, next Node) {
	args := p.nodes[n].args
	if p.Op(args[1]) == Ite {
		return args[2], args[1]
	}
	return args[1], args[2]
}

// ite(true, x, y) => x, ite(false, x, y) => y, and ite(c, x, x) => x
func iteDecided(p *Pool, t term) Node {
	c, isConst := p.ConstValue(t.args[0])
	switch {
	case isConst && c == 1 || t.args[1] == t.args[2]:
		return t.args[1]
	case isConst:
		return t.args[2]
	}
	return 0
}

// ite(!c, x, y) => ite(c, y, x)
func iteNot(p *Pool, t term) Node {
	if c, _, ok := p.match(t.args[0], Not); ok {
		return p.Ite(c, t.args[2], t.args[1])
	}
	return 0
}

// ite(c, ite(c, x, y), z) => ite(c, x, z), and likewise in the other arm
func iteNested(p *Pool, t term) Node {
	for arm := 1; arm <= 2; arm++ {
		if inner := p.nodes[t.args[arm]].term; inner.op == Ite && inner.args[0] == t.args[0] {
			t.args[arm] = inner.args[arm]
			return p.Ite(t.args[0], t.args[1], t.args[2])
		}
	}
	return 0
}

// ite(c, x, false) => c && x, and so on, for an arm that is a constant, c or !c
func iteBool(p *Pool, t term) Node {
	c, x, y := t.args[0], t.args[1], t.args[2]
	switch {
	case t.width != 1:
		return 0
	case p.isOnes(x) || x == c:
		return p.Binary(Or, c, y)
	case p.isZero(x) || p.complementary(x, c):
		return p.Binary(And, p.Not(c), y)
	case p.isZero(y) || y == c:
		return p.Binary(And, c, x)
	case p.isOnes(y) || p.complementary(y, c):
		return p.Binary(Or, p.Not(c), x)
	}
	return 0
}

// ite(c, 1, 0) => zext(c)
func iteFlag(p *Pool, t term) Node {
	if one, ok := p.ConstValue(t.args[1]); ok && one == 1 && p.isZero(t.args[2]) {
		return p.ZeroExtend(t.args[0], int(t.width))
	}
	return 0
}
