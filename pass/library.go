package pass

import (
	"strings"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/colorgo/colorgo/ir"
)

// libraryName returns the function that code generation may call for an intrinsic, or "".
// The program may define that function, so the intrinsic counts as a call of it.
func libraryName(call ir.Call) string {
	callee, ok := call.Callee().(*llir.Func)
	if !ok {
		return ""
	}
	name, isIntrinsic := strings.CutPrefix(callee.GlobalName, "llvm.")
	if !isIntrinsic {
		return ""
	}
	switch name, rest, _ := strings.Cut(name, "."); name {
	case "memcpy", "memmove", "memset":
		if strings.HasPrefix(rest, "p") && isVariable(call.Args()[2]) {
			return name
		}
	case "minnum", "maxnum":
		return withPrecision("f"+name[:3], call)
	case "floor", "ceil", "trunc", "round", "roundeven", "rint", "nearbyint", "lround", "llround", "lrint", "llrint", "fma", "ldexp",
		"pow", "exp", "exp2", "exp10", "log", "log2", "log10", "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh":
		return withPrecision(name, call)
	}
	return ""
}

func withPrecision(name string, call ir.Call) string {
	switch t := call.Sig().Params[0]; {
	case t.Equal(types.Double):
		return name
	case t.Equal(types.Float):
		return name + "f"
	case t.Equal(types.X86_FP80):
		return name + "l"
	}
	return ""
}

// librarySymbol returns the symbol of that name, which need not be one of the module's.
func (u *unit) librarySymbol(name string) value.Value {
	if symbol := u.Lookup(name); symbol != nil {
		return symbol
	}
	if u.librarySymbols[name] == nil {
		u.librarySymbols[name] = llir.NewFunc(name, types.Void)
	}
	return u.librarySymbols[name]
}

// traceLibraryIntrinsic adds to an intrinsic's own hooks those of a call, for the case that the
// program defines the function. A result that has a label from there keeps it.
func (t *tracer) traceLibraryIntrinsic(inst *llir.InstCall, name string) {
	b := t.bindings[name+".intrinsic"]
	if b == nil {
		b = t.bind(name+".intrinsic", constant.NewNull(types.I8Ptr), t.weakAddress(name), []string{name})
	}
	call, _ := ir.CallOf(inst)
	t.passOuterDead()
	// Each argument is used twice, and must not be recorded twice.
	for _, arg := range call.Args() {
		t.labelOf(arg)
	}
	tag := concrete(t.tagOf(b))
	t.passArguments(call, tag)
	t.flush()
	t.traceIntrinsic(inst)
	collect := join(tag.code, do(stepReturned))
	if len(t.uses[inst]) == 0 {
		t.run(collect, ifPending)
		return
	}
	modelled, returned := t.labelOf(inst), t.ask(collect, ifPending)
	if modelled != nil {
		returned = t.block.NewSelect(t.block.NewICmp(enum.IPredEQ, returned, i32(0)), modelled, returned)
	}
	t.labels[inst] = returned
	delete(t.deferred, inst)
}

// expandInPlace has a short copy or fill become moves, as it does in an optimised lean body. In a
// function that is not optimised it is otherwise a call, perhaps of the program's own version.
func (t *tracer) expandInPlace(inst *llir.InstCall) {
	const size, isVolatile = 3, 4 // among the operands, which start with the callee
	if slots := ir.Operands(inst); !isVariable(*slots[size]) && !ir.HasAttr(t.f.Func, "optnone") {
		*slots[isVolatile] = constant.True
	}
}
