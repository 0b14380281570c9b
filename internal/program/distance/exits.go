package distance

import (
	"slices"

	"github.com/colorgo/colorgo/internal/program/graph"
)

// NeverReturns reports whether a block calls a function that has no way to a return, as one that ends in exit or throw has none.
func (a *CFG) NeverReturns(call int32) bool { return a.deadEnds()[call] }

func (a *CFG) findDeadEnds() []bool {
	deadEnds, exits := make([]bool, len(a.Blocks)), a.exits()
	for call := range deadEnds {
		deadEnds[call] = a.neverReturns(int32(call), exits)
	}
	return deadEnds
}

func (a *CFG) neverReturns(call int32, exits []Distance) bool {
	block := &a.Blocks[call]
	if block.End != graph.EndCall || block.Callee == graph.None {
		return false
	}
	copies := a.Names[block.Callee].Funcs
	return len(copies) > 0 && !slices.ContainsFunc(copies, func(fn int32) bool { return exits[a.Funcs[fn].Entry] != Far })
}

// isCut reports whether an edge is the return from such a call.
func (a *CFG) isCut(from, to int32, exits []Distance) bool {
	return a.neverReturns(from, exits) && a.Successors(from)[0].To == to
}

// distancesTo measures, for each block, how far it is from leaving its function in one way.
func (a *CFG) distancesTo(end graph.End) []Distance {
	distances := farTable(len(a.Blocks))
	exits := distances
	if end != graph.EndReturn {
		exits = a.exits()
	}
	var queue []int32
	for block := range a.Blocks {
		if a.Blocks[block].End == end {
			distances[block] = 0
			queue = append(queue, int32(block))
		}
	}
	for next := 0; next < len(queue); next++ {
		block := queue[next]
		for _, before := range a.Predecessors(block) {
			distance := distances[block]
			if a.Decides(before) {
				distance = distance.Plus(returnBranchCost)
			}
			if distance >= distances[before] || a.isCut(before, block, exits) {
				continue
			}
			if end == graph.EndReturn && distances[before] == Far && a.IsEntry(before) {
				queue = a.appendReturnSites(queue, a.Blocks[before].Func, distances)
			}
			distances[before] = distance
			queue = append(queue, before)
		}
	}
	return distances
}

// appendReturnSites adds the blocks that have waited to learn that a function returns.
func (a *CFG) appendReturnSites(queue []int32, fn int32, distances []Distance) []int32 {
	for _, call := range a.DirectCallers(fn) {
		if edges := a.Successors(call); len(edges) > 0 && distances[edges[0].To] != Far {
			queue = append(queue, edges[0].To)
		}
	}
	return queue
}
