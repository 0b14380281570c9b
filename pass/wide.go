package pass

import (
	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/colorgo/colorgo/ir"
	"github.com/colorgo/colorgo/rt"
)

// A vector or aggregate has an image for its label: the shadow of its bytes as they would lie in
// memory, except that a lane of one bit takes a byte.

func laneType(t types.Type) types.Type {
	if vector, ok := t.(*types.VectorType); ok {
		return vector.ElemType
	}
	return t
}

func laneWidth(v value.Value) uint64 { return scalarWidth(laneType(v.Type())) }
func laneSize(v value.Value) uint64  { return (laneWidth(v) + 7) / 8 }
func laneCount(v value.Value) uint64 { return v.Type().(*types.VectorType).Len }

func hasBitLanes(t *types.VectorType) bool { return scalarWidth(t.ElemType) == 1 }

func isBitVector(v value.Value) bool { return !isScalar(v) && laneWidth(v) == 1 }

// hasScalarLanes reports whether v is a scalar, or a vector whose lanes an image can tell apart.
func hasScalarLanes(v value.Value) bool {
	width := laneWidth(v)
	return isScalar(v) || width == 1 || width > 0 && width%8 == 0
}

func (t *tracer) imageSize(v value.Value) uint64 {
	if isBitVector(v) {
		return laneCount(v)
	}
	return t.Size(v.Type())
}

// withPart labels a concrete term from an image, which may be nil.
func withPart(plain term, image value.Value, offset term) term {
	if image == nil {
		return plain
	}
	return term{join(plain.code, offset.code, do(stepPart), slot(image, asLabel)), plain.width}
}

// lane pushes one lane of a vector. A scalar stands for itself in every lane.
func (t *tracer) lane(v value.Value, i uint64) term {
	v = ir.Unwrap(v)
	width, offset := laneWidth(v), i*laneSize(v)
	if isScalar(v) {
		return t.leaf(v)
	}
	switch c := v.(type) {
	case *constant.Vector:
		return concrete(c.Elems[i])
	case *constant.ZeroInitializer, *constant.Undef, *constant.Poison:
		return number(width, 0)
	}
	fetch := join(do(stepFetch, width), slot(v, asMemory), code{{number: offset}})
	return withPart(term{fetch, width}, t.labels[v], number(64, offset))
}

func put(scalar term, offset uint64) code {
	return join(scalar.code, number(64, offset).code, do(stepPut))
}

func splice(image value.Value, from, to, size uint64) code {
	if image == nil {
		return nil
	}
	return join(do(stepSplice), slot(image, asLabel), code{{number: from}, {number: to}, {number: size}})
}

// defineImage gives v the image that some puts and splices build.
func (t *tracer) defineImage(v value.Value, steps ...code) {
	program := join(do(stepNewImage, t.imageSize(v)), join(steps...), do(stepEndImage), do(stepAnswer))
	if image := t.ask(program); image != nil {
		t.labels[v] = image
	}
}

func (t *tracer) defineLanes(v value.Value, lane func(i uint64) term) {
	var puts []code
	for i := range laneCount(v) {
		puts = append(puts, put(lane(i), i*laneSize(v)))
	}
	t.defineImage(v, puts...)
}

func (t *tracer) traceLanes(v value.Value, op *operation) {
	in := make([]term, len(op.operands))
	t.defineLanes(v, func(i uint64) term {
		for n, operand := range op.operands {
			if i == 0 || !isScalar(operand) {
				in[n] = t.lane(operand, i)
			}
		}
		return op.build(laneWidth(v), in)
	})
}

// traceParts labels an instruction that moves parts of vectors or aggregates about, and reports
// whether inst is one.
func (t *tracer) traceParts(inst llir.Instruction) bool {
	switch inst := inst.(type) {
	case *llir.InstExtractValue:
		if !t.traceCheckedResult(inst) {
			t.extract(inst, inst.X, t.offsetIn(inst.X.Type(), inst.Indices))
		}
	case *llir.InstInsertValue:
		t.insert(inst, inst.X, inst.Elem, t.offsetIn(inst.X.Type(), inst.Indices))
	case *llir.InstExtractElement:
		if !hasScalarLanes(inst.X) {
			return false
		}
		t.define(inst, withPart(concrete(inst), t.labelOf(inst.X), t.laneOffset(inst.X, inst.Index)))
	case *llir.InstInsertElement:
		if !hasScalarLanes(inst) {
			return false
		}
		offset := t.laneOffset(inst, inst.Index)
		t.defineImage(inst, splice(t.labelOf(inst.X), 0, 0, t.imageSize(inst)), t.leaf(inst.Elem).code, offset.code, do(stepPut))
	case *llir.InstShuffleVector:
		return hasScalarLanes(inst) && t.traceShuffle(inst)
	case *llir.InstBitCast:
		return t.traceBitCast(inst)
	case *llir.InstFreeze:
		t.share(inst, inst.X)
	case *llir.InstFCmp:
		if !inst.X.Type().Equal(types.X86_FP80) {
			return false
		}
		t.traceExtendedComparison(inst)
	default:
		return false
	}
	return true
}

