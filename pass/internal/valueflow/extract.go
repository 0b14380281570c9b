// Package valueflow reduces a module's SSA form to the skeleton that points-to analysis and blame need.
package valueflow

import (
	"fmt"
	"strings"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/ir"
)

// Numbering gives the graph's numbers for a module's parts.
type Numbering struct {
	// Block returns None for a block that is not in the graph.
	Block func(*llir.Block) int32
	// Symbol numbers a function or a global, adding it if need be.
	Symbol func(constant.Constant) int32
	// EndsBlock reports whether a call is one in the graph's sense, and not an intrinsic or assembly.
	EndsBlock func(ir.Call) bool
}

type extractor struct {
	Numbering
	flow graph.Flow

	ids       map[value.Value]int32 // of the current function's values
	homes     map[value.Value]int32 // their blocks
	shared    map[graph.Value]int32 // values without operands
	fields    map[string]int64
	slotLoads map[int64]int32
	// pending lists values that have a number but no description yet. Only those that are used get one.
	pending []value.Value
}

// Extract describes funcs, which are promoted, split and numbered but not yet instrumented.
func Extract(m *ir.Module, funcs []*llir.Func, numbering Numbering) *graph.Flow {
	x := extractor{Numbering: numbering, shared: map[graph.Value]int32{}, fields: map[string]int64{}, slotLoads: map[int64]int32{}}
	structs := map[string]*types.StructType{}
	for _, t := range m.LLIR.TypeDefs {
		structs[t.Name()], _ = t.(*types.StructType)
	}
	for _, symbol := range m.Symbols {
		if symbol.Kind == ir.Variable && !strings.HasPrefix(symbol.Name(), "llvm.") {
			x.initialiser(symbol, structs)
			x.fillSlots(symbol)
		}
	}
	for _, f := range funcs {
		x.function(f)
	}
	return &x.flow
}

func (x *extractor) initialiser(symbol *ir.Symbol, structs map[string]*types.StructType) {
	for _, ref := range symbol.Refs {
		if global, isData := ref.Target.(*llir.Global); isData && strings.HasPrefix(global.Name(), ".str") {
			continue // tables of strings are many, and lead nowhere
		}
		store := graph.Value{Kind: graph.Store, Block: graph.None}
		x.add(store, x.id(symbol.Global), x.id(ref.Target))
		if ref.Struct != "" {
			x.add(store, x.field(ref.Struct, structs[ref.Struct], int64(ref.Field)), x.id(ref.Target))
		}
	}
}

func (x *extractor) function(f *llir.Func) {
	x.ids, x.homes = map[value.Value]int32{}, map[value.Value]int32{}
	entry := x.Block(f.Blocks[0])
	for i, param := range f.Params {
		x.ids[param] = x.add(graph.Value{Kind: graph.Parameter, Pointer: isPointer(param), Block: entry, Detail: int64(i)})
	}
	for _, block := range f.Blocks {
		home := x.Block(block)
		for _, inst := range block.Insts {
			if v, ok := inst.(value.Value); ok {
				x.homes[v] = home
			}
		}
		if v, ok := block.Term.(value.Value); ok {
			x.homes[v] = home
		}
	}
	for _, block := range f.Blocks {
		if home := x.Block(block); home != graph.None {
			for _, inst := range block.Insts {
				x.effect(inst, home)
			}
			x.effect(block.Term, home)
		}
	}
	for len(x.pending) > 0 {
		v := x.pending[len(x.pending)-1]
		x.pending = x.pending[:len(x.pending)-1]
		x.describe(v)
	}
}

// effect records an instruction that matters whether or not its value is used.
func (x *extractor) effect(inst any, block int32) {
	switch inst := inst.(type) {
	case *llir.InstStore:
		if isFollowed(inst.Src) {
			x.add(graph.Value{Kind: graph.Store, Block: block}, x.id(inst.Dst), x.id(inst.Src))
		}
	case *llir.TermRet:
		if inst.X != nil && isFollowed(inst.X) {
			x.add(graph.Value{Kind: graph.Return, Block: block}, x.id(inst.X))
		}
	case *llir.TermCondBr:
		x.add(graph.Value{Kind: graph.Decision, Block: block}, x.id(inst.Cond))
	case *llir.TermSwitch:
		x.add(graph.Value{Kind: graph.Decision, Block: block}, x.id(inst.X))
	default:
		call, ok := ir.CallOf(inst)
		if ok && x.EndsBlock(call) {
			x.number(inst.(value.Value))
		} else if ok && isTransfer(call) {
			x.add(graph.Value{Kind: graph.Transfer, Block: block}, x.id(call.Args()[0]), x.id(call.Args()[1]))
		}
	}
}

