package pass

import (
	"slices"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/value"

	"github.com/colorgo/colorgo/ir"
)

// allowFakeStack lets AddressSanitizer see a use of a full body's locals after it has returned.
// For that it moves them to its fake stack, but not in a function that has a call of inline assembly.
// It has nothing against an asm goto, so each hook becomes one that goes nowhere:
//
//	%r = call i32 asm "..."(%x)    =>    %r = callbr i32 asm "..."(%x) to label %rest []
func (u *unit) allowFakeStack(f *function) {
	// A body that must be inlined is optimised, and LLVM 14 crashes in simplifying such jumps.
	if f.untraced || f.isForcedInline() || !ir.HasAttr(f.full, "sanitize_address") || countAllocas(f.Func) == 0 {
		return
	}
	jumps := map[value.Value]value.Value{}
	var blocks []*llir.Block
	for _, first := range f.full.Blocks {
		block := first
		for at := slices.IndexFunc(block.Insts, isHook); at >= 0; at = slices.IndexFunc(block.Insts, isHook) {
			hook, rest := block.Insts[at].(*llir.InstCall), newBlock(f.full, block.Term)
			jump := &llir.TermCallBr{
				Typ: hook.Typ, Callee: hook.Callee, Args: hook.Args, NormalRetTarget: rest, FuncAttrs: hook.FuncAttrs, Metadata: hook.Metadata,
			}
			rest.Insts, block.Insts, block.Term = block.Insts[at+1:], slices.Clip(block.Insts[:at]), jump
			jumps[hook], blocks, block = jump, append(blocks, block), rest
		}
		if blocks = append(blocks, block); block != first {
			renamePredecessor(block, first)
		}
	}
	f.full.Blocks = blocks
	replace := func(user value.User) {
		for _, operand := range ir.Operands(user) {
			if jump := jumps[*operand]; jump != nil {
				*operand = jump
			}
		}
	}
	for _, block := range blocks {
		for _, inst := range block.Insts {
			replace(inst)
		}
		replace(block.Term)
	}
}

func isHook(inst llir.Instruction) bool {
	call, ok := inst.(*llir.InstCall)
	if !ok {
		return false
	}
	_, isAssembly := call.Callee.(*llir.InlineAsm)
	_, isOurs := ir.Attachment(call, "nosanitize")
	return isAssembly && isOurs
}
