package pass

import (
	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/value"

	"github.com/colorgo/colorgo/rt"
)

// extended is a long double: its sign with its exponent, and its significand. Records have no such
// type, so only comparisons are traced, as comparisons of integers.
type extended struct{ head, significand term }

func (t *tracer) extendedOf(v value.Value) extended {
	part := func(width, offset uint64) term {
		fetch := join(do(stepFetch, width), slot(v, asMemory), code{{number: offset}})
		return withPart(term{fetch, width}, t.labelOf(v), number(64, offset))
	}
	return extended{head: part(16, 8), significand: part(64, 0)}
}

const largestExponent = 0x7fff

func (x extended) exponent() term { return apply(rt.OpAnd, 16, x.head, number(16, largestExponent)) }

// rank orders as the numbers do.
func (x extended) rank() term {
	magnitude := apply(rt.OpConcat, 80, x.exponent(), x.significand)
	return apply(rt.OpIte, 80, apply(rt.OpSLt, 1, x.head, number(16, 0)), apply(rt.OpSub, 80, number(80, 0), magnitude), magnitude)
}

// isNumber is false for a NaN, and for the patterns without their leading one that the processor takes for such.
func (x extended) isNumber() term {
	const leadingOne = 1 << 63
	finite := apply(rt.OpOr, 1, apply(rt.OpEq, 1, x.exponent(), number(16, 0)), apply(rt.OpUGe, 1, x.significand, number(64, leadingOne)))
	return apply(rt.OpIte, 1, apply(rt.OpEq, 1, x.exponent(), number(16, largestExponent)), apply(rt.OpEq, 1, x.significand, number(64, leadingOne)), finite)
}

func (t *tracer) traceExtendedComparison(inst *llir.InstFCmp) {
	x, y, outcomes := t.extendedOf(inst.X), t.extendedOf(inst.Y), floatOutcomes[inst.Pred]
	ordered := number(1, uint64(outcomes&equal))
	if op, compares := map[rt.Op]rt.Op{
		equal: rt.OpEq, greater: rt.OpSGt, less: rt.OpSLt, greater | equal: rt.OpSGe, less | equal: rt.OpSLe, less | greater: rt.OpNe,
	}[outcomes&^unordered]; compares {
		ordered = apply(op, 1, x.rank(), y.rank())
	}
	t.define(inst, apply(rt.OpIte, 1, apply(rt.OpAnd, 1, x.isNumber(), y.isNumber()), ordered, number(1, uint64(outcomes/unordered))))
}
