package expr

import (
	"fmt"
	"math/big"

	"github.com/colorgo/colorgo/internal/word"
)

// MaxWidth is the greatest width of an expression.
const MaxWidth = 1 << 24

// maxRewriteDepth bounds how deeply rewrites call each other. Beyond it nodes are built as given.
const maxRewriteDepth = 40

// Var returns the variable with the given id. Ids index a slice, so they should be small.
// An id must keep one width until the next Reset.
func (p *Pool) Var(id uint32, width int) Node {
	if n := p.FindVar(id); n != 0 {
		if p.Width(n) != width {
			panic(fmt.Sprintf("expr: variable %d has %d bits, not %d", id, p.Width(n), width))
		}
		return n
	}
	if missing := int(id) + 1 - len(p.varNodes); missing > 0 {
		p.varNodes = append(p.varNodes, make([]Node, missing)...)
	}
	t := term{op: Var, width: checkWidth(width), aux: uint64(id)}
	facts := word.Any(uint(min(width, 64)))
	return p.insert(&p.varNodes[id], &t, &facts)
}

// FindVar returns the variable with the given id, or zero if the pool does not hold it.
func (p *Pool) FindVar(id uint32) Node {
	if int(id) >= len(p.varNodes) {
		return 0
	}
	n := p.varNodes[id]
	if int(n) >= len(p.nodes) || p.nodes[n].op != Var || p.nodes[n].aux != uint64(id) {
		return 0
	}
	return n
}

// Const returns the low width bits of value, padded with zeros if width exceeds 64.
func (p *Pool) Const(value uint64, width int) Node {
	if width > 64 {
		return p.BigConst(new(big.Int).SetUint64(value), width)
	}
	t := term{op: Const, width: checkWidth(width), aux: value & word.Mask(uint(width))}
	slot := p.slotOf(&t)
	if *slot != 0 {
		return *slot
	}
	facts := word.Exactly(t.aux, uint(width))
	return p.insert(slot, &t, &facts)
}

// BigConst returns the low width bits of value in two's complement.
func (p *Pool) BigConst(value *big.Int, width int) Node {
	value = wrap(new(big.Int).Set(value), checkWidth(width))
	if width <= 64 {
		return p.Const(value.Uint64(), width)
	}
	key := string(value.Bytes())
	index, ok := p.bigIndex[key]
	if !ok {
		if p.bigIndex == nil {
			p.bigIndex = make(map[string]uint64)
		}
		index = uint64(len(p.bigs))
		p.bigs = append(p.bigs, bigConst{value, Node(len(p.nodes))})
		p.bigIndex[key] = index
		p.bigBytes += 2 * len(key)
	}
	t := term{op: Const, width: uint32(width), aux: index}
	slot := p.slotOf(&t)
	if *slot != 0 {
		return *slot
	}
	facts := word.Any(64)
	return p.insert(slot, &t, &facts)
}

// Bool returns the 1-bit constant for b.
func (p *Pool) Bool(b bool) Node { return p.Const(word.Bit(b), 1) }

// Not returns the bitwise complement of a, which for a condition is its negation.
func (p *Pool) Not(a Node) Node {
	return p.build(term{op: Not, width: p.operand(a), args: [3]Node{a}})
}

// Unary applies Not, Neg, FSqrt or one of the floating-point roundings.
func (p *Pool) Unary(op Op, a Node) Node {
	width := p.operand(a)
	if op.Arity() != 1 || op.has(parametric|converts) || op.IsFloat() && !isFloatWidth(width) {
		panic(fmt.Sprintf("expr: Unary(%v) of %d bits", op, width))
	}
	return p.build(term{op: op, width: width, args: [3]Node{a}})
}

// Binary applies an operation of two operands. Except for Concat, their widths must be equal.
func (p *Pool) Binary(op Op, a, b Node) Node {
	width, other := p.operand(a), p.operand(b)
	if op.Arity() != 2 || op != Concat && width != other || op.IsFloat() && !isFloatWidth(width) {
		panic(fmt.Sprintf("expr: Binary(%v) of %d and %d bits", op, width, other))
	}
	switch {
	case op == Concat:
		width = checkWidth(int(width + other))
	case op.has(compares):
		width = 1
	}
	if op.has(commutes) && p.rules != nil && p.before(b, a) {
		a, b = b, a
	}
	return p.build(term{op: op, width: width, args: [3]Node{a, b}})
}

