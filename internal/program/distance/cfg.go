package distance

import (
	"slices"
	"sync"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/program/reachability"
)

// CFG holds what all colourings of one program share. It is safe for concurrent use.
type CFG struct {
	*reachability.Graph
	// likelyCallers maps a function to the open calls that are thought to enter it.
	likelyCallers func() graph.Index
	// guessed marks the functions whose callers there rest on their signature alone.
	guessed []bool
	// entered maps a block to the entries of the functions that it is known to call.
	entered func() graph.Index
	// exits and unwinds give the distance from each block to a return, and to where an exception is passed on.
	exits, unwinds func() []Distance
	// deadEnds marks the calls that never return.
	deadEnds func() []bool
}

// NewCFG indexes a program.
func NewCFG(p *graph.Program) *CFG {
	a := &CFG{Graph: reachability.New(p)}
	a.likelyCallers = sync.OnceValue(a.resolveOpenCalls)
	a.entered = sync.OnceValue(a.indexCallees)
	a.exits = sync.OnceValue(func() []Distance { return a.distancesTo(graph.EndReturn) })
	a.unwinds = sync.OnceValue(func() []Distance { return a.distancesTo(graph.EndResume) })
	a.deadEnds = sync.OnceValue(a.findDeadEnds)
	return a
}

// resolveOpenCalls uses the points-to analysis. A function that it finds no
// caller for is taken to be called wherever its signature fits.
func (a *CFG) resolveOpenCalls() graph.Index {
	callers := make([][]int32, len(a.Funcs))
	bySignature := map[uint32][]int32{}
	a.guessed = make([]bool, len(a.Funcs))
	analysis := a.Flow()
	for _, block := range a.OpenCalls() {
		indirect := a.Blocks[block].Callee == graph.None
		if indirect {
			bySignature[a.Blocks[block].Signature] = append(bySignature[a.Blocks[block].Signature], block)
		}
		if analysis == nil {
			continue
		}
		callees := analysis.Callees(block)
		if !indirect {
			callees = analysis.FuncArguments(block)
		}
		for _, fn := range callees {
			callers[fn] = append(callers[fn], block)
		}
	}
	return graph.NewIndex(len(a.Funcs), func(add func(key, item int32)) {
		for fn, blocks := range callers {
			if len(blocks) == 0 && a.Escapes(int32(fn)) {
				blocks, a.guessed[fn] = bySignature[a.Funcs[fn].Signature], true
			}
			for _, block := range blocks {
				add(int32(fn), block)
			}
		}
	})
}

// Callers returns the blocks that are thought to call a function.
func (a *CFG) Callers(fn int32) []int32 {
	if !a.Escapes(fn) || reachability.IsEntryPoint(a.Funcs[fn].Name) { // which spares many searches the analysis
		return a.DirectCallers(fn)
	}
	return slices.Concat(a.DirectCallers(fn), a.likelyCallers().At(fn))
}

func (a *CFG) indexCallees() graph.Index {
	return graph.NewIndex(len(a.Blocks), func(add func(key, item int32)) {
		for fn := range int32(len(a.Funcs)) {
			callers := a.Callers(fn)
			if len(callers) > len(a.DirectCallers(fn)) && a.guessed[fn] {
				callers = a.DirectCallers(fn)
			}
			for _, call := range callers {
				add(call, a.Funcs[fn].Entry)
			}
		}
	})
}

// Entered returns the entries of the functions that a block calls, by name or as far as the analysis of pointers shows.
func (a *CFG) Entered(block int32) []int32 { return a.entered().At(block) }

// Decides reports whether a block ends in a branch or a switch.
func (a *CFG) Decides(block int32) bool {
	end := a.Blocks[block].End
	return end == graph.EndBranch || end == graph.EndSwitch
}
