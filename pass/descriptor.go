package pass

import (
	"fmt"
	"slices"
	"strings"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/ir"
)

// Facts of struct cg_module in rt/c/base/module.h.
const (
	abiVersion       = 2
	moduleProbes     = 40
	moduleFirstBlock = 48
)

// tables holds what the code of both bodies refers to.
type tables struct {
	descriptor, counters, modes *llir.Global
	colours, marks              *llir.Global
	// objects are the globals whose bounds the runtime is told.
	objects                []*llir.Global
	noSanitize, counterTag ir.Node
	markTag, pointerTag    ir.Node
}

func (u *unit) declareTables() {
	t := &u.tables
	t.counters = u.newTable("colorgo.counters", zeroBytes(len(u.graph.Blocks)))
	t.modes = u.newTable("colorgo.modes", zeroBytes(len(u.functions)))
	t.marks = u.newTable("colorgo.marks", zeroBytes(len(u.graph.Blocks)))
	t.descriptor = u.newTable("colorgo.module", u.descriptorValue())
	t.colours = u.LLIR.NewGlobal("__colorgo_colours", types.I8Ptr)
	t.colours.Linkage = enum.LinkageExternWeak
	t.noSanitize = u.NewNode("!{}")
	t.counterTag = u.newCounterTag()
	t.objects = u.indexedGlobals()
	u.withdrawEffectAttrs()
}

func zeroBytes(n int) constant.Constant {
	return constant.NewZeroInitializer(types.NewArray(uint64(max(n, 1)), types.I8))
}

func (u *unit) newTable(name string, content constant.Constant) *llir.Global {
	table := u.LLIR.NewGlobalDef(name, content)
	table.Linkage = enum.LinkageInternal
	return table
}

func i32(n int) *constant.Int   { return constant.NewInt(types.I32, int64(n)) }
func i64(n int64) *constant.Int { return constant.NewInt(types.I64, n) }

func structOf(fields ...constant.Constant) *constant.Struct {
	t := types.NewStruct()
	for _, field := range fields {
		t.Fields = append(t.Fields, field.Type())
	}
	return constant.NewStruct(t, fields...)
}

func (u *unit) descriptorValue() constant.Constant {
	g, null := &u.graph, constant.NewNull(types.I8Ptr)
	return structOf(i32(abiVersion), i32(len(g.Funcs)), i32(len(g.Blocks)), i32(len(g.Lines)), i64(int64(g.Hash)),
		u.tables.counters, u.tables.modes, null, i32(0), null, u.CastConst(u.tables.marks, types.I8Ptr))
}

// indexedGlobals picks the variables that a labelled index may lead into. Listing one keeps it in
// the program, so one with pointers, which could keep code in too, is listed only on evidence.
func (u *unit) indexedGlobals() []*llir.Global {
	indexed := map[value.Value]bool{}
	for _, f := range u.functions {
		for _, inst := range instructions(f.Func) {
			if gep, ok := inst.(*llir.InstGetElementPtr); ok && slices.ContainsFunc(gep.Indices, isVariable) {
				indexed[objectOf(gep)] = true
			}
		}
	}
	var objects []*llir.Global
	for _, symbol := range u.Symbols {
		mayBeIndexed := holdsArray(symbol.ContentType) && symbol.Linkage != enum.LinkagePrivate && len(symbol.Refs) == 0
		if isPlainVariable(symbol) && (indexed[symbol.Global] || mayBeIndexed) {
			objects = append(objects, symbol.Global)
		}
	}
	return objects
}

func isPlainVariable(symbol *ir.Symbol) bool {
	isShared := symbol.TLSModel == enum.TLSModelNone && symbol.AddrSpace == 0
	isDefined := symbol.Init != nil && symbol.Linkage != enum.LinkageAvailableExternally
	return symbol.Kind == ir.Variable && isShared && isDefined && !strings.HasPrefix(symbol.GlobalName, "llvm.")
}

func isVariable(v value.Value) bool {
	_, isConstant := ir.Unwrap(v).(constant.Constant)
	return !isConstant
}

func holdsArray(t types.Type) bool {
	switch t := t.(type) {
	case *types.ArrayType:
		return t.Len > 1 || holdsArray(t.ElemType)
	case *types.StructType:
		return slices.ContainsFunc(t.Fields, holdsArray)
	}
	return false
}

