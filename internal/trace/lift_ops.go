package trace

import (
	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/rt"
)

// shape says how many operands an operation has, and how their widths relate to its own.
type shape uint8

const (
	unknownShape shape = iota
	leaf
	unary      // one operand of the result's width
	binary     // two of them
	funnel     // three of them
	comparison // two of one width, and a result of one bit
	resizing   // one of any width
	joining    // two whose widths add up
	choice     // a bit, and two of the result's width
)

func shapeOf(op rt.Op) shape {
	within := func(first, last rt.Op) bool { return op >= first && op <= last }
	switch {
	case within(rt.OpConstant, rt.OpField):
		return leaf
	case within(rt.OpAdd, rt.OpSSubSat), within(rt.OpFAdd, rt.OpFCopySign):
		return binary
	case within(rt.OpEq, rt.OpSMulOverflow), within(rt.OpFCmp, rt.NumOps-1):
		return comparison
	case op == rt.OpTable, within(rt.OpExtract, rt.OpSExt), within(rt.OpFConvert, rt.OpUIToF):
		return resizing
	case within(rt.OpAbs, rt.OpCtz), within(rt.OpFNeg, rt.OpFRint):
		return unary
	case op == rt.OpConcat:
		return joining
	case op == rt.OpIte:
		return choice
	case within(rt.OpFShl, rt.OpFShr):
		return funnel
	}
	return unknownShape
}

// direct holds the operations that expr has too.
var direct = [rt.NumOps]expr.Op{
	rt.OpAdd: expr.Add, rt.OpSub: expr.Sub, rt.OpMul: expr.Mul,
	rt.OpUDiv: expr.UDiv, rt.OpSDiv: expr.SDiv, rt.OpURem: expr.URem, rt.OpSRem: expr.SRem,
	rt.OpAnd: expr.And, rt.OpOr: expr.Or, rt.OpXor: expr.Xor,
	rt.OpShl: expr.Shl, rt.OpLShr: expr.LShr, rt.OpAShr: expr.AShr,
	rt.OpEq: expr.Eq, rt.OpULt: expr.Ult, rt.OpULe: expr.Ule, rt.OpSLt: expr.Slt, rt.OpSLe: expr.Sle,
	rt.OpConcat: expr.Concat,

	rt.OpFAdd: expr.FAdd, rt.OpFSub: expr.FSub, rt.OpFMul: expr.FMul, rt.OpFDiv: expr.FDiv, rt.OpFRem: expr.FRem,
	rt.OpFSqrt: expr.FSqrt, rt.OpFFloor: expr.FFloor, rt.OpFCeil: expr.FCeil, rt.OpFTrunc: expr.FTrunc,
	rt.OpFRound: expr.FRound, rt.OpFRint: expr.FRoundEven,
	rt.OpFConvert: expr.FloatToFloat, rt.OpFToSI: expr.FloatToSInt, rt.OpFToUI: expr.FloatToUInt,
	rt.OpSIToF: expr.SIntToFloat, rt.OpUIToF: expr.UIntToFloat,
}

// build returns the expression of a record whose labelled operands are args,
// or zero if the record makes no sense.
func (l *Lifter) build(r *rt.Record, args [3]expr.Node) expr.Node {
	if r.Width < 1 || r.Width > maxWidth || !l.completeOperands(r, &args) {
		return 0
	}
	b := builder{l.pool}
	switch {
	case shapeOf(r.Op) == leaf:
		return l.buildLeaf(r)
	case r.Op == rt.OpTable:
		return l.buildTableRead(r, args[0])
	case r.Op >= rt.OpFAdd:
		return b.float(r.Op, int(r.Width), args[0], args[1])
	case shapeOf(r.Op) == resizing:
		return b.resize(r, args[0])
	case shapeOf(r.Op) == unary:
		return b.unary(r.Op, args[0])
	case r.Op == rt.OpIte:
		return b.Ite(args[0], args[1], args[2])
	case shapeOf(r.Op) == funnel:
		return b.funnelShift(r.Op, args[0], args[1], args[2])
	}
	return b.binary(r.Op, args[0], args[1])
}

