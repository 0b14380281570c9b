package pass

import (
	"strings"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/colorgo/colorgo/ir"
	"github.com/colorgo/colorgo/rt"
)

// intrinsicName returns the name of the intrinsic that inst calls, without "llvm." and its types.
func intrinsicName(inst any) string {
	name, ok := strings.CutPrefix(calleeName(inst), "llvm.")
	if !ok {
		return ""
	}
	for {
		dot := strings.LastIndexByte(name, '.')
		isType := dot >= 0 && len(name) > dot+2 && strings.IndexByte("ifpv", name[dot+1]) >= 0 && isDigit(name[dot+2])
		if !isType {
			return name
		}
		name = name[:dot]
	}
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func (t *tracer) traceIntrinsic(inst *llir.InstCall) {
	call, _ := ir.CallOf(inst)
	args := call.Args()
	switch name := intrinsicName(inst); {
	case isLifetimeMarker(inst):
		t.traceLifetimeMarker(inst)
	case name == "memcpy" || name == "memcpy.inline" || name == "memmove":
		t.expandInPlace(inst)
		t.emitInOrder(inst)
		t.traceCopy(args[0], args[1], args[2])
	case name == "memset" || name == "memset.inline":
		t.expandInPlace(inst)
		t.emitInOrder(inst)
		t.traceFill(args[0], args[1], args[2])
	case strings.HasPrefix(name, "coro."):
		t.emitInOrder(inst)
	case name == "va_start":
		t.emitInOrder(inst)
		t.run(join(concrete(args[0]).code, bareLabel(t.variadicImage), do(stepVaStart)), ifLabelling)
	case ir.IsDebugRecord(inst) || losesNothing(name) || overflowOp(name) != 0 && isScalar(args[0]):
		t.emit(inst)
	case intrinsicOperation(inst) != nil:
		t.emit(inst)
		t.traceValue(inst, rt.LossIntrinsic)
	default:
		t.emitInOrder(inst)
		if t.labellable[inst] && !t.traceAcrossLanes(inst, name, args) {
			t.lose(rt.LossIntrinsic, args...)
		}
	}
}

func losesNothing(name string) bool {
	switch name {
	case "assume", "prefetch", "objectsize", "is.constant", "va_end", "va_copy", "fake.use",
		"invariant.start", "invariant.end", "var.annotation", "type.test", "public.type.test":
		return true
	}
	return false
}

// intrinsicOperation returns nil unless the intrinsic works lane by lane.
func intrinsicOperation(inst *llir.InstCall) *operation {
	call, _ := ir.CallOf(inst)
	name, args := intrinsicName(inst), call.Args()
	if op, arity := integerIntrinsic(name); op != 0 {
		return simple(op, args[:arity]...)
	}
	if op := floatIntrinsic(name); op != 0 {
		return floatOperation(inst, op, args...)
	}
	switch name {
	case "expect", "expect.with.probability", "launder.invariant.group", "strip.invariant.group",
		"annotation", "ptr.annotation", "arithmetic.fence":
		return conversion(args[0])
	case "fmuladd":
		if fitsFloatRecords(inst) {
			return &operation{args, func(width uint64, in []term) term {
				return apply(rt.OpFAdd, width, apply(rt.OpFMul, width, in[0], in[1]), in[2])
			}}
		}
	case "is.fpclass":
		if fitsFloatRecords(args[0]) {
			return classTest(args[0], lowBits(args[1].(*constant.Int)))
		}
	}
	return sseOperation(name, args)
}

func integerIntrinsic(name string) (op rt.Op, arity int) {
	switch name {
	case "abs":
		return rt.OpAbs, 1
	case "bswap":
		return rt.OpBSwap, 1
	case "bitreverse":
		return rt.OpBitReverse, 1
	case "ctpop":
		return rt.OpPopCount, 1
	case "ctlz":
		return rt.OpClz, 1
	case "cttz":
		return rt.OpCtz, 1
	case "umin":
		return rt.OpUMin, 2
	case "umax":
		return rt.OpUMax, 2
	case "smin":
		return rt.OpSMin, 2
	case "smax":
		return rt.OpSMax, 2
	case "uadd.sat":
		return rt.OpUAddSat, 2
	case "sadd.sat":
		return rt.OpSAddSat, 2
	case "usub.sat":
		return rt.OpUSubSat, 2
	case "ssub.sat":
		return rt.OpSSubSat, 2
	case "ptrmask":
		return rt.OpAnd, 2
	case "fshl":
		return rt.OpFShl, 3
	case "fshr":
		return rt.OpFShr, 3
	}
	return 0, 0
}

func floatIntrinsic(name string) rt.Op {
	switch name {
	case "fabs":
		return rt.OpFAbs
	case "sqrt":
		return rt.OpFSqrt
	case "floor":
		return rt.OpFFloor
	case "ceil":
		return rt.OpFCeil
	case "trunc":
		return rt.OpFTrunc
	case "round":
		return rt.OpFRound
	case "rint", "nearbyint", "roundeven":
		return rt.OpFRint
	case "minnum":
		return rt.OpFMin
	case "maxnum":
		return rt.OpFMax
	case "copysign":
		return rt.OpFCopySign
	}
	return 0
}

func overflowOp(name string) rt.Op {
	_, overflow := checkedOps(name)
	return overflow
}

// checkedOps returns the operations behind the two results of an overflow intrinsic.
func checkedOps(name string) (result, overflow rt.Op) {
	switch name {
	case "uadd.with.overflow":
		return rt.OpAdd, rt.OpUAddOverflow
	case "sadd.with.overflow":
		return rt.OpAdd, rt.OpSAddOverflow
	case "usub.with.overflow":
		return rt.OpSub, rt.OpUSubOverflow
	case "ssub.with.overflow":
		return rt.OpSub, rt.OpSSubOverflow
	case "umul.with.overflow":
		return rt.OpMul, rt.OpUMulOverflow
	case "smul.with.overflow":
		return rt.OpMul, rt.OpSMulOverflow
	}
	return 0, 0
}

// traceCheckedResult labels one result of an overflow intrinsic, and reports whether inst is one.
func (t *tracer) traceCheckedResult(inst *llir.InstExtractValue) bool {
	result, overflow := checkedOps(intrinsicName(inst.X))
	if result == 0 || !isScalar(inst) {
		return false
	}
	call, _ := ir.CallOf(inst.X)
	if !isScalar(call.Args()[0]) {
		return false
	}
	if inst.Indices[0] == 1 {
		result = overflow
	}
	t.define(inst, apply(result, scalarWidth(inst.Type()), t.termsOf(maxTermOperands, call.Args()...)...))
	return true
}

// classTest is llvm.is.fpclass, behind isnan and its kin. Each class is a range of bit patterns.
func classTest(operand value.Value, classes uint64) *operation {
	fraction, infinity := uint64(52), uint64(0x7ff)<<52
	if laneType(operand.Type()).Equal(types.Float) {
		fraction, infinity = 23, 0xff<<23
	}
	quiet, sign := infinity|1<<(fraction-1), infinity+1<<fraction
	// From zero up: zero, subnormal, normal, infinite, signalling NaN, quiet NaN.
	starts := []uint64{0, 1, 1 << fraction, infinity, infinity + 1, quiet, sign}
	positive, negative := []int{6, 7, 8, 9, 0, 1}, []int{5, 4, 3, 2, 0, 1}
	return &operation{[]value.Value{operand}, func(_ uint64, in []term) term {
		x, result := in[0], number(1, 0)
		for half, bits := range [][]int{positive, negative} {
			for i, bit := range bits {
				if classes>>bit&1 != 0 {
					distance := apply(rt.OpSub, x.width, x, number(x.width, uint64(half)*sign+starts[i]))
					result = apply(rt.OpOr, 1, result, apply(rt.OpULt, 1, distance, number(x.width, starts[i+1]-starts[i])))
				}
			}
		}
		return result
	}}
}
