package pass

import (
	"slices"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/value"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/ir"
)

// shapeBlocks makes f's blocks those of the graph: as few as can be, given that a call ends its
// block and that each side of a branch or switch has a block of its own.
func (u *unit) shapeBlocks(f *function) {
	if !u.HasAddressedBlocks(f.Func) && !hasAsmGoto(f.Func) {
		foldConstantBranches(f.Func)
		bypassEmptyBlocks(f.Func)
		u.RemoveUnreachable(f.Func)
		joinChains(f.Func)
	}
	splitEdges(f.Func)
	splitAtCalls(f.Func)
	for _, block := range f.Blocks {
		u.dropRepeatedMarkers(block)
	}
}

func hasAsmGoto(f *llir.Func) bool {
	return slices.ContainsFunc(f.Blocks, func(block *llir.Block) bool {
		_, jumps := block.Term.(*llir.TermCallBr)
		return jumps
	})
}

// predecessors counts the blocks that lead to each block.
func predecessors(f *llir.Func) map[*llir.Block]int {
	count := make(map[*llir.Block]int, len(f.Blocks))
	last := make(map[*llir.Block]*llir.Block, len(f.Blocks))
	for _, block := range f.Blocks {
		for _, next := range ir.Successors(block) {
			if last[next] != block {
				count[next]++
				last[next] = block
			}
		}
	}
	return count
}

// plainJump returns where a block jumps to, unless the jump carries a loop's hints or feeds phis.
func plainJump(block *llir.Block) *llir.Block {
	jump, ok := block.Term.(*llir.TermBr)
	if !ok {
		return nil
	}
	target := jump.Target.(*llir.Block)
	if _, closesLoop := ir.Attachment(jump, "llvm.loop"); closesLoop || target == block || len(phisOf(target)) > 0 {
		return nil
	}
	return target
}

// foldConstantBranches drops the edges that `if (x ? 1 : 0)` leaves, which a search would try to take.
// It keeps the last edge into a block, so that every line keeps its code.
func foldConstantBranches(f *llir.Func) {
	var count map[*llir.Block]int
	for _, block := range f.Blocks {
		branch, ok := block.Term.(*llir.TermCondBr)
		if !ok || branch.TargetTrue == branch.TargetFalse {
			continue
		}
		holds, ok := branch.Cond.(*constant.Int)
		if _, closesLoop := ir.Attachment(branch, "llvm.loop"); !ok || closesLoop {
			continue
		} else if count == nil {
			count = predecessors(f)
		}
		taken, dropped := branch.TargetTrue.(*llir.Block), branch.TargetFalse.(*llir.Block)
		if holds.X.Sign() == 0 {
			taken, dropped = dropped, taken
		}
		if count[dropped] > 1 {
			count[dropped]--
			block.Term = llir.NewBr(taken)
			ir.CopyLocation(block.Term, branch)
			for _, phi := range phisOf(dropped) {
				phi.Incs = slices.DeleteFunc(phi.Incs, func(in *llir.Incoming) bool { return in.Pred == value.Value(block) })
			}
		}
	}
}

func bypassEmptyBlocks(f *llir.Func) {
	const longestChain = 16 // an empty endless loop is a chain without an end
	for _, block := range f.Blocks {
		for _, slot := range block.Term.Operands() {
			target, _ := (*slot).(*llir.Block)
			for i := 0; i < longestChain && target != nil && len(target.Insts) == 0; i++ {
				if target = plainJump(target); target != nil {
					*slot = target
				}
			}
		}
	}
}

func joinChains(f *llir.Func) {
	count := predecessors(f)
	joined := map[*llir.Block]bool{}
	for _, block := range f.Blocks {
		for next := plainJump(block); !joined[block] && next != nil && count[next] == 1; next = plainJump(block) {
			block.Insts, block.Term = append(block.Insts, next.Insts...), next.Term
			joined[next] = true
			renamePredecessor(block, next)
		}
	}
	f.Blocks = slices.DeleteFunc(f.Blocks, func(block *llir.Block) bool { return joined[block] })
}

// renamePredecessor tells the phis after block that it has taken over the edges of old.
func renamePredecessor(block, old *llir.Block) {
	for _, next := range ir.Successors(block) {
		for _, phi := range phisOf(next) {
			for _, in := range phi.Incs {
				if in.Pred == value.Value(old) {
					in.Pred = block
				}
			}
		}
	}
}

