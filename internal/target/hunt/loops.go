package hunt

import "github.com/colorgo/colorgo/internal/program/graph"

// blocksInLoops marks the blocks that lie on a cycle of their function, by Tarjan's strong components.
func blocksInLoops(p *graph.Program) []bool {
	const finished = 1<<31 - 1
	looping := make([]bool, len(p.Blocks))
	low := make([]int32, len(p.Blocks)) // zero until visited
	var stack []int32
	var visit func(block int32)
	visit = func(block int32) {
		stack = append(stack, block)
		depth := int32(len(stack))
		low[block] = depth
		for _, edge := range p.Successors(block) {
			if low[edge.To] == 0 {
				visit(edge.To)
			}
			low[block] = min(low[block], low[edge.To])
			looping[block] = looping[block] || edge.To == block
		}
		if low[block] < depth {
			return
		}
		component := stack[depth-1:]
		for _, member := range component {
			low[member], looping[member] = finished, looping[member] || len(component) > 1
		}
		stack = stack[:depth-1]
	}
	for _, fn := range p.Funcs {
		if fn.NumBlocks > 0 {
			visit(fn.Entry)
		}
	}
	return looping
}
