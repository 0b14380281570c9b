package graph

import (
	"fmt"
	"path/filepath"
	"slices"
	"sort"
	"sync"
)

// Program is the graph of an executable and its shared libraries, in one numbering.
type Program struct {
	Code
	Files []string
	// Checksums lists, for each file, the CRC-32 of each text that it had when a module was compiled.
	Checksums map[int32][]uint32
	// Names has one entry for each symbol as the linker sees it. A block's Callee indexes it.
	Names []Name
	Units []Unit
	// World tells what may run besides this graph.
	World World

	global    map[string]int32
	runOn     []runOn
	runOnOnce sync.Once
}

// Name is a linked symbol.
type Name struct {
	Text string
	// Funcs lists every copy of the function: inline and weak functions have
	// several, and any of them may run. It is empty for data and for outside code.
	Funcs []int32
	Flags SymbolFlags
}

// VirtualTablePrefix begins the names of the virtual tables of C++.
const VirtualTablePrefix = "_ZTV"

// Unit says where a module's numbers begin in the program.
type Unit struct {
	Hash                             uint64
	FirstFunc, FirstBlock, FirstLine int32
	NumFuncs, NumBlocks, NumLines    int32

	names []int32 // by the module's symbol
	flow  []byte
}

// Link joins modules. A module that occurs twice is taken once.
func Link(modules []*Module) *Program {
	p := &Program{Checksums: map[int32][]uint32{}, global: map[string]int32{}}
	var blocks, edges, lines int
	for _, m := range modules {
		blocks, edges, lines = blocks+len(m.Blocks), edges+len(m.Edges), lines+len(m.Lines)
	}
	p.Blocks, p.Edges, p.Lines = make([]Block, 0, blocks), make([]Edge, 0, edges), make([]Line, 0, lines)
	seen, files := map[uint64]bool{}, map[string]int32{}
	for _, m := range modules {
		if !seen[m.Hash] {
			seen[m.Hash] = true
			p.add(m, p.internFiles(m, files))
		}
	}
	return p
}

func (p *Program) internFiles(m *Module, known map[string]int32) []int32 {
	ids := make([]int32, len(m.Files))
	for i, path := range m.Files {
		ids[i] = intern(&p.Files, known, path)
	}
	for i, sum := range m.Checksums[:min(len(m.Checksums), len(ids))] {
		if sum != 0 && !slices.Contains(p.Checksums[ids[i]], sum) {
			p.Checksums[ids[i]] = append(p.Checksums[ids[i]], sum)
		}
	}
	return ids
}

// intern returns the position of text in list, adding it if it is new.
func intern(list *[]string, known map[string]int32, text string) int32 {
	id, ok := known[text]
	if !ok {
		id = int32(len(*list))
		known[text] = id
		*list = append(*list, text)
	}
	return id
}

func (p *Program) add(m *Module, files []int32) {
	unit := Unit{
		Hash:      m.Hash,
		FirstFunc: int32(len(p.Funcs)), FirstBlock: int32(len(p.Blocks)), FirstLine: int32(len(p.Lines)),
		NumFuncs: int32(len(m.Funcs)), NumBlocks: int32(len(m.Blocks)), NumLines: int32(len(m.Lines)),
		flow: m.Flow,
	}
	for _, symbol := range m.Symbols {
		unit.names = append(unit.names, p.addSymbol(symbol, unit.FirstFunc))
	}
	for _, fn := range m.Funcs {
		fn.Entry += unit.FirstBlock
		if fn.File != None {
			fn.File = files[fn.File]
		}
		p.Funcs = append(p.Funcs, fn)
	}
	for _, block := range m.Blocks {
		block.Func += unit.FirstFunc
		block.FirstEdge += int32(len(p.Edges))
		block.FirstLine += unit.FirstLine
		if block.End == EndCall && block.Callee != None {
			block.Callee = unit.names[block.Callee]
		} else {
			block.Callee = None
		}
		p.Blocks = append(p.Blocks, block)
	}
	for _, edge := range m.Edges {
		p.Edges = append(p.Edges, Edge{To: edge.To + unit.FirstBlock, Case: edge.Case})
	}
	for _, line := range m.Lines {
		p.Lines = append(p.Lines, Line{File: files[line.File], Number: line.Number})
	}
	p.Units = append(p.Units, unit)
}

func (p *Program) addSymbol(symbol Symbol, firstFunc int32) int32 {
	id, known := p.global[symbol.Name]
	if local := symbol.Flags&Local != 0; local || !known {
		id = int32(len(p.Names))
		p.Names = append(p.Names, Name{Text: symbol.Name})
		if !local {
			p.global[symbol.Name] = id
		}
	}
	name := &p.Names[id]
	name.Flags |= symbol.Flags
	if symbol.Func != None {
		name.Funcs = append(name.Funcs, firstFunc+symbol.Func)
	}
	return id
}

// Lookup returns the symbol that is not local and has this name, or nil.
func (p *Program) Lookup(name string) *Name {
	if id, ok := p.global[name]; ok {
		return &p.Names[id]
	}
	return nil
}

// CalleeName returns the name that a block calls directly, or "".
func (p *Program) CalleeName(block int32) string {
	if callee := p.Blocks[block].Callee; callee != None {
		return p.Names[callee].Text
	}
	return ""
}

// BlockOfProbe returns the block that holds a line's probe.
func (p *Program) BlockOfProbe(probe int32) int32 {
	return int32(sort.Search(len(p.Blocks), func(i int) bool {
		return p.Blocks[i].FirstLine+p.Blocks[i].NumLines > probe
	}))
}

// LineOf returns the line at which a block ends, or failing that, the line of its function.
func (p *Program) LineOf(block int32) Line {
	if lines := p.LinesOf(block); len(lines) > 0 {
		return lines[len(lines)-1]
	}
	fn := p.FuncOf(block)
	return Line{File: fn.File, Number: fn.Line}
}

// Place spells a line as "name.c:12".
func (p *Program) Place(line Line) string {
	if line.File == None {
		return "?"
	}
	return fmt.Sprintf("%s:%d", filepath.Base(p.Files[line.File]), line.Number)
}
