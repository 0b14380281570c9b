package pass

import (
	"slices"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/ir"
)

// moduleMarksField is the position of marks in struct cg_module.
const moduleMarksField = 10

// markBlocks makes a lean body show which blocks it runs, so that a verdict can rest on the optimised code.
// Counters would not do: they wrap, and are lost when a process forks, execs or is killed.
func (u *unit) markBlocks(f *function) {
	t := &u.tables
	if t.markTag == 0 {
		t.markTag, t.pointerTag = u.newTypeTag("colorgo mark"), u.newTypeTag("colorgo pointer")
	}
	marks := graph.NewMarks(&u.graph.Code, u.certainCallees)
	for i, block := range f.Blocks {
		if !f.untraced && !neverRuns(block) && marks.Needs(f.blockIDs[block], f.counted[i]) {
			block.Insts = slices.Insert(block.Insts, headLength(block), u.setMark(f, block)...)
		}
	}
}

// certainCallees returns the function that a symbol stands for, unless the linker may choose one with other code.
func (u *unit) certainCallees(symbol int32) []int32 {
	id := u.graph.Symbols[symbol].Func
	if id == graph.None || !isLocal(u.functions[id].Linkage) && u.functions[id].Linkage != enum.LinkageLinkOnceODR {
		return nil
	}
	return []int32{id}
}

func (u *unit) setMark(f *function, block *llir.Block) []llir.Instruction {
	t := &u.tables
	table := llir.NewLoad(types.I8Ptr, constant.NewGetElementPtr(t.descriptor.ContentType, t.descriptor, i64(0), i32(moduleMarksField)))
	mark := llir.NewGetElementPtr(types.I8, table, i64(int64(f.blockIDs[block])))
	mark.InBounds = true
	store := llir.NewStore(constant.NewInt(types.I8, 1), mark)
	store.Volatile = len(f.Blocks) > maxBlocksToTag
	ir.Attach(table, "nosanitize", t.noSanitize)
	ir.Attach(table, "tbaa", t.pointerTag)
	ir.Attach(store, "nosanitize", t.noSanitize)
	ir.Attach(store, "tbaa", t.markTag)
	return []llir.Instruction{table, mark, store}
}
