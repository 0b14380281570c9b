package ir

import (
	"slices"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/value"
)

// Simplify brings a function as clang emits it into the form that a pass wants:
// no dead blocks, cleanups threaded, and locals in registers.
func (m *Module) Simplify(f *llir.Func) {
	m.threadCleanups(f)
	m.promote(f)
}

// Successors returns the targets of a block's edges, one for each edge. Unlike
// llir's Succs, it keeps no cache that an edit could make stale.
func Successors(block *llir.Block) []*llir.Block {
	var successors []*llir.Block
	for _, slot := range block.Term.Operands() {
		if target, ok := (*slot).(*llir.Block); ok {
			successors = append(successors, target)
		}
	}
	return successors
}

func forgetSuccessors(term llir.Terminator) {
	switch term := term.(type) {
	case *llir.TermBr:
		term.Successors = nil
	case *llir.TermCondBr:
		term.Successors = nil
	case *llir.TermSwitch:
		term.Successors = nil
	case *llir.TermIndirectBr:
		term.Successors = nil
	case *llir.TermInvoke:
		term.Successors = nil
	case *llir.TermCallBr:
		term.Successors = nil
	}
}

// phis returns the phi instructions that open a block.
func phis(block *llir.Block) []*llir.InstPhi {
	var list []*llir.InstPhi
	for _, inst := range block.Insts {
		phi, ok := inst.(*llir.InstPhi)
		if !ok {
			break
		}
		list = append(list, phi)
	}
	return list
}

// RemoveUnreachable deletes the blocks that no path from the entry leads to.
func (m *Module) RemoveUnreachable(f *llir.Func) {
	if len(f.Blocks) == 0 {
		return
	}
	live := map[value.Value]bool{}
	for _, block := range postorder(f) {
		live[block] = true
	}
	if len(live) == len(f.Blocks) {
		return
	}
	f.Blocks = slices.DeleteFunc(f.Blocks, func(block *llir.Block) bool {
		if live[block] {
			return false
		}
		if m.addressed[f] && !block.IsUnnamed() { // a blockaddress may mention it
			block.Insts, block.Term = nil, llir.NewUnreachable()
			return false
		}
		return true
	})
	for _, block := range f.Blocks {
		for _, phi := range phis(block) {
			phi.Incs = slices.DeleteFunc(phi.Incs, func(in *llir.Incoming) bool { return !live[in.Pred] })
		}
	}
}

// postorder lists the reachable blocks, each after those it leads to, loops aside.
func postorder(f *llir.Func) []*llir.Block {
	order := make([]*llir.Block, 0, len(f.Blocks))
	seen := make(map[*llir.Block]bool, len(f.Blocks))
	var visit func(*llir.Block)
	visit = func(block *llir.Block) {
		seen[block] = true
		for _, next := range Successors(block) {
			if !seen[next] {
				visit(next)
			}
		}
		order = append(order, block)
	}
	visit(f.Blocks[0])
	return order
}

// A flowGraph numbers a function's reachable blocks in reverse postorder, so
// the entry is 0 and a block's dominators come before it.
type flowGraph struct {
	blocks       []*llir.Block
	index        map[*llir.Block]int
	succs, preds [][]int // one entry for each edge
}

func newFlowGraph(f *llir.Func) *flowGraph {
	blocks := postorder(f)
	slices.Reverse(blocks)
	g := &flowGraph{
		blocks: blocks,
		index:  make(map[*llir.Block]int, len(blocks)),
		succs:  make([][]int, len(blocks)),
		preds:  make([][]int, len(blocks)),
	}
	for i, block := range blocks {
		g.index[block] = i
	}
	for from, block := range blocks {
		for _, next := range Successors(block) {
			to := g.index[next]
			g.succs[from] = append(g.succs[from], to)
			g.preds[to] = append(g.preds[to], from)
		}
	}
	return g
}

// dominators returns each block's immediate dominator, by the iteration of Cooper, Harvey and Kennedy.
func (g *flowGraph) dominators() []int {
	const unknown = -1
	parent := slices.Repeat([]int{unknown}, len(g.blocks))
	parent[0] = 0
	for changed := true; changed; {
		changed = false
		for block := 1; block < len(parent); block++ {
			common := unknown
			for _, pred := range g.preds[block] {
				switch {
				case parent[pred] == unknown:
				case common == unknown:
					common = pred
				default:
					common = commonAncestor(parent, common, pred)
				}
			}
			changed = changed || parent[block] != common
			parent[block] = common
		}
	}
	return parent
}

func commonAncestor(parent []int, a, b int) int {
	for a != b {
		if a > b {
			a = parent[a]
		} else {
			b = parent[b]
		}
	}
	return a
}

// frontiers returns, for each block, the joins where its dominance ends.
func (g *flowGraph) frontiers(dominator []int) [][]int {
	frontier := make([][]int, len(g.blocks))
	for join, preds := range g.preds {
		for _, block := range preds {
			for ; block != dominator[join]; block = dominator[block] {
				if known := frontier[block]; len(known) > 0 && known[len(known)-1] == join {
					break
				}
				frontier[block] = append(frontier[block], join)
			}
		}
	}
	return frontier
}

// liveIn returns the blocks on whose entry a variable's value may yet be read.
func (g *flowGraph) liveIn(v *variable) map[int]bool {
	live := make(map[int]bool, len(v.readFirst))
	work := slices.Clone(v.readFirst)
	for len(work) > 0 {
		block := work[len(work)-1]
		work = work[:len(work)-1]
		if live[block] {
			continue
		}
		live[block] = true
		for _, pred := range g.preds[block] {
			if _, writes := slices.BinarySearch(v.written, pred); !writes {
				work = append(work, pred)
			}
		}
	}
	return live
}
