package pass

import (
	"slices"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/colorgo/colorgo/ir"
)

// Some code means what it does only once clang has inlined it: an "i" operand that is a parameter,
// or the size of the object behind one.
// A full body is not optimised, so this file does for it what the optimiser would have done.

// isLikelyInlined guesses the optimiser's choice, by the size of f.
func isLikelyInlined(f *llir.Func) bool {
	if ir.HasAttr(f, "noinline") || isInterposable(f.Linkage) || f.Sig.Variadic || isCoroutine(f) {
		return false
	}
	const largest = 30
	size := 0
	for _, inst := range instructions(f) {
		switch inst.(type) {
		case *llir.InstAlloca, *llir.InstLoad, *llir.InstStore, *llir.InstBitCast, *llir.InstPhi, *llir.TermBr:
		default:
			if directCallee(inst) == f {
				return false
			}
			if !isIntrinsic(inst) {
				size++
			}
		}
	}
	return size <= largest || ir.HasAttr(f, "alwaysinline")
}

func isInterposable(linkage enum.Linkage) bool {
	return linkage == enum.LinkageWeak || linkage == enum.LinkageLinkOnce
}

func isDiscardable(f *llir.Func) bool {
	return isLocal(f.Linkage) || f.Linkage == enum.LinkageLinkOnceODR
}

// A callSite is a direct call of one of the module's functions.
type callSite struct {
	caller *function
	call   ir.Call
}

func (u *unit) callSites() map[*function][]callSite {
	sites := map[*function][]callSite{}
	for _, f := range u.functions {
		for _, inst := range instructions(f.Func) {
			if callee := u.functionOf[directCallee(inst)]; callee != nil {
				call, _ := ir.CallOf(inst)
				sites[callee] = append(sites[callee], callSite{f, call})
			}
		}
	}
	return sites
}

// origins visits the parameters, variables and calls that a value is made from.
func origins(v value.Value, operands func(value.User) []value.Value, visit func(value.Value)) {
	seen := map[value.Value]bool{}
	for work := []value.Value{v}; len(work) > 0; work = work[1:] {
		if v = work[0]; seen[v] || !isVariable(v) {
			continue
		}
		seen[v] = true
		visit(v)
		if inst, ok := v.(value.User); ok {
			work = append(work, operands(inst)...)
		}
	}
}

// inlineForImmediates has constants reach the assembly operands that need them, in both bodies.
func (u *unit) inlineForImmediates() {
	if !u.hasAssembly {
		return
	}
	sites, done := u.callSites(), map[value.Value]bool{}
	var need func(f *function, v value.Value)
	need = func(f *function, v value.Value) {
		f.optimisesFull = f.optimisesFull || isVariable(v)
		origins(v, operandsOf, func(origin value.Value) {
			_, inMemory := origin.(*llir.InstAlloca)
			for i, param := range f.Params {
				if done[param] || !inMemory && origin != value.Value(param) || ir.HasAttr(f.Func, "noinline") {
					continue
				}
				done[param] = true
				u.AddAttrs(f.Func, "alwaysinline")
				for _, site := range sites[f] {
					if args := site.call.Args(); i < len(args) {
						site.caller.awaitsInlining = true
						need(site.caller, args[i])
					}
				}
			}
		})
	}
	for _, f := range u.functions {
		for _, inst := range instructions(f.Func) {
			if assembly := assemblyOf(inst); assembly != nil {
				call, _ := ir.CallOf(inst)
				for _, i := range immediates(assembly) {
					need(f, call.Args()[i])
				}
			}
		}
	}
}

// inlineForObjectSizes lets the checks of _FORTIFY_SOURCE in a full body know the objects that they
// know in the lean one, where small functions pass a pointer on or allocate it.
func (u *unit) inlineForObjectSizes() {
	if !u.hasObjectSizes {
		return
	}
	sites, done := u.callSites(), map[value.Value]bool{}
	inline := func(f *function) bool {
		if f.untraced {
			return false
		}
		isMoved := isLocal(f.Linkage) && !f.entered && len(sites[f]) == 1 && !ir.HasAttr(f.Func, "noinline") && !f.coroutine
		fits := !slices.ContainsFunc(sites[f], func(s callSite) bool { return !slices.Equal(codeAttrs(s.caller.Func), codeAttrs(f.Func)) })
		f.inlinesFull = f.isForcedInline() || fits && !hasComputedGoto(f.Func) && (isMoved || isLikelyInlined(f.Func))
		for _, site := range sites[f] {
			site.caller.awaitsInlining = site.caller.awaitsInlining || f.inlinesFull
		}
		return f.inlinesFull
	}
	var need func(f *function, pointer value.Value)
	need = func(f *function, pointer value.Value) {
		origins(pointer, pointerOperands, func(origin value.Value) {
			if done[origin] {
				return
			}
			done[origin] = true
			if param, ok := origin.(*llir.Param); ok && inline(f) {
				for _, site := range sites[f] {
					if args, i := site.call.Args(), slices.Index(f.Params, param); i < len(args) {
						need(site.caller, args[i])
					}
				}
			} else if callee := u.functionOf[directCallee(origin)]; callee != nil && u.allocates(callee.Func) {
				inline(callee)
			}
		})
	}
	for _, f := range u.functions {
		for _, inst := range instructions(f.Func) {
			if intrinsicName(inst) == "objectsize" {
				call, _ := ir.CallOf(inst)
				need(f, call.Args()[0])
			}
		}
	}
}

// pointerOperands returns the pointers into the same object that inst is made from.
func pointerOperands(inst value.User) []value.Value {
	switch inst.(type) {
	case *llir.InstGetElementPtr, *llir.InstBitCast, *llir.InstPhi, *llir.InstSelect:
		return slices.DeleteFunc(operandsOf(inst), func(v value.Value) bool { return !types.IsPointer(v.Type()) })
	}
	return nil
}

func (u *unit) allocates(f *llir.Func) bool {
	for _, inst := range instructions(f) {
		if callee := directCallee(inst); callee != nil && u.allocationSize(callee) != "" {
			return true
		}
	}
	return false
}
