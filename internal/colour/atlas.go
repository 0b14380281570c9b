package colour

import (
	"slices"
	"sync"

	"github.com/colorgo/colorgo/internal/flow"
	"github.com/colorgo/colorgo/internal/graph"
)

// Atlas holds what all colourings of one program share. It is safe for concurrent use.
type Atlas struct {
	*graph.Program
	predecessors graph.Index // block -> blocks of its function
	callers      graph.Index // function -> blocks that call it by name
	// openCalls are the blocks that call through a pointer, or call outside code that may call back.
	openCalls []int32
	escapes   []bool // by function

	// Flow returns the value flow, analysed on first use, or nil if it is damaged.
	Flow func() *flow.Analysis
	// likelyCallers maps a function to the open calls that are thought to enter it.
	likelyCallers func() graph.Index
	exits         func() []Distance
}

// NewAtlas indexes a program.
func NewAtlas(p *graph.Program) *Atlas {
	a := &Atlas{Program: p, escapes: make([]bool, len(p.Funcs))}
	a.predecessors = graph.NewIndex(len(p.Blocks), func(add func(key, item int32)) {
		for block := range int32(len(p.Blocks)) {
			for _, edge := range p.Successors(block) {
				add(edge.To, block)
			}
		}
	})
	a.callers = graph.NewIndex(len(p.Funcs), func(add func(key, item int32)) {
		for block := range p.Blocks {
			if name := p.Blocks[block].Callee; name != graph.None {
				for _, fn := range p.Names[name].Funcs {
					add(fn, int32(block))
				}
			}
		}
	})
	a.findOpenCalls()
	a.Flow = sync.OnceValue(func() *flow.Analysis {
		analysis, _ := flow.Analyse(p) // the flow only ranks, so a search can do without
		return analysis
	})
	a.likelyCallers = sync.OnceValue(a.resolveOpenCalls)
	a.exits = sync.OnceValue(a.distancesToReturn)
	return a
}

func (a *Atlas) findOpenCalls() {
	callsBack := make([]bool, len(a.Names))
	for i, name := range a.Names {
		callsBack[i] = len(name.Funcs) == 0 && !neverCallsBack(name.Text)
		if name.Flags&graph.Escapes != 0 || a.Open && name.Flags&graph.Local == 0 {
			for _, fn := range name.Funcs {
				a.escapes[fn] = true
			}
		}
	}
	for i := range a.Blocks {
		if block := &a.Blocks[i]; block.End == graph.EndCall && (block.Callee == graph.None || callsBack[block.Callee]) {
			a.openCalls = append(a.openCalls, int32(i))
		}
	}
}

// resolveOpenCalls uses the points-to analysis. A function that it finds no
// caller for is taken to be called wherever its signature fits.
func (a *Atlas) resolveOpenCalls() graph.Index {
	callers := make([][]int32, len(a.Funcs))
	bySignature := map[uint32][]int32{}
	analysis := a.Flow()
	for _, block := range a.openCalls {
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
			if len(blocks) == 0 && a.escapes[fn] {
				blocks = bySignature[a.Funcs[fn].Signature]
			}
			for _, block := range blocks {
				add(int32(fn), block)
			}
		}
	})
}

// Predecessors returns the blocks of the same function that lead to block.
func (a *Atlas) Predecessors(block int32) []int32 { return a.predecessors.At(block) }

// Callers returns the blocks that are thought to call a function.
func (a *Atlas) Callers(fn int32) []int32 {
	if !a.escapes[fn] || slices.Contains(entryPoints, a.Funcs[fn].Name) { // which spares many searches the analysis
		return a.callers.At(fn)
	}
	return slices.Concat(a.callers.At(fn), a.likelyCallers().At(fn))
}

// Decides reports whether a block ends in a branch or a switch.
func (a *Atlas) Decides(block int32) bool {
	end := a.Blocks[block].End
	return end == graph.EndBranch || end == graph.EndSwitch
}

// distancesToReturn measures, for each block, how far it is from leaving its function.
func (a *Atlas) distancesToReturn() []Distance {
	distances := farTable(len(a.Blocks))
	var queue []int32
	for block := range a.Blocks {
		if end := a.Blocks[block].End; end == graph.EndReturn || end == graph.EndResume {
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
			if distance < distances[before] {
				distances[before] = distance
				queue = append(queue, before)
			}
		}
	}
	return distances
}
