package reachability

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/program/libc"
)

// Proof is the answer to whether a place can run. The zero value means that the graph has a way there.
type Proof struct {
	// Unreachable means that no run executes the place.
	Unreachable bool
	// Doubt is a clause for the user. It says why there is no proof although the graph has no way there.
	Doubt string
}

// Prover proves places unreachable. It looks beyond the graph only when it is about to give its
// first proof. One goroutine owns it.
type Prover struct {
	*Graph
	entered []bool // by block
	called  []bool // by name

	// libraries returns the names that the toolchain's shared libraries define or use, or else a doubt.
	libraries func(files []string) (names []string, doubt string)
	examined  bool
	doubt     string
	copies    *copies
}

// NewProver walks the graph from every way into the program.
func (g *Graph) NewProver() *Prover {
	p := &Prover{Graph: g, entered: make([]bool, len(g.Blocks)), called: make([]bool, len(g.Names)), libraries: libraryNames}
	p.walk(slices.Concat(
		g.funcsNamed(entryPoints...), g.funcsNamed(harnessSetup), g.unseenFuncs,
		g.funcsFlagged(graph.Startup|graph.Shutdown|graph.Escapes),
	))
	return p
}

// walk marks all that may run once funcs do.
func (p *Prover) walk(funcs []int32) {
	var stack []int32
	visit := func(block int32) {
		if !p.entered[block] {
			p.entered[block] = true
			stack = append(stack, block)
		}
	}
	enter := func(funcs []int32) {
		for _, fn := range funcs {
			visit(p.Funcs[fn].Entry)
		}
	}
	for enter(funcs); len(stack) > 0; {
		block := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		for _, edge := range p.Successors(block) {
			visit(edge.To)
		}
		if name := p.Blocks[block].Callee; name != graph.None && !p.called[name] {
			p.called[name] = true
			enter(p.Names[name].Funcs)
		}
	}
}

// Prove answers for the source lines of some probes: for every copy of them, listed or not.
func (p *Prover) Prove(probes []int32) Proof {
	if len(probes) == 0 || slices.ContainsFunc(probes, p.mayRun) {
		return Proof{}
	}
	if !p.examined {
		p.examined, p.doubt = true, p.examineWorld()
	}
	switch {
	case slices.ContainsFunc(probes, p.mayRun): // a library may call it
		return Proof{}
	case p.doubt != "":
		return Proof{Doubt: p.doubt}
	}
	if p.copies == nil {
		p.copies = findCopies(p.Program, p.entered)
	}
	for _, probe := range probes {
		if file := p.Files[p.Lines[probe].File]; libc.IsHeader(file) {
			return Proof{Doubt: "the system's libraries may have their own copy of " + filepath.Base(file)}
		}
		if p.copies.mayRun(probe) {
			return Proof{Doubt: "another copy of " + p.Place(p.Lines[probe]) + " may run"}
		}
	}
	return Proof{Unreachable: true}
}

func (p *Prover) mayRun(probe int32) bool { return p.entered[p.BlockOfProbe(probe)] }

// examineWorld finishes the walk, and returns why the world is not closed, or "".
func (p *Prover) examineWorld() string {
	if doubt := cmp.Or(p.unknownCode(), p.World.Foreign); doubt != "" {
		return doubt
	}
	names, doubt := p.libraries(p.World.Files)
	if doubt != "" {
		return doubt
	}
	// With no other code, and no look-up by name, only these libraries can use what a file exports.
	for _, text := range names {
		if name := p.Lookup(text); name != nil && name.Flags&graph.Exported != 0 {
			p.walk(name.Funcs)
		}
	}
	bringsCode := slices.Concat(libc.Loaders(), libc.Launchers())
	for i, name := range p.Names {
		mayBeCalled := p.called[i] || name.Flags&(graph.Escapes|graph.Unseen) != 0
		if mayBeCalled && name.Flags&graph.Local == 0 && slices.Contains(bringsCode, name.Text) {
			return "the program may run other code through " + name.Text
		}
	}
	return ""
}