func isTransfer(call ir.Call) bool {
	f, ok := call.Callee().(*llir.Func)
	return ok && (strings.HasPrefix(f.Name(), "llvm.memcpy") || strings.HasPrefix(f.Name(), "llvm.memmove"))
}

func isPointer(v value.Value) bool  { return types.IsPointer(v.Type()) }
func isFollowed(v value.Value) bool { return isPointer(v) || types.IsInt(v.Type()) }

func (x *extractor) add(v graph.Value, operands ...int32) int32 {
	x.flow.Values = append(x.flow.Values, v)
	id := int32(len(x.flow.Values) - 1)
	x.setOperands(id, operands...)
	return id
}

func (x *extractor) setOperands(id int32, operands ...int32) {
	v := &x.flow.Values[id]
	v.FirstOperand, v.NumOperands = int32(len(x.flow.Operands)), int32(len(operands))
	for _, operand := range operands {
		x.flow.Operands = append(x.flow.Operands, graph.Operand{Value: operand, From: graph.None})
	}
}

func (x *extractor) leaf(kind graph.ValueKind, detail int64) int32 {
	isAddress := kind == graph.AddressOfSymbol || kind == graph.AddressOfField
	v := graph.Value{Kind: kind, Pointer: isAddress, Block: graph.None, Detail: detail}
	id, ok := x.shared[v]
	if !ok {
		id = x.add(v)
		x.shared[v] = id
	}
	return id
}

// id returns the number of a value, looking through what changes nothing that we follow.
func (x *extractor) id(v value.Value) int32 {
	for {
		switch c := ir.StripCasts(v).(type) {
		case *constant.Int:
			if c.X.IsInt64() {
				return x.leaf(graph.Constant, c.X.Int64())
			}
			return x.leaf(graph.Constant, int64(c.X.Uint64()))
		case *constant.Null:
			return x.leaf(graph.Constant, 0)
		case *llir.Func, *llir.Global:
			if symbol := x.Symbol(c.(constant.Constant)); symbol != graph.None {
				return x.leaf(graph.AddressOfSymbol, int64(symbol))
			}
			return x.leaf(graph.Opaque, 0)
		case *ir.Const:
			inner, ok := c.Expr.(value.Value)
			if !ok {
				return x.leaf(graph.Opaque, 0)
			}
			v = inner
		case *llir.InstGetElementPtr:
			if field := x.lastField(c); field != graph.None {
				return field
			}
			v = c.Src
		default:
			if inner := uncast(c); inner != nil {
				v = inner
			} else if _, local := x.homes[c]; local && isFollowed(c) {
				return x.number(c)
			} else if id, isParam := x.ids[c]; isParam {
				return id
			} else {
				return x.leaf(graph.Opaque, 0)
			}
		}
	}
}

func uncast(v value.Value) value.Value {
	switch v := v.(type) {
	case *llir.InstBitCast:
		return v.From
	case *llir.InstZExt:
		return v.From
	case *llir.InstSExt:
		return v.From
	case *llir.InstTrunc:
		return v.From
	case *llir.InstFreeze:
		return v.X
	}
	return nil
}

// number reserves a number for an instruction of the current function.
func (x *extractor) number(v value.Value) int32 {
	id, ok := x.ids[v]
	if !ok {
		id = x.add(graph.Value{Pointer: isPointer(v), Block: x.homes[v]})
		x.ids[v] = id
		x.pending = append(x.pending, v)
	}
	return id
}

// lastField returns the address of the innermost struct field that an address computation selects, or None.
func (x *extractor) lastField(gep *llir.InstGetElementPtr) int32 {
	var owner *types.StructType
	var field int64
	inside := gep.ElemType
	for i := 1; i < len(gep.Indices); i++ {
		switch t := inside.(type) {
		case *types.ArrayType:
			inside = t.ElemType
		case *types.StructType:
			index, ok := ir.Unwrap(gep.Indices[i]).(*constant.Int)
			if !ok || index.X.Int64() >= int64(len(t.Fields)) {
				return graph.None
			}
			owner, field, inside = t, index.X.Int64(), t.Fields[index.X.Int64()]
		}
	}
	if owner == nil {
		return graph.None
	}
	return x.field(owner.Name(), owner, field)
}