// completeOperands fills in the concrete operands, and reports whether all have the right widths.
func (l *Lifter) completeOperands(r *rt.Record, args *[3]expr.Node) bool {
	width, a, b := int(r.Width), l.pool.Width(args[0]), l.pool.Width(args[1])
	var want [3]int
	switch shapeOf(r.Op) {
	case leaf:
	case unary:
		want = [3]int{width}
	case binary:
		want = [3]int{width, width}
	case funnel:
		want = [3]int{width, width, width}
	case choice:
		want = [3]int{1, width, width}
	case resizing:
		if a == 0 {
			return false
		}
		want = [3]int{a}
	case comparison:
		if width != 1 || a+b == 0 {
			return false
		}
		want = [3]int{max(a, b), max(a, b)}
	case joining:
		if a == 0 {
			a = width - b
		}
		if a < 1 || a >= width {
			return false
		}
		want = [3]int{a, width - a}
	default:
		return false
	}
	for i, width := range want {
		if args[i] == 0 && width > 0 {
			args[i] = l.pool.Const(r.Constant, width)
		}
		if l.pool.Width(args[i]) != width {
			return false
		}
	}
	return true
}

// builder spells the trace's operations in those of expr.
type builder struct{ *expr.Pool }

func (b builder) like(n expr.Node, value uint64) expr.Node { return b.Const(value, b.Width(n)) }

func (b builder) bit(n expr.Node, index int) expr.Node { return b.Extract(n, index, index) }

func (b builder) sign(n expr.Node) expr.Node { return b.bit(n, b.Width(n)-1) }

func (b builder) resize(r *rt.Record, x expr.Node) expr.Node {
	from, to := b.Width(x), int(r.Width)
	switch {
	case r.Op == rt.OpExtract && to <= from && r.Constant <= uint64(from-to):
		return b.Extract(x, int(r.Constant)+to-1, int(r.Constant))
	case r.Op == rt.OpZExt && to >= from:
		return b.ZeroExtend(x, to)
	case r.Op == rt.OpSExt && to >= from:
		return b.SignExtend(x, to)
	}
	return 0
}

func (b builder) binary(op rt.Op, x, y expr.Node) expr.Node {
	switch op {
	case rt.OpShl, rt.OpLShr, rt.OpAShr:
		// LLVM leaves an oversized shift undefined, and the processor masks its count.
		if width := b.Width(x); width == 32 || width == 64 {
			y = b.Binary(expr.And, y, b.like(y, uint64(width-1)))
		}
	case rt.OpNe:
		return b.Not(b.Binary(expr.Eq, x, y))
	case rt.OpUGt:
		return b.Binary(expr.Ult, y, x)
	case rt.OpUGe:
		return b.Binary(expr.Ule, y, x)
	case rt.OpSGt:
		return b.Binary(expr.Slt, y, x)
	case rt.OpSGe:
		return b.Binary(expr.Sle, y, x)
	case rt.OpUMin:
		return b.Ite(b.Binary(expr.Ult, x, y), x, y)
	case rt.OpUMax:
		return b.Ite(b.Binary(expr.Ult, x, y), y, x)
	case rt.OpSMin:
		return b.Ite(b.Binary(expr.Slt, x, y), x, y)
	case rt.OpSMax:
		return b.Ite(b.Binary(expr.Slt, x, y), y, x)
	case rt.OpUAddSat, rt.OpSAddSat, rt.OpUSubSat, rt.OpSSubSat:
		return b.saturate(op, x, y)
	}
	if direct[op] == expr.Invalid {
		return b.overflows(op, x, y)
	}
	return b.Binary(direct[op], x, y)
}

func (b builder) overflows(op rt.Op, x, y expr.Node) expr.Node {
	width := b.Width(x)
	differ := func(m, n expr.Node) expr.Node { return b.Binary(expr.Xor, b.sign(m), b.sign(n)) }
	switch op {
	case rt.OpUAddOverflow:
		return b.Binary(expr.Ult, b.Not(y), x)
	case rt.OpUSubOverflow:
		return b.Binary(expr.Ult, x, y)
	case rt.OpSAddOverflow:
		sum := b.Binary(expr.Add, x, y)
		return b.Binary(expr.And, differ(sum, x), differ(sum, y))
	case rt.OpSSubOverflow:
		return b.Binary(expr.And, differ(x, y), differ(b.Binary(expr.Sub, x, y), x))
	case rt.OpUMulOverflow:
		return b.productOverflows(x, y)
	}
	product := b.Binary(expr.Mul, b.SignExtend(x, 2*width), b.SignExtend(y, 2*width))
	return b.Not(b.Binary(expr.Eq, product, b.SignExtend(b.Binary(expr.Mul, x, y), 2*width)))
}

