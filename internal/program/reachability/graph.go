package reachability

import (
	"cmp"
	"slices"
	"sync"

	"github.com/colorgo/colorgo/internal/program/flow"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/program/libc"
)

// entryPoints are the functions that the C library or a fuzzing engine calls by name.
var entryPoints = []string{"main", "LLVMFuzzerTestOneInput"}

const harnessSetup = "LLVMFuzzerInitialize"

// IsEntryPoint reports whether a run starts in the function of this name.
func IsEntryPoint(name string) bool { return slices.Contains(entryPoints, name) }

// Graph is a program with the ways into each block and function. It is safe for concurrent use.
type Graph struct {
	*graph.Program
	// Flow returns the value flow, analysed on first use, or nil if it is damaged.
	Flow func() *flow.Analysis

	predecessors graph.Index // block -> blocks of its function
	callers      graph.Index // function -> blocks that call it by name
	openCalls    []int32
	escapes      []bool // by function
	unseenFuncs  []int32
	unaccounted  string // describes the first thing that the pass could not account for
}

// New indexes a program.
func New(p *graph.Program) *Graph {
	g := &Graph{Program: p, escapes: make([]bool, len(p.Funcs))}
	g.predecessors = graph.NewIndex(len(p.Blocks), func(add func(key, item int32)) {
		for block := range int32(len(p.Blocks)) {
			for _, edge := range p.Successors(block) {
				add(edge.To, block)
			}
		}
	})
	g.callers = graph.NewIndex(len(p.Funcs), func(add func(key, item int32)) {
		for block := range p.Blocks {
			if name := p.Blocks[block].Callee; name != graph.None {
				for _, fn := range p.Names[name].Funcs {
					add(fn, int32(block))
				}
			}
		}
	})
	g.findWaysIn()
	g.findOpenCalls()
	g.Flow = sync.OnceValue(func() *flow.Analysis {
		analysis, _ := flow.Analyse(p) // a search can do without
		return analysis
	})
	return g
}

func (g *Graph) findWaysIn() {
	for i := range g.Names {
		name := &g.Names[i]
		if name.Flags&graph.Unaccounted != 0 {
			g.unaccounted = cmp.Or(g.unaccounted, name.Text)
		}
		for _, fn := range name.Funcs {
			g.escapes[fn] = g.escapes[fn] || name.Flags&(graph.Escapes|graph.Exported|graph.Unseen) != 0
			if isUnseen(name) {
				g.unseenFuncs = append(g.unseenFuncs, fn)
			}
		}
	}
}

func isUnseen(name *graph.Name) bool {
	return name.Flags&graph.Unseen != 0 || name.Flags&graph.Local == 0 && libc.IsReserved(name.Text)
}

func (g *Graph) findOpenCalls() {
	callsBack := make([]bool, len(g.Names))
	for i, name := range g.Names {
		// Where outside code knows a name, the linker may choose its definition over ours.
		callsBack[i] = name.Flags&(graph.Unseen|graph.Local) == graph.Unseen || len(name.Funcs) == 0 && !libc.NeverCallsBack(name.Text)
	}
	for i := range g.Blocks {
		if block := &g.Blocks[i]; block.End == graph.EndCall && (block.Callee == graph.None || callsBack[block.Callee]) {
			g.openCalls = append(g.openCalls, int32(i))
		}
	}
}

// Predecessors returns the blocks of the same function that lead to block.
func (g *Graph) Predecessors(block int32) []int32 { return g.predecessors.At(block) }

// DirectCallers returns the blocks that call a function by name.
func (g *Graph) DirectCallers(fn int32) []int32 { return g.callers.At(fn) }

// OpenCalls returns, in order, the blocks that call through a pointer, or call outside code that may call back.
func (g *Graph) OpenCalls() []int32 { return g.openCalls }

// Escapes reports whether an open call may enter a function.
func (g *Graph) Escapes(fn int32) bool { return g.escapes[fn] }

// unknownCode describes something that may enter any function at any time, or returns "".
func (g *Graph) unknownCode() string { return cmp.Or(g.World.Unknown, g.unaccounted) }

// uses reports whether any code mentions one of the names.
func (g *Graph) uses(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return g.Lookup(name) != nil })
}

func (g *Graph) funcsNamed(names ...string) []int32 {
	var funcs []int32
	for _, text := range names {
		if name := g.Lookup(text); name != nil {
			funcs = append(funcs, name.Funcs...)
		}
	}
	return funcs
}

func (g *Graph) funcsFlagged(flags graph.SymbolFlags) []int32 {
	var funcs []int32
	for i := range g.Names {
		if g.Names[i].Flags&flags != 0 {
			funcs = append(funcs, g.Names[i].Funcs...)
		}
	}
	return funcs
}

func (g *Graph) funcsBeforeMain() []int32 {
	return append(g.funcsFlagged(graph.Startup), g.funcsNamed(harnessSetup)...)
}
