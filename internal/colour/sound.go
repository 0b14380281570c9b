package colour

import (
	"slices"

	"github.com/colorgo/colorgo/internal/graph"
	"github.com/colorgo/colorgo/rt"
)

// entryPoints are the functions that the C library or a fuzzing engine calls by name.
var entryPoints = []string{"main", "LLVMFuzzerTestOneInput"}

const harnessSetup = "LLVMFuzzerInitialize"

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
func (a *Atlas) MayReach(goals []int32) Reach {
	live, opened := a.markBackward(goals)
	reach := Reach{Colours: make([]uint8, len(a.Blocks)), Funcs: make([]bool, len(a.Funcs))}
	for block, isLive := range live {
		if isLive {
			reach.Funcs[a.Blocks[block].Func] = true
		}
	}
	if reach.Stops = a.canStop(reach.Funcs, opened); !reach.Stops {
		return reach
	}
	for block := range int32(len(a.Blocks)) {
		if !live[block] {
			reach.Colours[block] |= rt.ColourDead
		}
		if !slices.ContainsFunc(a.Successors(block), func(e graph.Edge) bool { return live[e.To] }) {
			reach.Colours[block] |= rt.ColourDeadAfterCall
		}
	}
	if opened { // outside code may call back any number of times
		for _, block := range a.openCalls {
			reach.Colours[block] = 0
		}
	}
	for _, fn := range a.funcsBeforeMain() {
		first := a.Funcs[fn].Entry
		clear(reach.Colours[first : first+a.Funcs[fn].NumBlocks])
	}
	return reach
}

// markBackward returns the blocks that may lead to goals, and whether an escaping function is among them.
func (a *Atlas) markBackward(goals []int32) (live []bool, opened bool) {
	live = make([]bool, len(a.Blocks))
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
		mark(a.Predecessors(block)...)
		fn := a.Blocks[block].Func
		if name := a.Blocks[block].Callee; name != graph.None && len(a.Names[name].Funcs) == 0 && returnsTwice(a.Names[name].Text) {
			for i := range a.Funcs[fn].NumBlocks {
				mark(a.Funcs[fn].Entry + i)
			}
		}
		if a.IsEntry(block) {
			mark(a.callers.At(fn)...)
			if a.escapes[fn] && !opened {
				opened = true
				mark(a.openCalls...)
			}
		}
	}
	return live, opened
}

// canStop reports whether the frames on the stack are all that can lead to a goal.
func (a *Atlas) canStop(liveFuncs []bool, opened bool) bool {
	isLive := func(fn int32) bool { return liveFuncs[fn] }
	if !slices.ContainsFunc(a.funcsNamed(entryPoints...), isLive) {
		return false
	}
	for fn := range a.Funcs {
		if liveFuncs[fn] && a.Funcs[fn].Untraced { // it cannot tell its callees that it is live
			return false
		}
	}
	if slices.ContainsFunc(a.funcsFlagged(graph.Shutdown), isLive) {
		return false
	}
	if !opened {
		return true
	}
	for _, block := range a.openCalls {
		name := a.CalleeName(block)
		if callsLaterThroughMemory(name) {
			return false
		}
		if callsLater(name) && (a.Flow() == nil || slices.ContainsFunc(a.Flow().FuncArguments(block), isLive)) {
			return false
		}
	}
	return true
}

func (a *Atlas) funcsNamed(names ...string) []int32 {
	var funcs []int32
	for _, text := range names {
		if name := a.Lookup(text); name != nil {
			funcs = append(funcs, name.Funcs...)
		}
	}
	return funcs
}

func (a *Atlas) funcsFlagged(flags graph.SymbolFlags) []int32 {
	var funcs []int32
	for i := range a.Names {
		if a.Names[i].Flags&flags != 0 {
			funcs = append(funcs, a.Names[i].Funcs...)
		}
	}
	return funcs
}

func (a *Atlas) funcsBeforeMain() []int32 {
	return append(a.funcsFlagged(graph.Startup), a.funcsNamed(harnessSetup)...)
}

// Unreachable marks the blocks that no run can enter: no path leads to them from an entry
// point, a constructor, a destructor or any function that outside code could know of.
func (a *Atlas) Unreachable() []bool {
	unreachable := slices.Repeat([]bool{true}, len(a.Blocks))
	var stack []int32
	visit := func(block int32) {
		if unreachable[block] {
			unreachable[block] = false
			stack = append(stack, block)
		}
	}
	enter := func(funcs ...int32) {
		for _, fn := range funcs {
			visit(a.Funcs[fn].Entry)
		}
	}
	enter(a.funcsNamed(entryPoints...)...)
	enter(a.funcsBeforeMain()...)
	enter(a.funcsFlagged(graph.Shutdown)...)
	for fn, escapes := range a.escapes {
		if escapes {
			enter(int32(fn))
		}
	}
	for i := range a.Names {
		// The compiler itself emits calls to library functions, which a program may define.
		if name := &a.Names[i]; len(name.Funcs) > 0 && name.Flags&graph.Local == 0 && calledImplicitly(name.Text) {
			enter(name.Funcs...)
		}
	}
	for len(stack) > 0 {
		block := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		for _, edge := range a.Successors(block) {
			visit(edge.To)
		}
		if name := a.Blocks[block].Callee; name != graph.None {
			enter(a.Names[name].Funcs...)
		}
	}
	return unreachable
}

// Before marks the blocks that may run before a goal of reach does, and the first blocks that turn away.
func (a *Atlas) Before(reach *Reach) []bool {
	before := make([]bool, len(a.Blocks))
	if !reach.Stops {
		for block := range before {
			before[block] = true
		}
		return before
	}
	entered, opened := make([]bool, len(a.Funcs)), false
	var stack []int32
	enter := func(fn int32) {
		if !entered[fn] {
			entered[fn] = true
			stack = append(stack, fn)
		}
	}
	enterCallees := func(block int32) {
		if name := a.Blocks[block].Callee; name != graph.None {
			for _, fn := range a.Names[name].Funcs {
				enter(fn)
			}
		}
		if _, open := slices.BinarySearch(a.openCalls, block); open && !opened {
			opened = true
			for fn, escapes := range a.escapes {
				if escapes {
					enter(int32(fn))
				}
			}
		}
	}
	for block := range int32(len(a.Blocks)) {
		if reach.Colours[block]&rt.ColourDead != 0 {
			continue
		}
		before[block] = true
		for _, edge := range a.Successors(block) {
			before[edge.To] = true
		}
		if a.Blocks[block].End == graph.EndCall && reach.Colours[block]&rt.ColourDeadAfterCall == 0 {
			enterCallees(block)
		}
	}
	for len(stack) > 0 {
		fn := &a.Funcs[stack[len(stack)-1]]
		stack = stack[:len(stack)-1]
		for block := fn.Entry; block < fn.Entry+fn.NumBlocks; block++ {
			before[block] = true
			if a.Blocks[block].End == graph.EndCall {
				enterCallees(block)
			}
		}
	}
	return before
}
