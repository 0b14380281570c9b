package shard

import (
	"cmp"
	"slices"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/target"
)

// Targets returns the indices of the shard's targets, in increasing order.
func (s Shard) Targets(p *graph.Program, targets []target.Target) []int {
	line := lineUp(p, targets)
	own := []int{}
	for _, stop := range line[cut(line, s.Index, s.Count):cut(line, s.Index+1, s.Count)] {
		own = append(own, stop.target)
	}
	slices.Sort(own)
	return own
}

// stop is a target's place in the walk.
type stop struct {
	target int
	// shared is the number of blocks that its way has in common with that of the stop before.
	shared int32
}

// cut returns where a shard's part of the line starts. It may stray from an even division
// by a third of a share.
func cut(line []stop, index, count int) int {
	even := index * len(line) / count
	if index == 0 || index == count {
		return even
	}
	slack := len(line) / count / 3
	best := even
	for distance := 1; distance <= slack; distance++ {
		for _, at := range []int{even - distance, even + distance} {
			if line[at].shared < line[best].shared {
				best = at
			}
		}
	}
	return best
}

// lineUp orders targets by a depth-first walk of the tree of shortest ways.
func lineUp(p *graph.Program, targets []target.Target) []stop {
	targetsAt := graph.NewIndex(len(p.Blocks), func(add func(block, target int32)) {
		for i := range targets {
			add(p.BlockOfProbe(slices.Min(targets[i].Place().Probes)), int32(i))
		}
	})
	t := newTree(p)
	children := graph.NewIndex(len(p.Blocks), func(add func(parent, child int32)) {
		for block, parent := range t.parent {
			if parent != graph.None {
				add(parent, int32(block))
			}
		}
	})
	var line []stop
	var shared int32
	for stack := t.roots; len(stack) > 0; {
		block := stack[len(stack)-1]
		stack = append(stack[:len(stack)-1], children.At(block)...)
		shared = min(shared, t.depth[block]-1)
		for _, i := range targetsAt.At(block) {
			line = append(line, stop{target: int(i), shared: shared})
			shared = t.depth[block]
		}
	}
	return line
}

// tree holds a shortest way to every block, along branches and direct calls.
type tree struct {
	roots  []int32
	parent []int32
	depth  []int32 // 1 for a root, 0 until a block is found
}

func newTree(p *graph.Program) *tree {
	t := &tree{parent: make([]int32, len(p.Blocks)), depth: make([]int32, len(p.Blocks))}
	for _, fn := range outermostFirst(p) {
		t.grow(p, p.Funcs[fn].Entry)
	}
	for block := range p.Blocks {
		t.grow(p, int32(block))
	}
	return t
}

// outermostFirst orders functions: the program's entry, those called only through pointers, the rest.
func outermostFirst(p *graph.Program) []int32 {
	const entry, called = -1, 1
	funcs, rank := make([]int32, len(p.Funcs)), make([]int, len(p.Funcs))
	for block := range p.Blocks {
		for _, fn := range callees(p, int32(block)) {
			rank[fn] = called
		}
	}
	for fn := range p.Funcs {
		funcs[fn] = int32(fn)
		if name := p.Funcs[fn].Name; name == "main" || name == "LLVMFuzzerTestOneInput" {
			rank[fn] = entry
		}
	}
	slices.SortStableFunc(funcs, func(a, b int32) int { return cmp.Compare(rank[a], rank[b]) })
	return funcs
}

func callees(p *graph.Program, block int32) []int32 {
	if callee := p.Blocks[block].Callee; callee != graph.None {
		return p.Names[callee].Funcs
	}
	return nil
}

// grow adds the blocks that are first found from root, breadth first.
func (t *tree) grow(p *graph.Program, root int32) {
	if t.depth[root] != 0 {
		return
	}
	t.roots, t.parent[root], t.depth[root] = append(t.roots, root), graph.None, 1
	queue := []int32{root}
	visit := func(from, to int32) {
		if t.depth[to] == 0 {
			t.parent[to], t.depth[to], queue = from, t.depth[from]+1, append(queue, to)
		}
	}
	for next := 0; next < len(queue); next++ {
		block := queue[next]
		for _, edge := range p.Successors(block) {
			visit(block, edge.To)
		}
		for _, fn := range callees(p, block) {
			visit(block, p.Funcs[fn].Entry)
		}
	}
}