func (x *extractor) field(structName string, t *types.StructType, index int64) int32 {
	// clang numbers clashing names differently in each module.
	name := strings.TrimRight(structName, "0123456789")
	if name, clashed := strings.CutSuffix(name, "."); clashed {
		structName = name
	}
	if t != nil && (structName == "" || strings.HasSuffix(structName, ".anon")) {
		structName += layoutOf(t)
	}
	key := fmt.Sprintf("%s:%d", structName, index)
	id, ok := x.fields[key]
	if !ok {
		id = int64(len(x.flow.Fields))
		x.fields[key], x.flow.Fields = id, append(x.flow.Fields, key)
	}
	return x.leaf(graph.AddressOfField, id)
}

// layoutOf tells structs without a name apart. It leaves out the names of their fields' types, which differ between modules.
func layoutOf(t *types.StructType) (layout string) {
	for _, field := range t.Fields {
		switch field := field.(type) {
		case *types.IntType:
			layout += fmt.Sprintf("/i%d", field.BitSize)
		case *types.ArrayType:
			layout += fmt.Sprintf("/[%d]", field.Len)
		case *types.StructType:
			layout += "/{}"
		default:
			layout += "/"
		}
	}
	return layout
}

func (x *extractor) describe(v value.Value) {
	id := x.ids[v]
	define := func(kind graph.ValueKind, detail graph.Operator, operands ...value.Value) {
		ids := make([]int32, len(operands))
		for i, operand := range operands {
			ids[i] = x.id(operand)
		}
		x.flow.Values[id].Kind, x.flow.Values[id].Detail = kind, int64(detail)
		x.setOperands(id, ids...)
	}
	if call, ok := ir.CallOf(v); ok {
		if x.EndsBlock(call) {
			ids := []int32{x.callee(call)}
			for _, arg := range call.Args() {
				ids = append(ids, x.id(arg))
			}
			x.flow.Values[id].Kind = graph.Call
			x.setOperands(id, ids...)
		} else if f, named := call.Callee().(*llir.Func); named && strings.HasPrefix(f.Name(), "llvm.expect") {
			define(graph.Copy, 0, call.Args()[0])
		}
		return
	}
	switch v := v.(type) {
	case *llir.InstAlloca:
		define(graph.AddressOfLocal, 0)
	case *llir.InstLoad:
		define(graph.Load, 0, v.Src)
	case *llir.InstSelect:
		define(graph.Merge, 0, v.ValueTrue, v.ValueFalse)
	case *llir.InstPhi:
		incoming := make([]value.Value, len(v.Incs))
		for i, inc := range v.Incs {
			incoming[i] = inc.X
		}
		define(graph.Merge, 0, incoming...)
		for i, inc := range v.Incs {
			x.flow.OperandsOf(id)[i].From = x.Block(inc.Pred.(*llir.Block))
		}
	default:
		if operator, left, right := arithmetic(v); left != nil {
			define(graph.Arithmetic, operator, left, right)
		}
	}
}

func arithmetic(v value.Value) (operator graph.Operator, left, right value.Value) {
	switch v := v.(type) {
	case *llir.InstAdd:
		return graph.Add, v.X, v.Y
	case *llir.InstSub:
		return graph.Subtract, v.X, v.Y
	case *llir.InstAnd:
		return graph.And, v.X, v.Y
	case *llir.InstOr:
		return graph.Or, v.X, v.Y
	case *llir.InstXor:
		return graph.Xor, v.X, v.Y
	case *llir.InstICmp:
		return comparison(v)
	case *llir.InstMul, *llir.InstShl, *llir.InstLShr, *llir.InstAShr, *llir.InstUDiv, *llir.InstSDiv, *llir.InstURem, *llir.InstSRem:
		operands := v.(value.User).Operands()
		return graph.OtherOperator, *operands[0], *operands[1]
	}
	return graph.OtherOperator, nil, nil
}

func comparison(v *llir.InstICmp) (operator graph.Operator, left, right value.Value) {
	switch v.Pred {
	case enum.IPredEQ:
		return graph.Equal, v.X, v.Y
	case enum.IPredNE:
		return graph.NotEqual, v.X, v.Y
	case enum.IPredSLT:
		return graph.SignedLess, v.X, v.Y
	case enum.IPredSLE:
		return graph.SignedAtMost, v.X, v.Y
	case enum.IPredSGT:
		return graph.SignedLess, v.Y, v.X
	case enum.IPredSGE:
		return graph.SignedAtMost, v.Y, v.X
	case enum.IPredULT:
		return graph.UnsignedLess, v.X, v.Y
	case enum.IPredULE:
		return graph.UnsignedAtMost, v.X, v.Y
	case enum.IPredUGT:
		return graph.UnsignedLess, v.Y, v.X
	default:
		return graph.UnsignedAtMost, v.Y, v.X
	}
}
