package pass

import (
	"strings"

	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/colorgo/colorgo/rt"
)

// sseName returns the instruction behind an intrinsic of SSE to AVX2, such as "pmadd.wd", or "".
func sseName(intrinsic string) string {
	family, name, _ := strings.Cut(strings.TrimPrefix(intrinsic, "x86."), ".")
	switch family {
	case "sse", "sse2", "ssse3", "sse41", "avx", "avx2":
		return strings.TrimSuffix(strings.TrimSuffix(name, ".128"), ".256")
	}
	return ""
}

// sseOperation returns nil unless the intrinsic works lane by lane.
func sseOperation(intrinsic string, args []value.Value) *operation {
	var build func(width uint64, in []term) term
	switch sseName(intrinsic) {
	case "pslli.w", "pslli.d", "pslli.q":
		build = shiftBy(rt.OpShl)
	case "psrli.w", "psrli.d", "psrli.q":
		build = shiftBy(rt.OpLShr)
	case "psrai.w", "psrai.d":
		build = shiftBy(rt.OpAShr)
	case "pmulh.w":
		build = multiplyHigh(rt.OpSExt)
	case "pmulhu.w":
		build = multiplyHigh(rt.OpZExt)
	case "pavg.b", "pavg.w":
		build = average
	case "min.ps", "min.pd":
		build = firstIf(less)
	case "max.ps", "max.pd":
		build = firstIf(greater)
	case "cvttps2dq":
		return simple(rt.OpFToSI, args...)
	default:
		return nil
	}
	return &operation{args, build}
}

// shiftBy shifts every bit out when the count is the width or more, as records do.
func shiftBy(op rt.Op) func(uint64, []term) term {
	return func(width uint64, in []term) term {
		count := apply(rt.OpUMin, in[1].width, in[1], number(in[1].width, width))
		return apply(op, width, in[0], resize(count, width, rt.OpZExt))
	}
}

func multiplyHigh(extension rt.Op) func(uint64, []term) term {
	return func(_ uint64, in []term) term {
		product := apply(rt.OpMul, 32, resize(in[0], 32, extension), resize(in[1], 32, extension))
		return resize(apply(rt.OpLShr, 32, product, number(32, 16)), 16, extension)
	}
}

func average(width uint64, in []term) term {
	sum := apply(rt.OpAdd, 32, resize(in[0], 32, rt.OpZExt), resize(in[1], 32, rt.OpZExt))
	return resize(apply(rt.OpLShr, 32, apply(rt.OpAdd, 32, sum, number(32, 1)), number(32, 1)), width, rt.OpZExt)
}

func firstIf(outcome rt.Op) func(uint64, []term) term {
	return func(width uint64, in []term) term {
		return apply(rt.OpIte, width, apply(rt.OpFCmp+outcome, 1, in[0], in[1]), in[0], in[1])
	}
}

// traceAcrossLanes labels an intrinsic that combines different lanes, and reports whether it knows it.
func (t *tracer) traceAcrossLanes(result value.Value, intrinsic string, args []value.Value) bool {
	if reduction, ok := strings.CutPrefix(intrinsic, "vector.reduce."); ok {
		return t.traceReduction(result, reduction, args[0])
	}
	switch name := sseName(intrinsic); name {
	case "pmovmskb", "movmsk.ps", "movmsk.pd":
		signs := t.gatherBits(args[0], func(lane term) term { return apply(rt.OpSLt, 1, lane, number(lane.width, 0)) })
		t.define(result, resize(signs, 32, rt.OpZExt))
	case "packsswb", "packssdw", "packuswb", "packusdw":
		t.defineLanes(result, func(i uint64) term { return t.packedLane(args, i, strings.HasPrefix(name, "packss")) })
	case "pmadd.wd":
		t.defineLanes(result, func(i uint64) term {
			product := func(i uint64) term {
				return apply(rt.OpMul, 32, resize(t.lane(args[0], i), 32, rt.OpSExt), resize(t.lane(args[1], i), 32, rt.OpSExt))
			}
			return apply(rt.OpAdd, 32, product(2*i), product(2*i+1))
		})
	case "psad.bw":
		t.defineLanes(result, func(i uint64) term { return t.sumOfDifferences(args, 8*i) })
	default:
		return false
	}
	return true
}

// packedLane saturates to half the width. Each 16 bytes of the result come from the same 16 bytes
// of the first operand, and then of the second.
func (t *tracer) packedLane(args []value.Value, i uint64, signed bool) term {
	width := laneWidth(args[0])
	perGroup := 128 / width
	source := t.lane(args[i/perGroup%2], i/(2*perGroup)*perGroup+i%perGroup)
	var lowest, highest uint64 = 0, 1<<(width/2) - 1
	if signed {
		highest >>= 1
		lowest = ^highest
	}
	clamped := apply(rt.OpSMin, width, apply(rt.OpSMax, width, source, number(width, lowest)), number(width, highest))
	return resize(clamped, width/2, rt.OpZExt)
}

func (t *tracer) sumOfDifferences(args []value.Value, first uint64) term {
	sum := number(16, 0)
	for i := first; i < first+8; i++ {
		a, b := resize(t.lane(args[0], i), 16, rt.OpZExt), resize(t.lane(args[1], i), 16, rt.OpZExt)
		sum = apply(rt.OpAdd, 16, sum, apply(rt.OpAbs, 16, apply(rt.OpSub, 16, a, b)))
	}
	return resize(sum, 64, rt.OpZExt)
}

func (t *tracer) traceReduction(result value.Value, name string, vector value.Value) bool {
	op := map[string]rt.Op{"add": rt.OpAdd, "mul": rt.OpMul, "and": rt.OpAnd, "or": rt.OpOr, "xor": rt.OpXor}[name]
	if op == 0 {
		op, _ = integerIntrinsic(name)
	}
	if op == 0 || !types.IsVector(vector.Type()) || !hasScalarLanes(vector) {
		return false
	}
	total := t.lane(vector, 0)
	for i := uint64(1); i < laneCount(vector); i++ {
		total = apply(op, total.width, total, t.lane(vector, i))
	}
	t.define(result, total)
	return true
}
