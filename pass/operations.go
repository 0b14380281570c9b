package pass

import (
	"slices"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/colorgo/colorgo/ir"
	"github.com/colorgo/colorgo/rt"
)

// An operation makes a scalar from scalars, or each lane of a vector from the same lane of others.
type operation struct {
	operands []value.Value
	build    func(width uint64, in []term) term
}

func simple(op rt.Op, operands ...value.Value) *operation {
	return &operation{operands, func(width uint64, in []term) term { return apply(op, width, in...) }}
}

// conversion keeps the operand's bits, cutting them or adding zeros as the result's width asks.
func conversion(operand value.Value) *operation {
	return &operation{[]value.Value{operand}, func(width uint64, in []term) term { return resize(in[0], width, rt.OpZExt) }}
}

// traceValue gives a label to an emitted instruction that only computes.
func (t *tracer) traceValue(inst llir.Instruction, cause rt.Cause) {
	v := inst.(value.Value)
	if !t.labellable[v] || t.traceParts(inst) {
		return
	}
	op := t.operationOf(inst)
	switch {
	case op == nil || !hasScalarLanes(v) || slices.ContainsFunc(op.operands, func(x value.Value) bool { return !hasScalarLanes(x) }):
		t.lose(cause, operandsOf(inst)...)
	case isScalar(v):
		t.define(v, op.build(scalarWidth(v.Type()), t.termsOf(maxTermOperands, op.operands...)))
	default:
		t.traceLanes(v, op)
	}
}

// operationOf returns nil for what has no records.
func (t *tracer) operationOf(inst llir.Instruction) *operation {
	switch inst := inst.(type) {
	case *llir.InstCall:
		return intrinsicOperation(inst)
	case *llir.InstGetElementPtr:
		return t.addressOperation(inst)
	case *llir.InstICmp:
		return simple(integerComparisons[inst.Pred], inst.X, inst.Y)
	case *llir.InstFCmp:
		return floatOperation(inst, rt.OpFCmp+floatOutcomes[inst.Pred], inst.X, inst.Y)
	case *llir.InstTrunc, *llir.InstZExt, *llir.InstPtrToInt, *llir.InstIntToPtr, *llir.InstBitCast, *llir.InstFreeze:
		return conversion(operandsOf(inst)[0])
	case *llir.InstSelect:
		return simple(rt.OpIte, inst.Cond, inst.ValueTrue, inst.ValueFalse)
	}
	if op := integerOp(inst); op != 0 {
		return simple(op, operandsOf(inst)...)
	}
	if op := floatOp(inst); op != 0 {
		return floatOperation(inst.(value.Value), op, operandsOf(inst)...)
	}
	return nil
}

func integerOp(inst llir.Instruction) rt.Op {
	switch inst.(type) {
	case *llir.InstAdd:
		return rt.OpAdd
	case *llir.InstSub:
		return rt.OpSub
	case *llir.InstMul:
		return rt.OpMul
	case *llir.InstUDiv:
		return rt.OpUDiv
	case *llir.InstSDiv:
		return rt.OpSDiv
	case *llir.InstURem:
		return rt.OpURem
	case *llir.InstSRem:
		return rt.OpSRem
	case *llir.InstAnd:
		return rt.OpAnd
	case *llir.InstOr:
		return rt.OpOr
	case *llir.InstXor:
		return rt.OpXor
	case *llir.InstShl:
		return rt.OpShl
	case *llir.InstLShr:
		return rt.OpLShr
	case *llir.InstAShr:
		return rt.OpAShr
	case *llir.InstSExt:
		return rt.OpSExt
	}
	return 0
}

func floatOp(inst llir.Instruction) rt.Op {
	switch inst.(type) {
	case *llir.InstFAdd:
		return rt.OpFAdd
	case *llir.InstFSub:
		return rt.OpFSub
	case *llir.InstFMul:
		return rt.OpFMul
	case *llir.InstFDiv:
		return rt.OpFDiv
	case *llir.InstFNeg:
		return rt.OpFNeg
	case *llir.InstFPExt, *llir.InstFPTrunc:
		return rt.OpFConvert
	case *llir.InstFPToSI:
		return rt.OpFToSI
	case *llir.InstFPToUI:
		return rt.OpFToUI
	case *llir.InstSIToFP:
		return rt.OpSIToF
	case *llir.InstUIToFP:
		return rt.OpUIToF
	}
	return 0
}

