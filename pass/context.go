package pass

import (
	"fmt"
	"slices"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/colorgo/colorgo/ir"
)

// Some code means what it does only once clang has inlined it: an "i" operand that is a parameter,
// the size of the object behind a parameter, assembly that adds an entry for each copy of itself.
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

// copyForEachCall gives each call its own copy of a function whose assembly adds to a section,
// if clang would inline it. The section then has as many entries as in a plain build.
func (u *unit) copyForEachCall() {
	if !u.hasAssembly {
		return
	}
	copied := u.addingToSections()
	if len(copied) == 0 {
		return
	}
	// Originals are left for last, so that no copy starts with calls of other copies.
	originals := slices.DeleteFunc(slices.Clone(u.LLIR.Funcs), func(f *llir.Func) bool { return !copied[f] })
	templates := map[*llir.Func]*llir.Func{}
	for _, f := range originals {
		templates[f] = u.template(f)
	}
	var expand func(f *llir.Func, stack []*llir.Func)
	expand = func(f *llir.Func, stack []*llir.Func) {
		for _, inst := range instructions(f) {
			if callee := directCallee(inst); copied[callee] && !slices.Contains(stack, callee) {
				own := u.clone(templates[callee], fmt.Sprintf("%s.%d%s", callee.GlobalName, len(u.LLIR.Funcs), borrowedSuffix))
				u.borrowed[own], u.calledOnce[own] = u.linkerName(callee), inst
				u.keepNameInLineTables(own)
				u.redirect(inst, own)
				expand(own, append(stack, callee))
			}
		}
	}
	for _, f := range slices.Clone(u.LLIR.Funcs) {
		expand(f, []*llir.Func{f})
	}
	isSpare := func(f *llir.Func) bool { return u.calledOnce[f] != nil || copied[f] && isDiscardable(f) }
	used := u.mentionedFrom(func(f *llir.Func) bool { return !isSpare(f) })
	u.LLIR.Funcs = slices.DeleteFunc(u.LLIR.Funcs, func(f *llir.Func) bool { return !used[f] })
}

// addingToSections returns the functions to copy: those with such assembly, and their callers in turn.
func (u *unit) addingToSections() map[*llir.Func]bool {
	found := map[*llir.Func]bool{}
	for changed := true; changed; {
		changed = false
		for _, f := range u.LLIR.Funcs {
			adds, defines := false, false
			for _, inst := range instructions(f) {
				assembly := assemblyOf(inst)
				adds = adds || found[directCallee(inst)] || isAssembledOnce(assembly)
				defines = defines || assembly != nil && len(namedLabels(assembly)) > 0
			}
			if adds && !defines && !found[f] && isLikelyInlined(f) && !hasComputedGoto(f) && u.Verbatim(f) == "" {
				found[f], changed = true, true
			}
		}
	}
	return found
}

func hasComputedGoto(f *llir.Func) bool {
	return slices.ContainsFunc(f.Blocks, func(block *llir.Block) bool {
		_, computed := block.Term.(*llir.TermIndirectBr)
		return computed
	})
}

// template returns a copy of f that is not part of the module.
func (u *unit) template(f *llir.Func) *llir.Func {
	copied := u.clone(f, "colorgo.template")
	u.LLIR.Funcs = u.LLIR.Funcs[:len(u.LLIR.Funcs)-1]
	return copied
}

// clone copies a function, and has each asm goto of the copy jump within it.
func (u *unit) clone(f *llir.Func, name string) *llir.Func {
	copied, _ := u.Clone(f, name)
	for _, block := range copied.Blocks {
		if jump, ok := block.Term.(*llir.TermCallBr); ok {
			relabel(jump, copied)
		}
	}
	return copied
}

