package explain

import (
	"slices"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/frontier"
	"github.com/colorgo/colorgo/internal/search/run"
)

// stackPath returns the path up to a step with only the calls then on the stack, and with no loops.
func stackPath(route *run.Run, step int32) []int32 {
	ran := map[int32][]int32{}
	for frame := route.FrameAt[step]; frame != graph.None; frame = route.Frames[frame].Parent {
		ran[frame] = nil
	}
	seen := map[[2]int32]bool{}
	for i := int32(0); i <= step; i++ {
		key := [2]int32{route.FrameAt[i], route.Path[i]}
		if blocks, onStack := ran[key[0]]; !onStack {
			i = max(i, route.Frames[key[0]].Return)
		} else if !seen[key] {
			ran[key[0]], seen[key] = append(blocks, key[1]), true
		}
	}
	var parts [][]int32
	for frame, at := route.FrameAt[step], route.Path[step]; frame != graph.None; {
		blocks := slices.DeleteFunc(ran[frame], func(block int32) bool { return block == at })
		parts = append(parts, append(blocks, at))
		frame, at = route.Frames[frame].Parent, route.Frames[frame].Call
	}
	slices.Reverse(parts)
	return slices.Concat(parts...)
}

// callsAhead returns the fewest calls that lead from a stack to a target's place.
func (e *Explainer) callsAhead(t *frontier.Target, stack []int32) []int32 {
	place := t.Blocks[t.LastStep()]
	if len(stack) == 0 {
		return place[:1]
	}
	onStack := map[int32]bool{}
	for _, block := range stack {
		onStack[e.Blocks[block].Func] = true
	}
	queue, next, visited := slices.Clone(place), map[int32]int32{}, map[int32]bool{}
	for i := 0; i < len(queue); i++ {
		fn := e.Blocks[queue[i]].Func
		if onStack[fn] {
			calls := []int32{queue[i]}
			for block, ok := next[queue[i]]; ok; block, ok = next[block] {
				calls = append(calls, block)
			}
			return calls
		}
		if !visited[fn] {
			visited[fn] = true
			for _, call := range e.Callers(fn) {
				if _, known := next[call]; !known && !slices.Contains(place, call) {
					queue, next[call] = append(queue, call), queue[i]
				}
			}
		}
	}
	return place[:1]
}
