package pass

import (
	"slices"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/value"

	"github.com/colorgo/colorgo/ir"
	"github.com/colorgo/colorgo/rt"
)

// inlineWrappers inlines the straight-line functions without debug information in which clang's
// headers wrap its builtins, such as _mm_add_epi16. They have no lines to lose, and as calls they
// would cost far more than the one instruction that they stand for.
func (u *unit) inlineWrappers() {
	wrappers := map[*llir.Func]bool{}
	for _, f := range u.LLIR.Funcs {
		if _, hasLines := ir.Attachment(f, "dbg"); !hasLines && isLocal(f.Linkage) && ir.HasAttr(f, "alwaysinline") {
			u.Simplify(f)
			wrappers[f] = isStraightLine(f)
		}
	}
	if len(wrappers) == 0 {
		return
	}
	const maxNesting = 4
	for _, f := range u.LLIR.Funcs {
		for nesting := 0; nesting < maxNesting && !wrappers[f] && u.inlineInto(f, wrappers); nesting++ {
		}
	}
	used := u.mentionedFrom(func(f *llir.Func) bool { return !wrappers[f] })
	u.LLIR.Funcs = slices.DeleteFunc(u.LLIR.Funcs, func(f *llir.Func) bool { return wrappers[f] && !used[f] })
}

func isStraightLine(f *llir.Func) bool {
	if len(f.Blocks) != 1 || f.Sig.Variadic {
		return false
	}
	_, returns := f.Blocks[0].Term.(*llir.TermRet)
	copiesArgument := slices.ContainsFunc(f.Params, func(p *llir.Param) bool { return ir.FindAttr(p.Attrs, "byval") != nil })
	needsFrame := slices.ContainsFunc(f.Blocks[0].Insts, func(inst llir.Instruction) bool {
		_, isAlloca := inst.(*llir.InstAlloca)
		return isAlloca || isMustTail(inst)
	})
	return returns && !copiesArgument && !needsFrame
}

// inlineInto reports whether f called any wrapper.
func (u *unit) inlineInto(f *llir.Func, wrappers map[*llir.Func]bool) bool {
	results := map[value.Value]value.Value{}
	for _, block := range f.Blocks {
		var insts []llir.Instruction
		for _, inst := range block.Insts {
			call, _ := ir.CallOf(inst)
			if callee := directCallee(inst); wrappers[callee] && call.Sig().Equal(callee.Sig) && !isMustTail(inst) {
				body, result := u.expand(callee, inst, call.Args())
				insts, results[inst.(value.Value)] = append(insts, body...), result
			} else {
				insts = append(insts, inst)
			}
		}
		block.Insts = insts
	}
	substituteIn(f, results)
	return len(results) > 0
}

// expand returns a wrapper's instructions, and its result, for one call.
func (u *unit) expand(wrapper *llir.Func, call llir.Instruction, args []value.Value) ([]llir.Instruction, value.Value) {
	clone, _ := u.Clone(wrapper, "colorgo.expansion")
	u.LLIR.Funcs = u.LLIR.Funcs[:len(u.LLIR.Funcs)-1]
	arguments := map[value.Value]value.Value{}
	for i, param := range clone.Params {
		arguments[param] = args[i]
	}
	for _, inst := range instructions(clone) {
		substitute(inst, arguments)
		ir.CopyLocation(inst, call)
		if named, ok := inst.(value.Named); ok {
			named.SetName("")
		}
	}
	return clone.Blocks[0].Insts, clone.Blocks[0].Term.(*llir.TermRet).X
}

func substituteIn(f *llir.Func, with map[value.Value]value.Value) {
	if len(with) > 0 {
		for _, inst := range instructions(f) {
			substitute(inst, with)
		}
	}
}

func substitute(inst value.User, with map[value.Value]value.Value) {
	for _, slot := range ir.Operands(inst) {
		for with[*slot] != nil {
			*slot = with[*slot]
		}
	}
}

// mentionedFrom returns the functions that initialisers or the chosen functions lead to.
func (u *unit) mentionedFrom(isRoot func(*llir.Func) bool) map[*llir.Func]bool {
	found := map[*llir.Func]bool{}
	var visit func(value.Value)
	visit = func(symbol value.Value) {
		f, ok := symbol.(*llir.Func)
		if !ok || found[f] {
			return
		}
		found[f] = true
		for _, inst := range instructions(f) {
			for _, slot := range ir.Operands(inst) {
				eachSymbol(*slot, visit)
			}
		}
	}
	for _, f := range u.LLIR.Funcs {
		if isRoot(f) {
			visit(f)
		}
	}
	for _, symbol := range u.Symbols {
		for _, ref := range symbol.Refs {
			visit(ref.Target)
		}
	}
	return found
}

// borrowInlineDefinitions makes calls of an available_externally function go to a private copy.
// Otherwise it would be the optimiser's choice whether this module's counters and probes run.
func (u *unit) borrowInlineDefinitions() {
	copies := map[*llir.Func]*llir.Func{}
	for _, f := range u.LLIR.Funcs {
		_, isModelled := rt.Model(f.GlobalName)
		// A forced wrapper, such as _FORTIFY_SOURCE's, has checks to make before the modelled call.
		if isDefinedElsewhere(f) && !u.HasAddressedBlocks(f) && u.Verbatim(f) == "" && (!isModelled || ir.HasAttr(f, "alwaysinline")) {
			copies[f] = u.clone(f, f.GlobalName+borrowedSuffix)
			u.keepNameInLineTables(copies[f])
			u.borrowed[copies[f]] = f.GlobalName
			f.Blocks, f.Linkage, f.Personality, f.Prologue, f.Metadata = nil, enum.LinkageNone, nil, nil, nil
		}
	}
	if len(copies) == 0 {
		return
	}
	for _, f := range u.LLIR.Funcs {
		for _, inst := range instructions(f) {
			// A wrapper that calls its own name means the real function.
			if borrowed := copies[directCallee(inst)]; borrowed != nil && borrowed != f {
				u.redirect(inst, borrowed)
			}
		}
	}
}
