package pass

import (
	"math"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/colorgo/colorgo/ir"
	"github.com/colorgo/colorgo/rt"
)

// baseOf splits an address into a pointer and a constant that an instruction can add for free.
func (t *tracer) baseOf(address value.Value) (value.Value, int64) {
	address = ir.Unwrap(address)
	if !isFieldAddress(address) {
		return address, 0
	}
	base, offset := t.baseOf(operandsOf(address.(value.User))[0])
	if gep, ok := address.(*llir.InstGetElementPtr); ok {
		more, indices := t.offsetsOf(gep)
		if offset += more; len(indices) > 0 || offset < math.MinInt32 || offset > math.MaxInt32/2 {
			return address, 0
		}
	}
	return base, offset
}

// ifLabelledAt guards a hook by the filter, or for a large range by whether the run has labels at all.
func (t *tracer) ifLabelledAt(address value.Value, size uint64) guard {
	const largestTested = 64
	if size == 0 || size > largestTested {
		return ifLabelling
	}
	base, offset := t.baseOf(address)
	return guard{base: base, offset: offset, size: int64(size)}
}

// addressAnd returns the terms of an address and of other scalars, with a register to spare for a guard.
func (t *tracer) addressAnd(address value.Value, others ...value.Value) []term {
	terms := t.termsOf(maxOperands-2, append([]value.Value{address}, others...)...)
	if !terms[0].isLabelled() {
		base, offset := t.baseOf(address)
		terms[0] = plus(concrete(base), offset)
	}
	return terms
}

// hasShadow reports whether an access of a type at an address can be followed byte by byte.
func hasShadow(address value.Value, t types.Type) bool {
	vector, isVector := t.(*types.VectorType)
	return address.Type().(*types.PointerType).AddrSpace == 0 && (!isVector || !hasBitLanes(vector))
}

func (t *tracer) traceLoad(inst *llir.InstLoad) {
	if label := t.loadLabel(inst.Src, inst.ElemType); label != nil {
		t.labels[inst] = label
	}
	t.emitInOrder(inst)
}

// loadLabel returns the label of what is at an address. It comes before the access, which may crash.
func (t *tracer) loadLabel(address value.Value, of types.Type) value.Value {
	if !hasShadow(address, of) {
		return nil
	}
	load := do(stepLoadImage, t.StoreSize(of))
	if width := scalarWidth(of); width > 0 {
		load = do(stepLoad, width)
	}
	program := join(t.addressAnd(address)[0].code, load)
	if isReadOnly(address) {
		return t.ask(program)
	}
	return t.ask(program, t.ifLabelledAt(address, t.StoreSize(of)))
}

func (t *tracer) traceStore(address, v value.Value) {
	size := t.StoreSize(v.Type())
	switch {
	case !hasShadow(address, v.Type()):
		t.lose(rt.LossInstruction, v)
	case isScalar(v):
		in := t.addressAnd(address, v)
		if !in[1].isLabelled() {
			in[1] = number(in[1].width, 0) // only its width matters
		}
		t.run(join(in[0].code, in[1].code, do(stepStore)), t.ifLabelledAt(address, size))
	default:
		t.storeImage(address, t.labelOf(v), size)
	}
}

func (t *tracer) storeImage(address, image value.Value, size uint64) {
	program := join(t.addressAnd(address)[0].code, bareLabel(image), do(stepStoreImage, size))
	t.run(program, t.ifLabelledAt(address, size))
}

// traceCopy follows the copy itself, as the runtime remembers the bytes that it labels.
func (t *tracer) traceCopy(to, from, size value.Value) {
	if !hasShadow(to, types.I8) || !hasShadow(from, types.I8) {
		return
	}
	in := t.addressAnd(to, from, size)
	guards := []guard{t.ifLabelledAt(to, constantOr0(size))}
	if guards[0] != ifLabelling && !isReadOnly(from) {
		guards = append(guards, t.ifLabelledAt(from, constantOr0(size)))
	}
	t.run(join(in[0].code, in[1].code, in[2].code, do(stepCopy)), guards...)
}

func (t *tracer) traceFill(to, filler, size value.Value) {
	if hasShadow(to, types.I8) {
		in := t.addressAnd(to, filler, size)
		t.run(join(in[0].code, in[1].code, in[2].code, do(stepFill)), t.ifLabelledAt(to, constantOr0(size)))
	}
}

func constantOr0(v value.Value) uint64 {
	if c, ok := v.(*constant.Int); ok {
		return lowBits(c)
	}
	return 0
}

// An atomic update and its shadow are not one step. If threads race between the two, the bytes
// do not match their labels, and the labels are dropped.
func (t *tracer) traceAtomicUpdate(inst *llir.InstAtomicRMW) {
	if !isScalar(inst) || !hasShadow(inst.Dst, inst.Type()) {
		t.lose(rt.LossInstruction, inst.X)
		t.emitInOrder(inst)
		return
	}
	address, operand := t.leaf(inst.Dst), t.leaf(inst.X)
	t.labels[inst] = t.loadLabel(inst.Dst, inst.Type())
	t.emitInOrder(inst)
	updated, ok := atomicResult(inst.Op, t.termOf(inst), operand)
	if !ok {
		t.lose(rt.LossInstruction, inst, inst.X)
	}
	t.run(join(address.code, updated.code, do(stepStore)), t.ifLabelledAt(inst.Dst, t.StoreSize(inst.Type())))
}

func atomicResult(op enum.AtomicOp, old, operand term) (term, bool) {
	plain := map[enum.AtomicOp]rt.Op{
		enum.AtomicOpAdd: rt.OpAdd, enum.AtomicOpSub: rt.OpSub,
		enum.AtomicOpAnd: rt.OpAnd, enum.AtomicOpOr: rt.OpOr, enum.AtomicOpXor: rt.OpXor,
		enum.AtomicOpMin: rt.OpSMin, enum.AtomicOpMax: rt.OpSMax, enum.AtomicOpUMin: rt.OpUMin, enum.AtomicOpUMax: rt.OpUMax,
		enum.AtomicOpFAdd: rt.OpFAdd, enum.AtomicOpFSub: rt.OpFSub,
	}
	width := old.width
	switch {
	case op == enum.AtomicOpXChg:
		return operand, true
	case op == enum.AtomicOpNAnd:
		ones := resize(number(1, 1), width, rt.OpSExt)
		return apply(rt.OpXor, width, apply(rt.OpAnd, width, old, operand), ones), true
	case plain[op] != 0 && (plain[op] < rt.OpFAdd || width >= 32):
		return apply(plain[op], width, old, operand), true
	}
	return number(width, 0), false
}

// traceCompareExchange labels the pair {old, old == expected}, and memory if it was written.
func (t *tracer) traceCompareExchange(inst *llir.InstCmpXchg) {
	valueType := inst.New.Type()
	if !hasShadow(inst.Ptr, valueType) {
		t.emitInOrder(inst)
		return
	}
	address, expected, replacement := t.leaf(inst.Ptr), t.leaf(inst.Cmp), t.leaf(inst.New)
	oldLabel := t.loadLabel(inst.Ptr, valueType)
	t.emitInOrder(inst)
	old := withLabel(t.block.NewExtractValue(inst, 0), oldLabel)
	stored := apply(rt.OpIte, old.width, concrete(t.block.NewExtractValue(inst, 1)), replacement, old)
	t.run(join(address.code, stored.code, do(stepStore)), t.ifLabelledAt(inst.Ptr, t.StoreSize(valueType)))
	t.defineImage(inst, put(old, 0), put(apply(rt.OpEq, 1, old, expected), t.FieldOffset(inst.Typ, 1)))
}
