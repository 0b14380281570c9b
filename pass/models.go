package pass

import (
	"fmt"
	"strings"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/colorgo/colorgo/ir"
	"github.com/colorgo/colorgo/rt"
)

// Only the loaded program shows whether a name such as atoi is the library's or the program's own.
// So a full body calls through a binding, which the runtime aims at the model or at the function
// itself. See struct cg_binding in rt/c/base/binding.h.
type binding struct {
	table *llir.Global
	jump  *llir.Func // goes on to the binding's callee
}

// bind makes a binding. Its callee is model, which may be null, unless the program
// defines one of needs; then it is otherwise.
func (u *unit) bind(name string, model, otherwise constant.Constant, needs []string) *binding {
	var next constant.Constant = constant.NewNull(types.I8Ptr)
	if u.lastBinding != nil {
		next = u.lastBinding
	}
	fields := []constant.Constant{model, otherwise, next, i64(int64(len(needs)))}
	for _, need := range needs {
		fields = append(fields, u.weakAddress(need))
	}
	fields = append(fields, constant.NewCharArrayFromString(strings.Join(needs, "\x00")+"\x00"))
	b := &binding{table: u.newTable("colorgo.binding."+name, structOf(fields...))}
	b.table.Align = 8
	u.bindings[name], u.lastBinding = b, b.table
	return b
}

// weakAddress refers to a symbol without making the link need it, and leaves other references as strong as they are.
func (u *unit) weakAddress(name string) constant.Constant {
	if u.weakAddresses[name] == nil {
		alias := fmt.Sprintf("colorgo.weak.%x.%s", u.digest[:4], name)
		u.Append("module asm " + ir.Quote(".weakref "+alias+", "+name))
		u.weakAddresses[name] = u.LLIR.NewGlobal(alias, types.I8)
		u.weakAddresses[name].Linkage = enum.LinkageExternal
		u.weakAddresses[name].UnnamedAddr = enum.UnnamedAddrUnnamedAddr // or clang 22 lists the alias itself as a symbol
	}
	return u.weakAddresses[name]
}

// modelBinding returns the binding of a function that has a model, for calls by name or through a pointer.
func (u *unit) modelBinding(f *llir.Func, byName bool) *binding {
	name := u.linkerName(f)
	isInlined := byName && isDefinedElsewhere(f) && u.Verbatim(f) == "" && !strings.HasPrefix(name, "_Z")
	key := f.GlobalName
	if isInlined {
		key += ".inline"
	}
	if b := u.bindings[key]; b != nil {
		return b
	}
	model, _ := rt.Model(name)
	needs := rt.ModelNeeds(name)
	var otherwise constant.Constant
	if isInlined {
		// The lean body has the header's definition inlined, whatever the symbol stands for.
		copied := u.clone(f, f.GlobalName+borrowedSuffix)
		u.placeWithFullBodies(copied)
		otherwise = copied
	} else {
		otherwise, needs = u.weakAddress(name), append(needs, name)
	}
	b := u.bind(key, u.declareWeak(model, f.Sig), otherwise, needs)
	b.jump = u.Declare("colorgo.call."+key, f.Sig).(*llir.Func)
	b.jump.Linkage = enum.LinkagePrivate
	u.placeWithFullBodies(b.jump)
	u.AddAttrs(b.jump, "naked", "noinline", "optnone")
	if size := u.allocationSize(f); size != "" { // from which _FORTIFY_SOURCE learns the size of a block
		u.AddAttrs(b.jump, size)
	}
	entry := b.jump.NewBlock("")
	signature := types.NewPointer(types.NewFunc(types.Void, b.table.Type()))
	entry.NewCall(&llir.InlineAsm{Typ: signature, Asm: "jmp *${0:c}(%rip)", Constraint: "i", SideEffect: true}, b.table)
	entry.NewUnreachable()
	return b
}

// allocationSize returns the attribute that names the parameters with the size of what f allocates, or "".
// The optimiser knows the C library's allocators without it.
func (u *unit) allocationSize(f *llir.Func) string {
	for _, attr := range ir.Attrs(f) {
		if strings.HasPrefix(attr, "allocsize(") {
			return attr
		}
	}
	switch name, arity := f.GlobalName, len(f.Params); {
	case u.lacksBuiltins || !types.IsPointer(f.Sig.RetType):
	case arity == 1 && (name == "malloc" || name == "_Znwm" || name == "_Znam"):
		return "allocsize(0)"
	case arity == 2 && name == "calloc":
		return "allocsize(0,1)"
	case arity == 2 && (name == "realloc" || name == "aligned_alloc"):
		return "allocsize(1)"
	}
	return ""
}

// tagOf returns the tag of a binding's callee.
func (t *tracer) tagOf(b *binding) value.Value {
	tag := t.block.NewLoad(types.I8Ptr, t.CastConst(constant.NewGetElementPtr(b.table.ContentType, b.table, i32(0), i32(1)), types.NewPointer(types.I8Ptr)))
	ir.Attach(tag, "nosanitize", t.tables.noSanitize)
	return tag
}

// hasModel reports whether a call goes to a function that has a model, and that this module does not define.
func (t *tracer) hasModel(inst value.User) bool {
	callee := directCallee(inst)
	if callee == nil || t.functionOf[callee] != nil || isMustTail(inst) || isLocal(callee.Linkage) {
		return false
	}
	_, ok := rt.Model(t.linkerName(callee))
	return ok
}

// aimAtModel sends a call through its binding, and returns the callee's tag.
func (t *tracer) aimAtModel(inst value.User) term {
	b := t.modelBinding(directCallee(inst), true)
	if ir.HasAttr(inst, "nounwind") {
		t.AddAttrs(inst, "nounwind")
	}
	t.redirect(inst, b.jump)
	t.RemoveEffectAttrs(inst)
	t.RemoveAttrs(inst, "builtin", "alwaysinline")
	// A model takes labels on trust, so those of an unfinished call must go.
	t.run(do(stepForgetCall), ifPending)
	return concrete(t.tagOf(b))
}

// aimThroughPointer swaps in a binding if the callee proves to be a modelled function whose address
// the module takes, as std::stoi does that of strtol.
func (t *tracer) aimThroughPointer(inst value.User, call ir.Call) term {
	pointerType := call.Callee().Type()
	callee, tag := call.Callee(), call.Callee()
	for _, original := range t.pointedToModels {
		if signatureOf(original.Sig) != signatureOf(call.Sig()) {
			continue
		}
		b := t.modelBinding(original, false)
		matches := t.block.NewICmp(enum.IPredEQ, call.Callee(), t.CastConst(original, pointerType))
		callee = t.block.NewSelect(matches, t.CastConst(b.jump, pointerType), callee)
		tag = t.block.NewSelect(matches, t.Cast(t.block, t.tagOf(b), pointerType), tag)
	}
	if callee != call.Callee() {
		setCallee(inst, t.Cast(t.block, callee, types.NewPointer(call.Sig())))
		t.run(do(stepForgetCall), ifPending)
	}
	return concrete(tag)
}
