package convert

import (
	"slices"
	"sync"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/search"
	"github.com/colorgo/colorgo/internal/target"
)

// longestChain bounds a chain. Recursion loses its middle.
const longestChain = 32

// traceArrival fills in the chain of a run that got to the target.
func traceArrival(d *report.Detail, p *graph.Program, goal *target.Target, path []int32, brief bool) {
	probeIn := map[int32]int32{}
	first, last := int32(len(p.Blocks)), int32(0)
	for _, probe := range goal.Place().Probes {
		if block := p.BlockOfProbe(probe); probeIn[block] == 0 {
			probeIn[block], first, last = probe+1, min(first, block), max(last, block)
		}
	}
	isPlace := func(block int32) bool { return first <= block && block <= last && probeIn[block] != 0 }
	step := slices.IndexFunc(path, isPlace)
	if goal.Fault != nil || len(goal.Steps) > 1 || goal.Place().Strict { // the first visit need not be the one that counts
		step = lastIndex(path, isPlace)
	}
	if step < 0 {
		return
	}
	d.Place = probeFrame(p, probeIn[path[step]]-1)
	var stack []int32
	d.Chain, stack = newChain(p, path[:step+1], brief)
	for i, block := range stack {
		if !brief || i == len(stack)-1 {
			d.Chain[i].Toward = linesOf(p, d.Chain[i].File, blocksToward(p, block))
		}
	}
	d.Chain[len(d.Chain)-1].Frame = d.Place
}

// traceMiss fills in the chain of the closest run, and what lay ahead of it.
func traceMiss(d *report.Detail, p *graph.Program, goal *target.Target, verdict *search.Verdict, brief bool) {
	obstacle := verdict.Obstacle
	for _, block := range obstacle.Ahead[:min(len(obstacle.Ahead), longestChain)] {
		link := newLink(p, block)
		for _, probe := range goal.Place().Probes {
			if p.BlockOfProbe(probe) == block {
				d.Place = probeFrame(p, probe)
				link.Frame = d.Place
			}
		}
		link.Toward = linesOf(p, link.File, blocksToward(p, block))
		d.Ahead = append(d.Ahead, link)
	}
	if len(obstacle.Stack) == 0 || len(verdict.Path) == 0 {
		return
	}
	var stack []int32
	d.Chain, stack = newChain(p, verdict.Path, brief)
	d.Fork = len(stack) - 1
	if obstacle.GotThere() {
		d.Chain[d.Fork].Frame = probeFrame(p, obstacle.Probe)
	}
	if len(obstacle.Ahead) > 0 {
		sameFunction := func(block int32) bool { return p.Blocks[block].Func == p.Blocks[obstacle.Ahead[0]].Func }
		d.Fork = max(0, lastIndex(stack, sameFunction))
	}
	for i := 0; i < d.Fork && !brief; i++ {
		d.Chain[i].Toward = linesOf(p, d.Chain[i].File, blocksToward(p, stack[i]))
	}
}

func lastIndex(blocks []int32, matches func(int32) bool) int {
	for i, block := range slices.Backward(blocks) {
		if matches(block) {
			return i
		}
	}
	return -1
}

// routes spares the steps that a path shares with the last, as do those of all the targets that one input reaches.
var routes = sync.Pool{New: func() any { return &graph.Route{} }}

// newChain returns the stack at the end of a path, outermost first, as links and as blocks.
func newChain(p *graph.Program, path []int32, brief bool) (chain []report.Link, stack []int32) {
	route, _ := routes.Get().(*graph.Route)
	defer routes.Put(route)
	route.Follow(p, path, nil)
	var frames []int32
	block := path[len(path)-1]
	for frame := route.FrameAt[len(path)-1]; frame != graph.None; frame = route.Frames[frame].Parent {
		frames, stack = append(frames, frame), append(stack, block)
		block = route.Frames[frame].Call
	}
	if extra := len(stack) - longestChain; extra > 0 {
		frames = slices.Delete(frames, longestChain/2, longestChain/2+extra)
		stack = slices.Delete(stack, longestChain/2, longestChain/2+extra)
	}
	slices.Reverse(frames)
	slices.Reverse(stack)
	for brief && len(frames) > 1 {
		call := NewFrame(p, stack[len(chain)])
		chain, frames = append(chain, report.Link{Frame: call, First: call.Line, Last: call.Line}), frames[1:]
	}
	for _, ran := range blocksRun(p, route, frames) {
		link := newLink(p, stack[len(chain)])
		link.Ran = linesOf(p, link.File, ran)
		chain = append(chain, link)
	}
	return chain, stack
}

// blocksRun returns the blocks that ran in each of frames, which are in rising order.
func blocksRun(p *graph.Program, route *graph.Route, frames []int32) [][]int32 {
	ran, seen := make([][]int32, len(frames)), make([][]bool, len(frames))
	for i, frame := range frames {
		seen[i] = make([]bool, p.Funcs[route.Frames[frame].Func].NumBlocks)
	}
	for step := int(route.Frames[frames[0]].Start); step < len(route.Path); step++ {
		block, frame := route.Path[step], route.FrameAt[step]
		if i, onStack := slices.BinarySearch(frames, frame); !onStack {
			step = max(step, int(route.Frames[frame].Return))
		} else if local := block - p.FuncOf(block).Entry; !seen[i][local] {
			seen[i][local], ran[i] = true, append(ran[i], block)
		}
	}
	return ran
}

func newLink(p *graph.Program, block int32) report.Link {
	link := report.Link{Frame: NewFrame(p, block)}
	link.First, link.Last = link.Line, link.Line
	fn, file := p.FuncOf(block), p.LineOf(block).File
	if fn.File == file && fn.Line > 0 {
		link.First = min(link.First, fn.Line)
	}
	for other := fn.Entry; other < fn.Entry+fn.NumBlocks; other++ {
		for _, line := range p.LinesOf(other) {
			if line.File == file {
				link.First, link.Last = min(link.First, line.Number), max(link.Last, line.Number)
			}
		}
	}
	return link
}

// blocksToward returns the blocks of goal's function that lead to it.
func blocksToward(p *graph.Program, goal int32) []int32 {
	fn := p.FuncOf(goal)
	before := graph.NewIndex(int(fn.NumBlocks), func(add func(key, item int32)) {
		for block := fn.Entry; block < fn.Entry+fn.NumBlocks; block++ {
			for _, edge := range p.Successors(block) {
				add(edge.To-fn.Entry, block)
			}
		}
	})
	blocks, seen := []int32{goal}, make([]bool, fn.NumBlocks)
	seen[goal-fn.Entry] = true
	for next := 0; next < len(blocks); next++ {
		for _, block := range before.At(blocks[next] - fn.Entry) {
			if !seen[block-fn.Entry] {
				seen[block-fn.Entry], blocks = true, append(blocks, block)
			}
		}
	}
	return blocks
}

// linesOf returns, in order, the lines that blocks have in a file.
func linesOf(p *graph.Program, file string, blocks []int32) []int32 {
	var numbers []int32
	for _, block := range blocks {
		for _, line := range p.LinesOf(block) {
			if p.Files[line.File] == file {
				numbers = append(numbers, line.Number)
			}
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}