// laneOffset pins the index of a lane, and pushes where that lane starts.
func (t *tracer) laneOffset(vector, index value.Value) term {
	t.pin(rt.UseOther, index)
	return apply(rt.OpMul, 64, resize(concrete(index), 64, rt.OpZExt), number(64, laneSize(vector)))
}

func (t *tracer) offsetIn(aggregate types.Type, indices []uint64) (offset uint64) {
	for _, i := range indices {
		switch outer := aggregate.(type) {
		case *types.StructType:
			aggregate = outer.Fields[i]
			offset += t.FieldOffset(outer, int(i))
		case *types.ArrayType:
			aggregate = outer.ElemType
			offset += i * t.Size(aggregate)
		}
	}
	return offset
}

func (t *tracer) extract(part, whole value.Value, offset uint64) {
	if isScalar(part) {
		t.define(part, withPart(concrete(part), t.labelOf(whole), number(64, offset)))
	} else {
		t.defineImage(part, splice(t.labelOf(whole), offset, 0, t.imageSize(part)))
	}
}

func (t *tracer) insert(result, whole, part value.Value, offset uint64) {
	size := t.imageSize(result)
	if isScalar(part) {
		t.defineImage(result, splice(t.labelOf(whole), 0, 0, size), put(t.leaf(part), offset))
		return
	}
	end := offset + t.imageSize(part)
	t.defineImage(result, splice(t.labelOf(whole), 0, 0, offset), splice(t.labelOf(whole), end, end, size-end),
		splice(t.labelOf(part), 0, offset, end-offset))
}

func (t *tracer) traceShuffle(inst *llir.InstShuffleVector) bool {
	sources, size := []value.Value{t.labelOf(inst.X), t.labelOf(inst.Y)}, laneSize(inst)
	var moves []code
	for i := range laneCount(inst) {
		var from uint64
		switch mask := inst.Mask.(type) {
		case *constant.ZeroInitializer:
		case *constant.Vector:
			chosen, isDefined := mask.Elems[i].(*constant.Int)
			if !isDefined {
				continue
			}
			from = lowBits(chosen)
		default:
			return false
		}
		moves = append(moves, splice(sources[from/laneCount(inst.X)], from%laneCount(inst.X)*size, i*size, size))
	}
	t.defineImage(inst, moves...)
	return true
}

func (t *tracer) traceBitCast(inst *llir.InstBitCast) bool {
	from := inst.From
	switch {
	case isScalar(from) && isScalar(inst):
		return false
	case isBitVector(from) && isScalar(inst):
		t.define(inst, t.gatherBits(from, func(lane term) term { return lane }))
	case isBitVector(inst) && isScalar(from):
		bits := t.leaf(from)
		t.defineLanes(inst, func(i uint64) term {
			return resize(apply(rt.OpLShr, bits.width, bits, number(bits.width, i)), 1, rt.OpZExt)
		})
	case isBitVector(from) || isBitVector(inst):
		t.lose(rt.LossInstruction, from)
	case isScalar(inst):
		t.extract(inst, from, 0)
	case isScalar(from):
		t.defineImage(inst, put(t.leaf(from), 0))
	default:
		t.share(inst, from)
	}
	return true
}

// gatherBits makes an integer of one bit from each lane, the first lane lowest.
func (t *tracer) gatherBits(vector value.Value, bit func(lane term) term) term {
	last := laneCount(vector) - 1
	bits := bit(t.lane(vector, last))
	for i := last; i > 0; i-- {
		bits = apply(rt.OpConcat, bits.width+1, bits, bit(t.lane(vector, i-1)))
	}
	return bits
}