func newBlock(f *llir.Func, term llir.Terminator) *llir.Block {
	return &llir.Block{Parent: f, Term: term}
}

func splitEdges(f *llir.Func) {
	count := predecessors(f)
	var blocks []*llir.Block
	for _, block := range f.Blocks {
		blocks = append(blocks, block)
		split := func(slot *value.Value, always bool) {
			if target := (*slot).(*llir.Block); always || count[target] > 1 {
				blocks = append(blocks, newBlock(f, llir.NewBr(target)))
				ir.CopyLocation(blocks[len(blocks)-1].Term, block.Term)
				*slot = blocks[len(blocks)-1]
			}
		}
		first := len(blocks)
		switch term := block.Term.(type) {
		case *llir.TermCondBr:
			same := term.TargetTrue == term.TargetFalse
			split(&term.TargetTrue, same)
			split(&term.TargetFalse, same)
		case *llir.TermInvoke:
			// The result's label is fetched after the edge, too late for a phi.
			split(&term.NormalRetTarget, len(phisOf(term.NormalRetTarget.(*llir.Block))) > 0)
		case *llir.TermSwitch:
			if !suspends(block) { // see followsTransfer
				splitArms(term, split)
			}
		}
		movePhiEdges(block, blocks[first:])
	}
	f.Blocks = blocks
}

// splitArms gives the cases that share an arm one block between them.
func splitArms(term *llir.TermSwitch, split func(slot *value.Value, always bool)) {
	arms := map[value.Value]value.Value{}
	for _, slot := range term.Operands() {
		if target, ok := (*slot).(*llir.Block); ok {
			if arms[target] == nil {
				split(slot, false)
				arms[target] = *slot
			}
			*slot = arms[target]
		}
	}
}

// movePhiEdges makes the phis that had entries for from have one for each new block instead.
func movePhiEdges(from *llir.Block, added []*llir.Block) {
	fromThere := func(in *llir.Incoming) bool { return in.Pred == value.Value(from) }
	for _, block := range added {
		for _, phi := range phisOf(ir.Successors(block)[0]) {
			incoming := phi.Incs[slices.IndexFunc(phi.Incs, fromThere)].X
			phi.Incs = append(phi.Incs, llir.NewIncoming(incoming, block))
		}
	}
	for _, block := range added {
		for _, phi := range phisOf(ir.Successors(block)[0]) {
			phi.Incs = slices.DeleteFunc(phi.Incs, fromThere)
		}
	}
}

func splitAtCalls(f *llir.Func) {
	var blocks []*llir.Block
	for _, first := range f.Blocks {
		block := first
		blocks = append(blocks, block)
		for i := 0; i < len(block.Insts); i++ {
			if isCall(block.Insts[i]) {
				rest := newBlock(f, block.Term)
				rest.Insts = block.Insts[i+1:]
				block.Insts, block.Term = slices.Clip(block.Insts[:i+1]), llir.NewBr(rest)
				ir.CopyLocation(block.Term, block.Insts[i])
				blocks, block, i = append(blocks, rest), rest, -1
			}
		}
		if block != first {
			renamePredecessor(block, first)
		}
	}
	f.Blocks = blocks
}

// rejoinTailCalls undoes the split after each musttail call, which must stand next to its return.
func rejoinTailCalls(f *llir.Func) {
	joined := map[*llir.Block]bool{}
	for _, block := range f.Blocks {
		if isMustTail(callOf(block)) {
			rest := ir.Successors(block)[0]
			block.Insts, block.Term = append(block.Insts, rest.Insts...), rest.Term
			joined[rest] = true
		}
	}
	f.Blocks = slices.DeleteFunc(f.Blocks, func(block *llir.Block) bool { return joined[block] })
}

func (u *unit) dropRepeatedMarkers(block *llir.Block) {
	var current graph.Line
	block.Insts = slices.DeleteFunc(block.Insts, func(inst llir.Instruction) bool {
		line, ok := u.markerLine(inst)
		if !ok {
			return false
		}
		repeated := line == current
		current = line
		return repeated
	})
}
