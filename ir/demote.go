package ir

import (
	"slices"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"
)

// A farUse is an operand whose value comes from another block.
type farUse struct {
	slot   *value.Value
	block  *llir.Block      // where the value is needed: for a phi, the predecessor
	before llir.Instruction // nil for the end of the block
}

// demote passes through memory each value of the region that is used outside its
// own block, so that the region's blocks can be copied singly. promote undoes it.
// It reports false, having changed nothing, if some such value is an invoke's.
func demote(f *llir.Func, region map[*llir.Block]bool) bool {
	home := map[value.Value]*llir.Block{}
	for block := range region {
		eachUser(block, func(inst value.User) {
			if v, ok := inst.(value.Value); ok {
				home[v] = block
			}
		})
	}
	uses := farUses(f, home)
	for _, use := range uses {
		if _, ok := (*use.slot).(llir.Instruction); !ok {
			return false
		}
	}
	cells := map[value.Value]*llir.InstAlloca{}
	for _, use := range uses {
		v := *use.slot
		if cells[v] == nil {
			cells[v] = spill(f, home[v], v)
		}
		load := llir.NewLoad(v.Type(), cells[v])
		at := len(use.block.Insts)
		if use.before != nil {
			at = slices.Index(use.block.Insts, use.before)
		}
		use.block.Insts = slices.Insert(use.block.Insts, at, llir.Instruction(load))
		*use.slot = load
	}
	return true
}

func farUses(f *llir.Func, home map[value.Value]*llir.Block) []farUse {
	var uses []farUse
	note := func(use farUse) {
		if from := home[*use.slot]; from != nil && from != use.block {
			uses = append(uses, use)
		}
	}
	for _, block := range f.Blocks {
		eachUser(block, func(inst value.User) {
			if phi, ok := inst.(*llir.InstPhi); ok {
				for _, in := range phi.Incs {
					note(farUse{slot: &in.X, block: in.Pred.(*llir.Block)})
				}
				return
			}
			before, _ := inst.(llir.Instruction)
			for _, slot := range Operands(inst) {
				note(farUse{slot: slot, block: block, before: before})
			}
		})
	}
	return uses
}

// spill stores v in a new local variable, at the end of the block that defines it.
func spill(f *llir.Func, home *llir.Block, v value.Value) *llir.InstAlloca {
	cell := &llir.InstAlloca{ElemType: v.Type(), Typ: types.NewPointer(v.Type())}
	f.Blocks[0].Insts = slices.Insert(f.Blocks[0].Insts, 0, llir.Instruction(cell))
	home.NewStore(v, cell)
	return cell
}
