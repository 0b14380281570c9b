package ir

import (
	"math/bits"

	"github.com/llir/llvm/ir/types"
)

const pointerSize = 8

type structLayout struct {
	offsets     []uint64
	size, align uint64
}

// StoreSize returns how many bytes a load or store of the type touches on x86-64.
func (m *Module) StoreSize(t types.Type) uint64 { return (m.bitSize(t) + 7) / 8 }

// Size returns the distance in bytes between array elements of the type: C's
// sizeof. It is zero for a type without a size.
func (m *Module) Size(t types.Type) uint64 { return roundUp(m.StoreSize(t), m.Align(t)) }

// Align returns the type's alignment in bytes.
func (m *Module) Align(t types.Type) uint64 {
	switch t := t.(type) {
	case *types.IntType:
		return min(powerOfTwoAbove(m.StoreSize(t)), m.int128Align)
	case *types.ArrayType:
		return m.Align(t.ElemType)
	case *types.StructType:
		return m.layoutOf(t).align
	}
	return powerOfTwoAbove(m.StoreSize(t))
}

// FieldOffset returns the offset in bytes of a struct's field.
func (m *Module) FieldOffset(t *types.StructType, field int) uint64 {
	return m.layoutOf(t).offsets[field]
}

func (m *Module) bitSize(t types.Type) uint64 {
	switch t := t.(type) {
	case *types.IntType:
		return t.BitSize
	case *types.PointerType:
		if t.AddrSpace == 270 || t.AddrSpace == 271 { // __ptr32
			return 32
		}
		return 8 * pointerSize
	case *types.MMXType:
		return 64
	case *types.FloatType:
		return floatBits(t.Kind)
	case *types.VectorType:
		return t.Len * m.bitSize(t.ElemType)
	case *types.ArrayType:
		return 8 * t.Len * m.Size(t.ElemType)
	case *types.StructType:
		return 8 * m.layoutOf(t).size
	}
	return 0
}

func floatBits(kind types.FloatKind) uint64 {
	switch kind {
	case types.FloatKindHalf:
		return 16
	case types.FloatKindFloat:
		return 32
	case types.FloatKindDouble:
		return 64
	case types.FloatKindX86_FP80:
		return 80
	default:
		return 128
	}
}

func (m *Module) layoutOf(t *types.StructType) *structLayout {
	if layout := m.layouts[t]; layout != nil {
		return layout
	}
	layout := &structLayout{align: 1}
	for _, field := range t.Fields {
		if !t.Packed {
			align := m.Align(field)
			layout.size = roundUp(layout.size, align)
			layout.align = max(layout.align, align)
		}
		layout.offsets = append(layout.offsets, layout.size)
		layout.size += m.Size(field)
	}
	layout.size = roundUp(layout.size, layout.align)
	m.layouts[t] = layout
	return layout
}

func roundUp(n, align uint64) uint64 { return (n + align - 1) / align * align }

// powerOfTwoAbove returns the least power of two that is no less than n.
func powerOfTwoAbove(n uint64) uint64 { return 1 << bits.Len64(max(n, 1)-1) }