// before orders commutative operands: constants last, the rest by hash and not by
// handle, so that the structure does not depend on the order of construction.
func (p *Pool) before(a, b Node) bool {
	x, y := &p.nodes[a], &p.nodes[b]
	switch {
	case x.op == Const || y.op == Const:
		return x.op != Const
	case x.hash != y.hash:
		return x.hash < y.hash
	}
	return p.Hash(a) < p.Hash(b)
}

// Ite returns a if the condition c holds, and otherwise b.
func (p *Pool) Ite(c, a, b Node) Node {
	if p.operand(c) != 1 || p.operand(a) != p.operand(b) {
		panic(fmt.Sprintf("expr: Ite of %d, %d and %d bits", p.Width(c), p.Width(a), p.Width(b)))
	}
	return p.build(term{op: Ite, width: p.nodes[a].width, args: [3]Node{c, a, b}})
}

// Extract returns bits hi down to lo of a, both included.
func (p *Pool) Extract(a Node, hi, lo int) Node {
	width := int(p.operand(a))
	if lo < 0 || hi < lo || hi >= width {
		panic(fmt.Sprintf("expr: Extract(%d, %d) of %d bits", hi, lo, width))
	}
	if hi-lo+1 == width {
		return a
	}
	return p.build(term{op: Extract, width: uint32(hi - lo + 1), args: [3]Node{a}, aux: uint64(lo)})
}

// ZeroExtend pads a with zeros to toWidth bits.
func (p *Pool) ZeroExtend(a Node, toWidth int) Node { return p.extend(ZeroExtend, a, toWidth) }

// SignExtend pads a with copies of its sign to toWidth bits.
func (p *Pool) SignExtend(a Node, toWidth int) Node { return p.extend(SignExtend, a, toWidth) }

func (p *Pool) extend(op Op, a Node, toWidth int) Node {
	width := int(p.operand(a))
	if toWidth < width {
		panic(fmt.Sprintf("expr: %v from %d to %d bits", op, width, toWidth))
	}
	if toWidth == width {
		return a
	}
	return p.build(term{op: op, width: checkWidth(toWidth), args: [3]Node{a}})
}

// Convert applies SIntToFloat, UIntToFloat, FloatToSInt, FloatToUInt or FloatToFloat.
// Floats have 32 or 64 bits and integers at most 64.
func (p *Pool) Convert(op Op, a Node, toWidth int) Node {
	from, to := p.operand(a), checkWidth(toWidth)
	fromInt, toInt := op == SIntToFloat || op == UIntToFloat, op == FloatToSInt || op == FloatToUInt
	if !op.has(converts) || max(from, to) > 64 || !fromInt && !isFloatWidth(from) || !toInt && !isFloatWidth(to) {
		panic(fmt.Sprintf("expr: Convert(%v) from %d to %d bits", op, from, to))
	}
	if op == FloatToFloat && from == to {
		return a
	}
	return p.build(term{op: op, width: to, args: [3]Node{a}})
}

// build simplifies and interns a term that has operands.
func (p *Pool) build(t term) Node {
	slot := p.slotOf(&t)
	if *slot != 0 {
		return *slot
	}
	facts := p.infer(&t)
	if p.rules != nil {
		size := len(p.nodes)
		if n := p.simplify(&t, &facts); n != 0 {
			return n
		}
		if len(p.nodes) != size {
			if slot = p.slotOf(&t); *slot != 0 {
				return *slot
			}
		}
	}
	return p.insert(slot, &t, &facts)
}

// operand returns the width of a, which must be a node.
func (p *Pool) operand(a Node) uint32 {
	if a == 0 {
		panic("expr: missing operand")
	}
	return p.nodes[a].width
}

func checkWidth(width int) uint32 {
	if width < 1 || width > MaxWidth {
		panic(fmt.Sprintf("expr: width %d", width))
	}
	return uint32(width)
}

func isFloatWidth(width uint32) bool { return width == 32 || width == 64 }
