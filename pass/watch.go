package pass

import (
	"slices"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/colorgo/colorgo/ir"
	"github.com/colorgo/colorgo/rt"
)

// A watched run also logs what each branch compares, labelled or not, and where that was loaded from.
// The hook shares its test with the branch's label, so other runs pay for it only where there is none.

// runWatched is run with a second part, which may be empty, for watched runs.
func (t *tracer) runWatched(program, watched code) {
	if len(watched) == 0 {
		t.run(program)
		return
	}
	if !program.isLabelled() {
		program = nil
	}
	t.run(join(program, do(stepIfWatching), do(stepEnd), watched), ifWatching)
}

// watchCondition logs the comparison behind a branch, if there is one.
func (t *tracer) watchCondition(condition value.Value) code {
	switch c := comparisonBehind(condition).(type) {
	case *llir.InstICmp:
		return t.watch(integerComparisons[c.Pred], c.X, c.Y)
	case *llir.InstFCmp:
		if fitsFloatRecords(c.X) {
			return t.watch(rt.OpFCmp+floatOutcomes[c.Pred], c.X, c.Y)
		}
	case *llir.InstTrunc: // a bool
		return t.watch(rt.OpNe, c.From, nil)
	}
	return nil
}

// watchResult logs a result that comes from an array, since the caller's comparison cannot say where it lay.
func (t *tracer) watchResult(result value.Value) code {
	if load := t.loadBehind(result); load != nil {
		base, _ := t.baseOf(load.Src)
		if _, indexed := base.(*llir.InstGetElementPtr); indexed {
			return t.watch(rt.OpConstant, result, nil)
		}
	}
	return nil
}

// watchPointers shows the runtime what the first pointers of a call lead to, in case the callee proves to be outside code.
func (t *tracer) watchPointers(call ir.Call, tag term) bool {
	const most = 4
	var pointers []term
	for _, arg := range call.Args() {
		if types.IsPointer(arg.Type()) && len(pointers) < most {
			pointers = append(pointers, concrete(ir.Unwrap(arg)))
		}
	}
	if len(pointers) == 0 {
		return false
	}
	var program code
	for pair := range slices.Chunk(pointers, 2) {
		program = join(program, pair[0].code, append(pair, number(64, 0))[1].code, tag.code, do(stepLend))
	}
	t.runWatched(nil, program)
	return true
}

// watch logs two operands. A nil y stands for zero.
func (t *tracer) watch(op rt.Op, x, y value.Value) code {
	width := scalarWidth(x.Type())
	if width == 0 || width > 64 {
		return nil
	}
	second, address, load := number(width, 0), number(64, 0), t.loadBehind(x)
	if y != nil {
		if second = narrowed(y); load == nil {
			load = t.loadBehind(y)
		}
	}
	if load != nil {
		// A place in a constant table is a state too, as in a maze.
		if base, offset := t.baseOf(load.Src); isVariable(base) || !isReadOnly(load.Src) {
			address = plus(concrete(base), offset)
		}
	}
	return join(narrowed(x).code, second.code, address.code, do(stepWatch, uint64(op)))
}

// narrowed pushes a value from before its extension, which the hook has in a register anyway.
func narrowed(v value.Value) term {
	switch v := ir.Unwrap(v).(type) {
	case *llir.InstZExt:
		return resize(concrete(v.From), scalarWidth(v.To), rt.OpZExt)
	case *llir.InstSExt:
		return resize(concrete(v.From), scalarWidth(v.To), rt.OpSExt)
	default:
		return concrete(v)
	}
}

// comparisonBehind looks through negations and __builtin_expect, to the innermost comparison.
func comparisonBehind(condition value.Value) (found value.Value) {
	for v := condition; ; {
		switch inst := ir.Unwrap(v).(type) {
		case *llir.InstICmp:
			if found, v = inst, inst.X; isVariable(inst.Y) {
				return found
			}
		case *llir.InstFCmp:
			return inst
		case *llir.InstTrunc:
			if found == nil {
				return inst
			}
			return found
		case *llir.InstZExt:
			v = inst.From
		case *llir.InstSExt:
			v = inst.From
		case *llir.InstXor:
			if v = inst.X; isVariable(inst.Y) {
				return found
			}
		case *llir.InstCall:
			if name := intrinsicName(inst); name != "expect" {
				return found
			}
			v = inst.Args[0]
		default:
			return found
		}
	}
}

// loadBehind returns the load that a value is, but for casts, masks and constants. That of a distant block would tie up a register.
func (t *tracer) loadBehind(v value.Value) *llir.InstLoad {
	const farthest = 4
	for {
		switch inst := ir.Unwrap(v).(type) {
		case *llir.InstLoad:
			if !hasShadow(inst.Src, inst.ElemType) {
				return nil
			}
			here := t.position[t.block]
			for _, block := range t.f.full.Blocks[max(0, here-farthest) : here+1] {
				if t.loadedIn[inst] == block {
					return inst
				}
			}
			return nil
		case *llir.InstZExt, *llir.InstSExt, *llir.InstTrunc, *llir.InstAnd, *llir.InstLShr, *llir.InstAShr:
			v = operandsOf(inst.(value.User))[0]
		case *llir.InstICmp, *llir.InstAdd, *llir.InstSub, *llir.InstXor:
			operands := operandsOf(inst.(value.User))
			if v = operands[0]; isVariable(operands[1]) {
				return nil
			}
		default:
			return nil
		}
	}
}