// objectOf looks through address arithmetic and casts.
func objectOf(address value.Value) value.Value {
	switch v := ir.Unwrap(address).(type) {
	case *llir.InstGetElementPtr:
		return objectOf(v.Src)
	case *llir.InstBitCast:
		return objectOf(v.From)
	case *ir.Const:
		if expr, ok := v.Expr.(value.Value); ok {
			return objectOf(expr)
		}
	}
	return ir.Unwrap(address)
}

// describeModule embeds the graph, and has the module registered while it is loaded.
func (u *unit) describeModule() {
	u.graph.Hash = u.hash()
	u.tables.descriptor.Init = u.descriptorValue()
	u.Append(u.graphAssembly())
	var enter, leave []registration
	if u.lastBinding != nil {
		enter = append(enter, registration{"__colorgo_bind", u.lastBinding})
	}
	if len(u.functions) > 0 {
		enter = append(enter, registration{"__colorgo_register", u.tables.descriptor})
		leave = append(leave, registration{"__colorgo_unregister", u.tables.descriptor})
	}
	if len(u.tables.objects) > 0 {
		globals := u.globalsTable()
		enter = append(enter, registration{"__colorgo_add_globals", globals})
		leave = append(leave, registration{"__colorgo_remove_globals", globals})
	}
	if len(enter) > 0 {
		const beforeAllOthers = 1
		u.AddConstructor(u.newRegistrar("colorgo.load", enter), beforeAllOthers)
		u.AddDestructor(u.newRegistrar("colorgo.unload", leave), beforeAllOthers)
	}
}

// graphAssembly embeds the graph. It uses assembly, which neither sanitizers nor link-time optimisation pad, move or drop.
// The R flag keeps the section from --gc-sections.
func (u *unit) graphAssembly() string {
	var text strings.Builder
	fmt.Fprintf(&text, ".pushsection %s,\"aR\",@progbits\n.ascii \"", graph.Section)
	for _, b := range u.graph.Encode() {
		if startsName(b) {
			text.WriteByte(b)
		} else {
			text.Write([]byte{'\\', '0' + b>>6, '0' + b>>3&7, '0' + b&7})
		}
	}
	text.WriteString("\"\n.popsection")
	return "module asm " + ir.Quote(text.String())
}

// globalsTable returns a struct cg_globals.
func (u *unit) globalsTable() *llir.Global {
	var objects []constant.Constant
	for _, global := range u.tables.objects {
		objects = append(objects, structOf(u.CastConst(global, types.I8Ptr), i64(int64(u.Size(global.ContentType)))))
	}
	list := u.newTable("colorgo.objects", constant.NewArray(nil, objects...))
	return u.newTable("colorgo.globals", structOf(list, i64(int64(len(objects))), constant.NewNull(types.I8Ptr)))
}

// A registration is a call that hands the runtime a table.
type registration struct {
	function string
	table    *llir.Global
}

// newRegistrar makes the calls if the runtime is there. A library may be loaded by a program without it.
func (u *unit) newRegistrar(name string, calls []registration) *llir.Func {
	f := u.LLIR.NewFunc(name, types.Void)
	f.Linkage = enum.LinkageInternal
	u.AddAttrs(f, "nounwind", "noinline", "optnone")
	entry, body, exit := f.NewBlock(""), f.NewBlock(""), f.NewBlock("")
	var callee *llir.Func
	for _, call := range calls {
		callee = u.declareWeak(call.function, types.NewFunc(types.Void, types.I8Ptr))
		body.NewCall(callee, u.CastConst(call.table, types.I8Ptr))
	}
	entry.NewCondBr(entry.NewICmp(enum.IPredNE, callee, constant.NewNull(callee.Type().(*types.PointerType))), body, exit)
	body.NewBr(exit)
	exit.NewRet(nil)
	return f
}

// declareWeak declares a function of the runtime, so that a shared library links without it.
func (u *unit) declareWeak(name string, sig *types.FuncType) *llir.Func {
	if u.Lookup(name) == nil {
		u.Declare(name, sig).(*llir.Func).Linkage = enum.LinkageExternWeak
	}
	return u.Lookup(name).(*llir.Func)
}
