package pass

import (
	"slices"
	"strings"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/colorgo/colorgo/ir"
)

// A coroutine has two bodies like any function, and each activation keeps the one that it began in.
// In the graph it escapes, and whatever resumes one calls through a pointer. Its full body keeps
// nothing of ours but labels across a suspension: it goes on under other frames, and its own may
// be freed by the awaiter.

func isCoroutine(f *llir.Func) bool {
	return ir.HasAttr(f, "presplitcoroutine") || ir.HasAttr(f, `"coroutine.presplit"`)
}

// runsCoroutine reports whether an intrinsic runs a coroutine or an awaiter.
func runsCoroutine(intrinsic string) bool {
	return intrinsic == "llvm.coro.resume" || intrinsic == "llvm.coro.destroy" || strings.HasPrefix(intrinsic, "llvm.coro.await.suspend.")
}

// suspends reports whether a block ends by choosing between leaving, going on and being destroyed.
func suspends(block *llir.Block) bool {
	term, ok := block.Term.(*llir.TermSwitch)
	return ok && calleeName(term.X) == "llvm.coro.suspend"
}

// followsTransfer returns the blocks between a call that resumes another coroutine and the
// suspension. They must stay empty, or the call is no tail call and a long chain overflows the stack.
func followsTransfer(f *llir.Func) map[*llir.Block]bool {
	found := map[*llir.Block]bool{}
	for _, block := range f.Blocks {
		if name := calleeName(callOf(block)); name == "llvm.coro.resume" || name == "llvm.coro.await.suspend.handle" {
			next := ir.Successors(block)[0]
			found[next] = suspends(next)
		}
	}
	return found
}

func (u *unit) flagCoroutine(f *function) {
	if f.coroutine {
		u.escapes(f.Func)
	}
}

// aimAtAwaiter has a suspension run the full body of the function that clang wraps the awaiter in.
func (t *tracer) aimAtAwaiter(inst value.User) {
	for _, slot := range ir.Operands(inst) {
		if wrapper, ok := (*slot).(*llir.Func); ok && t.functionOf[wrapper] != nil && !t.functionOf[wrapper].untraced {
			*slot = t.functionOf[wrapper].full
		}
	}
}

// moveBody gives f's body to a new function, which it returns, and leaves f to call that.
func (u *unit) moveBody(f *llir.Func, name string) *llir.Func {
	body := u.clone(f, name)
	body.Linkage = enum.LinkageInternal
	f.Blocks, f.Personality = nil, nil
	f.Metadata = slices.DeleteFunc(slices.Clone(f.Metadata), isDebugAttachment)
	entry := f.NewBlock("")
	call := &llir.InstCall{Callee: body, Typ: f.Sig.RetType, ReturnAttrs: f.ReturnAttrs}
	for _, param := range f.Params {
		call.Args = append(call.Args, &llir.Arg{Value: param, Attrs: param.Attrs})
	}
	entry.Insts = append(entry.Insts, call)
	if entry.NewRet(call); types.IsVoid(f.Sig.RetType) {
		entry.NewRet(nil)
	}
	return body
}

func isStore(inst llir.Instruction) bool {
	_, ok := inst.(*llir.InstStore)
	return ok
}

// separateCoroutine leaves at f's symbol a plain function for the dispatch to stand in front of.
// LLVM would copy a coroutine's prologue to the functions that resume and destroy it.
func (u *unit) separateCoroutine(f *function) {
	if !f.coroutine || f.untraced {
		return
	}
	for block, mustBeEmpty := range followsTransfer(f.Func) {
		if mustBeEmpty { // it has no line, so nothing rests on its mark
			block.Insts = block.Insts[1+slices.IndexFunc(block.Insts, isStore):]
		}
	}
	u.moveBody(f.Func, strings.TrimPrefix(f.GlobalName, "\x01")+".lean")
	u.RemoveAttrs(f.Func, "presplitcoroutine", `"coroutine.presplit"`, "coro_only_destroy_when_complete")
}
