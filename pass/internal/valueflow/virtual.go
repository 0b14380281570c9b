package valueflow

import (
	"slices"
	"strings"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/value"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/ir"
)

// A pointer to an object seldom survives the containers of C++, so virtual calls do without it.
// Each slot is one field, of all virtual tables alike.

func (x *extractor) slot(index int64) int32 { return x.field("vtable", nil, index) }

// fillSlots stores the functions of a symbol, if it is a virtual table. That has a part for each base class.
func (x *extractor) fillSlots(symbol *ir.Symbol) {
	if !strings.HasPrefix(symbol.Name(), graph.VirtualTablePrefix) {
		return
	}
	next := map[int]int64{}
	for _, ref := range symbol.Refs {
		if isTypeInfo := strings.HasPrefix(ref.Target.Ident(), "@_ZTI"); !isTypeInfo {
			x.add(graph.Value{Kind: graph.Store, Block: graph.None}, x.slot(next[ref.Field]), x.id(ref.Target))
			next[ref.Field]++
		}
	}
}

// callee returns the number of the function that a call enters.
func (x *extractor) callee(call ir.Call) int32 {
	index, ok := virtualSlot(call)
	if !ok {
		return x.id(call.Callee())
	}
	if _, loaded := x.slotLoads[index]; !loaded { // the calls share a load that is in no block
		x.slotLoads[index] = x.add(graph.Value{Kind: graph.Load, Pointer: true, Block: graph.None}, x.slot(index))
	}
	return x.slotLoads[index]
}

// virtualSlot recognises a call of (*object)[index] that is given the object.
func virtualSlot(call ir.Call) (index int64, ok bool) {
	function, ok := withoutCasts(call.Callee()).(*llir.InstLoad)
	if !ok {
		return 0, false
	}
	address, ok := withoutCasts(function.Src).(*llir.InstGetElementPtr)
	if !ok || len(address.Indices) != 1 {
		return 0, false
	}
	number, isConstant := ir.Unwrap(address.Indices[0]).(*constant.Int)
	table, isLoaded := withoutCasts(address.Src).(*llir.InstLoad)
	if !isConstant || !isLoaded {
		return 0, false
	}
	const objectOrResultFirst = 2
	args := call.Args()
	return number.X.Int64(), slices.ContainsFunc(args[:min(len(args), objectOrResultFirst)], func(arg value.Value) bool {
		return withoutCasts(arg) == withoutCasts(table.Src)
	})
}

func withoutCasts(v value.Value) value.Value {
	if cast, ok := ir.StripCasts(v).(*llir.InstBitCast); ok {
		return withoutCasts(cast.From)
	}
	return ir.StripCasts(v)
}
