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

// rulesByOp lists each operation's rules in the order in which they are tried.
var rulesByOp = [numOps][]rule{
	Not: {{"involution", involution}},
	Neg: {{"involution", involution}, {"neg-sub", negSub}},
	And: {
		{"idempotent", idempotent}, {"complements", complements}, {"and-redundant", andRedundant},
		{"merge-constants", mergeConstants}, {"absorb", absorb}, {"and-mask", andMask}, {"narrow-bitwise", narrowBitwise},
	},
	Or: {
		{"right-zero", rightZero}, {"idempotent", idempotent}, {"complements", complements}, {"or-redundant", orRedundant},
		{"merge-constants", mergeConstants}, {"absorb", absorb}, {"join-fields", joinFields}, {"narrow-bitwise", narrowBitwise},
	},
	Xor: {
		{"right-zero", rightZero}, {"cancel-self", cancelSelf}, {"xor-ones", xorOnes}, {"merge-constants", mergeConstants},
		{"xor-cancel", xorCancel}, {"join-fields", joinFields}, {"narrow-bitwise", narrowBitwise},
	},
	Add: {
		{"right-zero", rightZero}, {"merge-constants", mergeConstants}, {"hoist-constant", hoistConstant},
		{"add-neg", addNeg}, {"sub-then-add", subThenAdd}, {"like-terms", likeTerms}, {"join-fields", joinFields},
		{"cancel-terms", cancelTerms},
	},
	Sub: {
		{"cancel-self", cancelSelf}, {"sub-constant", subConstant}, {"sub-from-zero", subFromZero},
		{"hoist-constant", hoistConstant}, {"add-then-sub", addThenSub}, {"like-terms", likeTerms},
		{"cancel-terms", cancelTerms},
	},
	Mul: {
		{"merge-constants", mergeConstants}, {"mul-distribute", mulDistribute},
		{"power-of-two", powerOfTwoOperand}, {"mul-minus-one", mulMinusOne},
	},
	UDiv: {{"power-of-two", powerOfTwoOperand}, {"mul-then-div", mulThenDiv}},
	URem: {{"power-of-two", powerOfTwoOperand}},
	SDiv: {{"unsigned-operands", unsignedOperands}},
	SRem: {{"unsigned-operands", unsignedOperands}},
	Shl:  {{"constant-shift", constantShift}},
	LShr: {{"constant-shift", constantShift}},
	AShr: {{"constant-shift", constantShift}, {"unsigned-operands", unsignedOperands}},
	Concat: {
		{"concat-zero", concatZero}, {"concat-adjacent", concatAdjacent}, {"concat-extension", concatExtension},
		{"concat-associate", concatAssociate},
	},
	Extract: {
		{"extract-extract", extractExtract}, {"extract-concat", extractConcat}, {"extract-extension", extractExtension},
		{"narrow-operation", narrowOperation}, {"into-constant-arms", intoConstantArms},
	},
	ZeroExtend: {{"extend-twice", extendTwice}, {"extend-truncated", extendTruncated}, {"into-constant-arms", intoConstantArms}},
	SignExtend: {
		{"extend-twice", extendTwice}, {"extend-non-negative", extendNonNegative}, {"extend-truncated", extendTruncated},
		{"into-constant-arms", intoConstantArms},
	},
	Eq: {
		{"compare-self", compareSelf}, {"eq-bool", eqBool}, {"narrow-comparison", narrowComparison}, {"eq-invert", eqInvert},
		{"eq-difference", eqDifference}, {"eq-padding", eqPadding}, {"eq-cancel", eqCancel}, {"compare-ite", compareIte},
		{"compare-scaled", compareScaled},
	},
	Ult: {
		{"compare-self", compareSelf}, {"narrow-comparison", narrowComparison}, {"ult-edge", ultEdge}, {"compare-ite", compareIte},
		{"compare-scaled", compareScaled},
	},
	Slt: {
		{"compare-self", compareSelf}, {"unsigned-operands", unsignedOperands}, {"narrow-comparison", narrowComparison},
		{"compare-ite", compareIte},
	},
	Ule: {{"or-equal", orEqual}},
	Sle: {{"or-equal", orEqual}},
	Ite: {
		{"ite-decided", iteDecided}, {"ite-not", iteNot}, {"ite-nested", iteNested}, {"ite-bool", iteBool},
		{"ite-flag", iteFlag},
	},
}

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
	if p.simplified++; p.simplified%interruptPeriod == 0 {
		p.poll(0)
	}
	p.depth++
	var n Node
	for _, r := range p.rules[t.op] {
		if n = r.apply(p, *t); n != 0 {
			if p.fired != nil {
				p.fired(t.op, r.name)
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
	p.poll(0)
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