var integerComparisons = [...]rt.Op{
	enum.IPredEQ: rt.OpEq, enum.IPredNE: rt.OpNe,
	enum.IPredUGT: rt.OpUGt, enum.IPredUGE: rt.OpUGe, enum.IPredULT: rt.OpULt, enum.IPredULE: rt.OpULe,
	enum.IPredSGT: rt.OpSGt, enum.IPredSGE: rt.OpSGe, enum.IPredSLT: rt.OpSLt, enum.IPredSLE: rt.OpSLe,
}

// The outcomes of comparing floats.
const (
	equal rt.Op = 1 << iota
	greater
	less
	unordered
)

var floatOutcomes = [...]rt.Op{
	enum.FPredFalse: 0, enum.FPredTrue: equal | greater | less | unordered,
	enum.FPredOEQ: equal, enum.FPredUEQ: equal | unordered,
	enum.FPredOGT: greater, enum.FPredUGT: greater | unordered,
	enum.FPredOGE: greater | equal, enum.FPredUGE: greater | equal | unordered,
	enum.FPredOLT: less, enum.FPredULT: less | unordered,
	enum.FPredOLE: less | equal, enum.FPredULE: less | equal | unordered,
	enum.FPredONE: less | greater, enum.FPredUNE: less | greater | unordered,
	enum.FPredORD: equal | greater | less, enum.FPredUNO: unordered,
}

func floatOperation(result value.Value, op rt.Op, operands ...value.Value) *operation {
	if !fitsFloatRecords(result) || !fitsFloatRecords(operands[0]) {
		return nil
	}
	return simple(op, operands...)
}

// fitsFloatRecords reports whether v's lanes are floats, doubles or integers of up to 64 bits.
func fitsFloatRecords(v value.Value) bool {
	lane := laneType(v.Type())
	width := scalarWidth(lane)
	return width <= 64 && (!types.IsFloat(lane) || width >= 32)
}

// An index is a variable part of an address.
type index struct {
	value  value.Value
	stride uint64
}

// offsetsOf splits what a getelementptr adds into a constant and scaled indices.
func (u *unit) offsetsOf(gep *llir.InstGetElementPtr) (offset int64, indices []index) {
	var current types.Type = types.NewArray(0, gep.ElemType)
	for _, v := range gep.Indices {
		c, isConstant := ir.Unwrap(v).(*constant.Int)
		switch aggregate := current.(type) {
		case *types.StructType:
			offset += int64(u.FieldOffset(aggregate, int(c.X.Int64())))
			current = aggregate.Fields[c.X.Int64()]
			continue
		case *types.ArrayType:
			current = aggregate.ElemType
		case *types.VectorType:
			current = aggregate.ElemType
		}
		if isConstant {
			offset += c.X.Int64() * int64(u.Size(current))
		} else {
			indices = append(indices, index{v, u.Size(current)})
		}
	}
	return offset, indices
}

// addressOperation gives index*stride + (base + offset), the shape in which table reads are recognised.
func (t *tracer) addressOperation(gep *llir.InstGetElementPtr) *operation {
	if !isScalar(gep) {
		return nil
	}
	offset, indices := t.offsetsOf(gep)
	if 2*(1+len(indices)) > maxOperands {
		return nil
	}
	operands := []value.Value{gep.Src}
	for _, i := range indices {
		operands = append(operands, i.value)
	}
	return &operation{operands, func(_ uint64, in []term) term {
		sum := plus(in[0], offset)
		for n, i := range indices {
			scaled := resize(in[1+n], 64, rt.OpSExt)
			if i.stride != 1 {
				scaled = apply(rt.OpMul, 64, scaled, number(64, i.stride))
			}
			sum = apply(rt.OpAdd, 64, scaled, sum)
		}
		return sum
	}}
}

func plus(address term, offset int64) term {
	if offset == 0 {
		return address
	}
	return apply(rt.OpAdd, 64, address, number(64, uint64(offset)))
}
