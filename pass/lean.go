package pass

import (
	"fmt"
	"slices"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/colorgo/colorgo/ir"
)

// maxBlocksToTag bounds the functions whose counters the optimiser may keep in registers. In a
// larger one it would try that with hundreds, which is slow to compile and to run.
const maxBlocksToTag = 40

// instrumentLean leaves f with counters, marks and nothing else.
func (u *unit) instrumentLean(f *function) {
	for i, block := range f.Blocks {
		block.Insts = slices.DeleteFunc(block.Insts, u.isMarker)
		if f.untraced {
			u.keepDispatch(callOf(block))
		} else if f.counted[i] {
			increment := u.addToCounter(f, block, constant.NewInt(types.I8, 1))
			block.Insts = slices.Insert(block.Insts, headLength(block), increment...)
		}
	}
	u.markBlocks(f)
	rejoinTailCalls(f.Func)
}

// keepDispatch stops a call from being inlined, which would skip the test of the callee's mode.
func (u *unit) keepDispatch(inst value.User) {
	call, ok := ir.CallOf(inst)
	if !ok {
		return
	}
	if callee := u.definitionOf(call.Callee()); callee == nil || !callee.isForcedInline() {
		u.RemoveAttrs(inst, "alwaysinline")
		u.AddAttrs(inst, "noinline")
	}
}

func (u *unit) addToCounter(f *function, block *llir.Block, amount value.Value) []llir.Instruction {
	t := &u.tables
	counter := constant.NewGetElementPtr(t.counters.ContentType, t.counters, i64(0), i64(int64(f.blockIDs[block])))
	counter.InBounds = true
	load := llir.NewLoad(types.I8, counter)
	sum := llir.NewAdd(load, amount)
	store := llir.NewStore(sum, counter)
	for _, access := range []llir.Instruction{load, store} {
		ir.Attach(access, "nosanitize", t.noSanitize)
		if len(f.Blocks) <= maxBlocksToTag {
			ir.Attach(access, "tbaa", t.counterTag)
		}
	}
	return []llir.Instruction{load, sum, store}
}

func (u *unit) newCounterTag() ir.Node { return u.newTypeTag("colorgo counter") }

// newTypeTag gives a table a type of its own beside char, so that the optimiser knows that
// it aliases nothing of the program's, and may keep it in registers through a loop.
func (u *unit) newTypeTag(name string) ir.Node {
	root := "Simple C/C++ TBAA"
	if u.isCPlusPlus {
		root = "Simple C++ TBAA"
	}
	kind := u.NewNode(fmt.Sprintf(`!{!%q, %s, i64 0}`, name, u.NewNode(fmt.Sprintf("!{!%q}", root))))
	return u.NewNode(fmt.Sprintf("!{%s, %[1]s, i64 0}", kind))
}