// bindArguments puts the constants that a copy is called with in place of its parameters.
// Copies are listed after their callers.
func (u *unit) bindArguments(f *function) {
	call, ok := ir.CallOf(u.calledOnce[f.Func])
	if !ok || !call.Sig().Equal(f.Sig) {
		return
	}
	var insts []llir.Instruction
	known := map[value.Value]value.Value{}
	for i, arg := range call.Args() {
		if isFoldable(arg) && ir.FindAttr(f.Params[i].Attrs, "byval") == nil {
			known[f.Params[i]] = u.recompute(arg, &insts)
		}
	}
	substituteIn(f.Func, known)
	f.Blocks[0].Insts = append(insts, f.Blocks[0].Insts...)
}

// isFoldable reports whether v is a constant, or arithmetic on constants.
func isFoldable(v value.Value) bool {
	const deepest = 8
	var within func(v value.Value, depth int) bool
	within = func(v value.Value, depth int) bool {
		switch inst := v.(type) {
		case constant.Constant:
			return true
		case *llir.InstUDiv, *llir.InstSDiv, *llir.InstURem, *llir.InstSRem: // may trap
			return false
		case *llir.InstGetElementPtr, *llir.InstBitCast, *llir.InstTrunc, *llir.InstZExt, *llir.InstPtrToInt, *llir.InstIntToPtr, *llir.InstICmp, *llir.InstSelect:
		case llir.Instruction:
			if integerOp(inst) == 0 {
				return false
			}
		default:
			return false
		}
		return depth < deepest && !slices.ContainsFunc(operandsOf(v.(value.User)), func(x value.Value) bool { return !within(x, depth+1) })
	}
	return within(v, 0)
}

// recompute appends the instructions that make a foldable value again.
func (u *unit) recompute(v value.Value, insts *[]llir.Instruction) value.Value {
	if !isVariable(v) {
		return v
	}
	copied := u.CopyInstruction(v.(value.User))
	for _, slot := range ir.Operands(copied) {
		*slot = u.recompute(*slot, insts)
	}
	*insts = append(*insts, copied.(llir.Instruction))
	return copied.(value.Value)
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

// propagateConstants gives a lean body the numbers that all its callers pass. The optimiser would
// do so, and remove what they rule out, but the dispatch hides from it that it knows all the callers.
func (u *unit) propagateConstants() {
	sites := u.callSites()
	for _, f := range u.functions {
		if f.dispatchesAtSymbol() || len(sites[f]) == 0 || ir.HasAttr(f.Func, "optnone") ||
			slices.ContainsFunc(sites[f], func(s callSite) bool { return !s.call.Sig().Equal(f.Sig) }) {
			continue
		}
		known := map[value.Value]value.Value{}
		for i, arg := range sites[f][0].call.Args()[:len(f.Params)] {
			n, ok := arg.(*constant.Int)
			if ok && !slices.ContainsFunc(sites[f], func(s callSite) bool {
				other, ok := s.call.Args()[i].(*constant.Int)
				return !ok || other.X.Cmp(n.X) != 0
			}) {
				known[f.Params[i]] = n
			}
		}
		substituteIn(f.Func, known)
	}
}

// findConstants finds the module's own variables that are only ever read. Their addresses must not
// go to hooks, or the optimiser would not know their values in lean bodies either.
func (u *unit) findConstants() {
	if u.hasAssembly {
		return
	}
	mayChange := map[value.Value]bool{}
	for _, symbol := range u.Symbols {
		for _, ref := range symbol.Refs {
			mayChange[ref.Target] = true
		}
	}
	note := func(symbol value.Value) { mayChange[symbol] = true }
	for _, f := range u.LLIR.Funcs {
		for _, inst := range instructions(f) {
			if load, ok := inst.(*llir.InstLoad); !ok || load.Volatile {
				for _, slot := range ir.Operands(inst) {
					eachSymbol(*slot, note)
				}
			}
		}
	}
	for _, symbol := range u.Symbols {
		if isPlainVariable(symbol) && isLocal(symbol.Linkage) && symbol.Section == "" && !mayChange[symbol.Global] {
			symbol.Immutable = true // in the stub alone
		}
	}
}
