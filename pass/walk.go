package pass

import (
	"iter"
	"slices"
	"strings"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/value"

	"github.com/colorgo/colorgo/ir"
)

// instructions yields every instruction and terminator of f, with its block.
func instructions(f *llir.Func) iter.Seq2[*llir.Block, value.User] {
	return func(yield func(*llir.Block, value.User) bool) {
		for _, block := range f.Blocks {
			for _, inst := range block.Insts {
				if !yield(block, inst) {
					return
				}
			}
			if !yield(block, block.Term) {
				return
			}
		}
	}
}

func operandsOf(inst value.User) []value.Value {
	slots := ir.Operands(inst)
	operands := make([]value.Value, len(slots))
	for i, slot := range slots {
		operands[i] = *slot
	}
	return operands
}

func phisOf(block *llir.Block) []*llir.InstPhi {
	var phis []*llir.InstPhi
	for _, inst := range block.Insts {
		phi, ok := inst.(*llir.InstPhi)
		if !ok {
			break
		}
		phis = append(phis, phi)
	}
	return phis
}

// headLength counts the instructions that must stay first in a block.
func headLength(block *llir.Block) int {
	for i, inst := range block.Insts {
		switch inst.(type) {
		case *llir.InstPhi, *llir.InstLandingPad:
		default:
			// What comes before the end of a coroutine runs at each suspension too.
			if calleeName(inst) == "llvm.coro.end" {
				return i + 1
			}
			return i
		}
	}
	return len(block.Insts)
}

// directCallee returns the function that inst calls by name, or nil.
func directCallee(inst any) *llir.Func {
	call, ok := ir.CallOf(inst)
	if !ok {
		return nil
	}
	f, _ := call.Callee().(*llir.Func)
	return f
}

func calleeName(inst any) string {
	if f := directCallee(inst); f != nil {
		return f.GlobalName
	}
	return ""
}

func isIntrinsic(inst any) bool { return strings.HasPrefix(calleeName(inst), "llvm.") }

func isLifetimeMarker(inst any) bool { return strings.HasPrefix(calleeName(inst), "llvm.lifetime.") }

// isCall reports whether inst is a call in the graph's sense: not of assembly, nor of an
// intrinsic that runs no other code.
func isCall(inst any) bool {
	call, ok := ir.CallOf(inst)
	return ok && endsBlock(call)
}

func endsBlock(call ir.Call) bool {
	switch callee := call.Callee().(type) {
	case *llir.InlineAsm:
		return false
	case *llir.Func:
		return !strings.HasPrefix(callee.GlobalName, "llvm.") || runsCoroutine(callee.GlobalName) || libraryName(call) != ""
	}
	return true
}

// callOf returns the call or invoke that ends a shaped block, or nil.
func callOf(block *llir.Block) value.User {
	if isCall(block.Term) {
		return block.Term
	}
	if n := len(block.Insts); n > 0 && isCall(block.Insts[n-1]) {
		return block.Insts[n-1]
	}
	return nil
}

func isMustTail(inst any) bool {
	call, ok := inst.(*llir.InstCall)
	return ok && call.Tail == enum.TailMustTail
}

// redirect aims a call at another function, and keeps the call's own type.
func (u *unit) redirect(inst value.User, callee *llir.Func) {
	call, _ := ir.CallOf(inst)
	setCallee(inst, u.Declare(callee.GlobalName, call.Sig()))
}

func setCallee(inst value.User, target value.Value) {
	switch inst := inst.(type) {
	case *llir.InstCall:
		inst.Callee = target
	case *llir.TermInvoke:
		inst.Invokee = target
	}
}

// reversePostorder lists blocks so that each comes after those that dominate it.
func reversePostorder(f *llir.Func) []*llir.Block {
	var order []*llir.Block
	seen := map[*llir.Block]bool{}
	var visit func(*llir.Block)
	visit = func(block *llir.Block) {
		if seen[block] {
			return
		}
		seen[block] = true
		for _, next := range ir.Successors(block) {
			visit(next)
		}
		order = append(order, block)
	}
	// Only a block whose address is taken can have outlived the last edge to it.
	var all []*llir.Block
	for _, root := range f.Blocks {
		order = nil
		visit(root)
		slices.Reverse(order)
		all = append(all, order...)
	}
	return all
}

func isLocal(linkage enum.Linkage) bool {
	return linkage == enum.LinkageInternal || linkage == enum.LinkagePrivate
}

// isDefinedElsewhere reports whether f's body is there only to be inlined.
func isDefinedElsewhere(f *llir.Func) bool { return f.Linkage == enum.LinkageAvailableExternally }

func isDebugAttachment(attachment *metadata.Attachment) bool { return attachment.Name == "dbg" }