// productOverflows is unsigned. With a constant factor, as in count*sizeof(T), it is a mere comparison.
func (b builder) productOverflows(x, y expr.Node) expr.Node {
	width := b.Width(x)
	if b.Op(x) == expr.Const {
		x, y = y, x
	}
	if b.Op(y) == expr.Const {
		return b.Binary(expr.Ult, b.Binary(expr.UDiv, b.Not(b.like(y, 0)), y), x)
	}
	product := b.Binary(expr.Mul, b.ZeroExtend(x, 2*width), b.ZeroExtend(y, 2*width))
	return b.Not(b.Binary(expr.Eq, b.Extract(product, 2*width-1, width), b.like(x, 0)))
}

func (b builder) saturate(op rt.Op, x, y expr.Node) expr.Node {
	zero := b.like(x, 0)
	switch op {
	case rt.OpUAddSat:
		return b.Ite(b.overflows(rt.OpUAddOverflow, x, y), b.Not(zero), b.Binary(expr.Add, x, y))
	case rt.OpUSubSat:
		return b.Ite(b.overflows(rt.OpUSubOverflow, x, y), zero, b.Binary(expr.Sub, x, y))
	}
	greatest := b.Binary(expr.LShr, b.Not(zero), b.like(x, 1))
	bound := b.Ite(b.sign(x), b.Not(greatest), greatest)
	if op == rt.OpSAddSat {
		return b.Ite(b.overflows(rt.OpSAddOverflow, x, y), bound, b.Binary(expr.Add, x, y))
	}
	return b.Ite(b.overflows(rt.OpSSubOverflow, x, y), bound, b.Binary(expr.Sub, x, y))
}

func (b builder) unary(op rt.Op, x expr.Node) expr.Node {
	width := b.Width(x)
	switch op {
	case rt.OpAbs:
		return b.Ite(b.sign(x), b.Unary(expr.Neg, x), x)
	case rt.OpBSwap:
		return b.reverse(x, 8)
	case rt.OpBitReverse:
		return b.reverse(x, 1)
	case rt.OpPopCount:
		return b.ZeroExtend(b.countOnes(x, 0, width), width)
	}
	count := b.like(x, uint64(width))
	for zeros := width - 1; zeros >= 0; zeros-- {
		index := zeros
		if op == rt.OpClz {
			index = width - 1 - zeros
		}
		count = b.Ite(b.bit(x, index), b.like(x, uint64(zeros)), count)
	}
	return count
}

func (b builder) reverse(x expr.Node, step int) expr.Node {
	if b.Width(x)%step != 0 {
		return 0
	}
	reversed := b.Extract(x, step-1, 0)
	for low := step; low < b.Width(x); low += step {
		reversed = b.Binary(expr.Concat, reversed, b.Extract(x, low+step-1, low))
	}
	return reversed
}

// countOnes adds count bits of x in a tree whose sums are only as wide as they need be.
func (b builder) countOnes(x expr.Node, low, count int) expr.Node {
	if count == 1 {
		return b.bit(x, low)
	}
	lower, upper := b.countOnes(x, low, count/2), b.countOnes(x, low+count/2, count-count/2)
	width := b.Width(upper) + 1
	return b.Binary(expr.Add, b.ZeroExtend(lower, width), b.ZeroExtend(upper, width))
}

func (b builder) funnelShift(op rt.Op, high, low, count expr.Node) expr.Node {
	width := b.like(count, uint64(b.Width(count)))
	count = b.Binary(expr.URem, count, width)
	left, right := count, b.Binary(expr.Sub, width, count)
	if op == rt.OpFShr {
		left, right = right, left
	}
	return b.Binary(expr.Or, b.Binary(expr.Shl, high, left), b.Binary(expr.LShr, low, right))
}
