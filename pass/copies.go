package pass

import (
	"fmt"
	"slices"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/value"

	"github.com/colorgo/colorgo/ir"
)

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

// clone copies a function for calls by name, and has each asm goto of the copy jump within it.
func (u *unit) clone(f *llir.Func, name string) *llir.Func {
	copied, _ := u.Clone(f, name)
	copied.Prefix, copied.Prologue = nil, nil // clang 14's -fsanitize=function describes the original there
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
