package reachability

import (
	"slices"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/program/libc"
	"github.com/colorgo/colorgo/rt"
)

// Reach is the sound colour of a set of blocks.
type Reach struct {
	// Colours tells the runtime where a run may stop. It is all zero if none may.
	Colours []uint8
	// Funcs marks the functions from which a goal may be reached. It is closed under callers.
	Funcs []bool
	// Stops reports whether a run may stop anywhere.
	Stops bool
}

// MayReach colours every block from which one of goals may be reached before its function returns.
func (g *Graph) MayReach(goals []int32) Reach {
	live, opened := g.markBackward(goals)
	reach := Reach{Colours: make([]uint8, len(g.Blocks)), Funcs: make([]bool, len(g.Funcs))}
	for block, isLive := range live {
		if isLive {
			reach.Funcs[g.Blocks[block].Func] = true
		}
	}
	if reach.Stops = g.canStop(reach.Funcs, opened); !reach.Stops {
		return reach
	}
	for block := range int32(len(g.Blocks)) {
		if !live[block] {
			reach.Colours[block] |= rt.ColourDead
		}
		if !slices.ContainsFunc(g.Successors(block), func(e graph.Edge) bool { return live[e.To] }) {
			reach.Colours[block] |= rt.ColourDeadAfterCall
		}
	}
	if opened { // outside code may call back any number of times
		for _, block := range g.openCalls {
			reach.Colours[block] = 0
		}
	}
	for _, fn := range g.funcsBeforeMain() {
		first := g.Funcs[fn].Entry
		clear(reach.Colours[first : first+g.Funcs[fn].NumBlocks])
	}
	return reach
}

// markBackward returns the blocks that may lead to goals, and whether an escaping function is among them.
func (g *Graph) markBackward(goals []int32) (live []bool, opened bool) {
	live = make([]bool, len(g.Blocks))
	var stack []int32
	mark := func(blocks ...int32) {
		for _, block := range blocks {
			if !live[block] {
				live[block] = true
				stack = append(stack, block)
			}
		}
	}
	for mark(goals...); len(stack) > 0; {
		block := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		mark(g.Predecessors(block)...)
		fn := g.Blocks[block].Func
		if name := g.Blocks[block].Callee; name != graph.None && len(g.Names[name].Funcs) == 0 && libc.ReturnsTwice(g.Names[name].Text) {
			for i := range g.Funcs[fn].NumBlocks {
				mark(g.Funcs[fn].Entry + i)
			}
		}
		if g.IsEntry(block) {
			mark(g.callers.At(fn)...)
			if g.escapes[fn] && !opened {
				opened = true
				mark(g.openCalls...)
			}
		}
	}
	return live, opened
}

// canStop reports whether the frames on the stack are all that can lead to a goal.
func (g *Graph) canStop(liveFuncs []bool, opened bool) bool {
	isLive := func(fn int32) bool { return liveFuncs[fn] }
	if g.unknownCode() != "" || g.uses(libc.Loaders()) || !slices.ContainsFunc(g.funcsNamed(entryPoints...), isLive) {
		return false
	}
	for fn := range g.Funcs {
		if liveFuncs[fn] && g.Funcs[fn].Untraced { // it cannot tell its callees that it is live
			return false
		}
	}
	if slices.ContainsFunc(g.funcsFlagged(graph.Shutdown), isLive) || slices.ContainsFunc(g.unseenFuncs, isLive) {
		return false
	}
	// Foreign code may keep a pointer, and call it from a thread, a handler or a destructor.
	return !opened || g.World.Foreign == "" && !g.callsBackLater(isLive)
}

// callsBackLater reports whether the C library may be left holding a pointer to a live function.
func (g *Graph) callsBackLater(isLive func(fn int32) bool) bool {
	for _, block := range g.openCalls {
		name := g.CalleeName(block)
		if libc.CallsLaterThroughMemory(name) {
			return true
		}
		if libc.CallsLater(name) && (g.Flow() == nil || slices.ContainsFunc(g.Flow().FuncArguments(block), isLive)) {
			return true
		}
	}
	return slices.ContainsFunc(g.Names, func(name graph.Name) bool {
		return name.Flags&graph.Escapes != 0 && len(name.Funcs) == 0 && (libc.CallsLater(name.Text) || libc.CallsLaterThroughMemory(name.Text))
	})
}

// Before marks the blocks that may run before a goal of reach does, and the first blocks that turn away.
func (g *Graph) Before(reach *Reach) []bool {
	before := make([]bool, len(g.Blocks))
	if !reach.Stops {
		for block := range before {
			before[block] = true
		}
		return before
	}
	entered, opened := make([]bool, len(g.Funcs)), false
	var stack []int32
	enter := func(fn int32) {
		if !entered[fn] {
			entered[fn] = true
			stack = append(stack, fn)
		}
	}
	enterCallees := func(block int32) {
		if name := g.Blocks[block].Callee; name != graph.None {
			for _, fn := range g.Names[name].Funcs {
				enter(fn)
			}
		}
		if _, open := slices.BinarySearch(g.openCalls, block); open && !opened {
			opened = true
			for fn, escapes := range g.escapes {
				if escapes {
					enter(int32(fn))
				}
			}
		}
	}
	for block := range int32(len(g.Blocks)) {
		if reach.Colours[block]&rt.ColourDead != 0 {
			continue
		}
		before[block] = true
		for _, edge := range g.Successors(block) {
			before[edge.To] = true
		}
		if g.Blocks[block].End == graph.EndCall && reach.Colours[block]&rt.ColourDeadAfterCall == 0 {
			enterCallees(block)
		}
	}
	for len(stack) > 0 {
		fn := &g.Funcs[stack[len(stack)-1]]
		stack = stack[:len(stack)-1]
		for block := fn.Entry; block < fn.Entry+fn.NumBlocks; block++ {
			before[block] = true
			if g.Blocks[block].End == graph.EndCall {
				enterCallees(block)
			}
		}
	}
	return before
}
