package trace

import (
	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/rt"
)

func isFloatWidth(width int) bool { return width == 32 || width == 64 }

func (b builder) float(op rt.Op, width int, x, y expr.Node) expr.Node {
	if shapeOf(op) == resizing {
		return b.convert(op, width, x)
	}
	if !isFloatWidth(b.Width(x)) {
		return 0
	}
	if op >= rt.OpFCmp {
		return b.compareFloats(int(op-rt.OpFCmp), x, y)
	}
	magnitude := func() expr.Node { return b.Extract(x, width-2, 0) }
	switch op {
	case rt.OpFNeg:
		return b.Binary(expr.Concat, b.Not(b.sign(x)), magnitude())
	case rt.OpFAbs:
		return b.ZeroExtend(magnitude(), width)
	case rt.OpFCopySign:
		return b.Binary(expr.Concat, b.sign(y), magnitude())
	case rt.OpFMin:
		return b.Ite(b.Binary(expr.Or, b.Binary(expr.FLt, y, x), b.Binary(expr.FUnordered, x, x)), y, x)
	case rt.OpFMax:
		return b.Ite(b.Binary(expr.Or, b.Binary(expr.FLt, x, y), b.Binary(expr.FUnordered, x, x)), y, x)
	}
	if shapeOf(op) == unary {
		return b.Unary(direct[op], x)
	}
	return b.Binary(direct[op], x, y)
}

func (b builder) convert(op rt.Op, to int, x expr.Node) expr.Node {
	from := b.Width(x)
	fromInteger, toInteger := op == rt.OpSIToF || op == rt.OpUIToF, op == rt.OpFToSI || op == rt.OpFToUI
	if max(from, to) > 64 || !fromInteger && !isFloatWidth(from) || !toInteger && !isFloatWidth(to) {
		return 0
	}
	return b.Convert(direct[op], x, to)
}

// The outcomes of comparing floats. A predicate is the set of those that make it true.
const (
	equal = 1 << iota
	greater
	less
	unordered
	anyOutcome = equal | greater | less | unordered
)

func (b builder) compareFloats(outcomes int, x, y expr.Node) expr.Node {
	switch outcomes {
	case 0:
		return b.Bool(false)
	case equal:
		return b.Binary(expr.FEq, x, y)
	case greater:
		return b.Binary(expr.FLt, y, x)
	case greater | equal:
		return b.Binary(expr.FLe, y, x)
	case less:
		return b.Binary(expr.FLt, x, y)
	case less | equal:
		return b.Binary(expr.FLe, x, y)
	case less | greater:
		return b.Binary(expr.Or, b.Binary(expr.FLt, x, y), b.Binary(expr.FLt, y, x))
	case less | greater | equal:
		return b.Not(b.Binary(expr.FUnordered, x, y))
	}
	return b.Not(b.compareFloats(anyOutcome&^outcomes, x, y))
}
