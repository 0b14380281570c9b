// Package graphtest builds small graphs for tests, from a line of text for each function:
//
//	main: call ok 1 | branch 2 3 | call * 3 | return
//
// Blocks are numbered from 0 in each function. A call names its callee, or * for a pointer.
// A function's name may be preceded by "static", "escaping", "startup", "shutdown", "exported" or "unseen".
package graphtest

import (
	"slices"
	"strconv"
	"strings"

	"github.com/colorgo/colorgo/internal/program/graph"
)

var (
	ends = map[string]graph.End{
		"jump": graph.EndJump, "branch": graph.EndBranch, "switch": graph.EndSwitch, "call": graph.EndCall,
		"return": graph.EndReturn, "resume": graph.EndResume, "unreachable": graph.EndUnreachable,
	}
	flags = map[string]graph.SymbolFlags{
		"static": graph.Local, "escaping": graph.Escapes, "startup": graph.Startup, "shutdown": graph.Shutdown,
		"exported": graph.Exported, "unseen": graph.Unseen,
	}
)

// Module builds one file's graph. Its n-th block, counting from 0, is on line 10*(n+1),
// and a function begins on the line before its first block.
func Module(file string, functions ...string) *graph.Module {
	m := &graph.Module{Files: []string{file}}
	for _, char := range file {
		m.Hash = m.Hash*31 + uint64(char)
	}
	for _, function := range functions {
		head, body, _ := strings.Cut(function, ":")
		words := strings.Fields(head)
		name := words[len(words)-1]
		defined := &m.Symbols[symbol(m, name)]
		defined.Func = int32(len(m.Funcs))
		for _, word := range words {
			defined.Flags |= flags[word]
		}
		blocks := strings.Split(body, "|")
		m.Funcs = append(m.Funcs, graph.Func{Name: name, Line: 10*int32(len(m.Blocks)) + 9, Entry: int32(len(m.Blocks)), NumBlocks: int32(len(blocks))})
		for _, block := range blocks {
			addBlock(m, strings.Fields(block))
		}
	}
	return m
}

// Program links one module.
func Program(functions ...string) *graph.Program {
	return graph.Link([]*graph.Module{Module("/src/test.c", functions...)})
}

func symbol(m *graph.Module, name string) int32 {
	id := slices.IndexFunc(m.Symbols, func(s graph.Symbol) bool { return s.Name == name })
	if id < 0 {
		id = len(m.Symbols)
		m.Symbols = append(m.Symbols, graph.Symbol{Name: name, Func: graph.None})
	}
	return int32(id)
}

func addBlock(m *graph.Module, words []string) {
	block := graph.Block{
		Func: int32(len(m.Funcs) - 1), End: ends[words[0]], Callee: graph.None,
		FirstEdge: int32(len(m.Edges)), FirstLine: int32(len(m.Lines)), NumLines: 1,
	}
	if words = words[1:]; block.End == graph.EndCall {
		if words[0] != "*" {
			block.Callee = symbol(m, words[0])
		}
		words = words[1:]
	}
	for i, word := range words {
		to, err := strconv.Atoi(word)
		if err != nil {
			panic(err)
		}
		edge := graph.Edge{To: m.Funcs[block.Func].Entry + int32(to)}
		if block.End == graph.EndSwitch {
			edge.Case = uint64(i)
		}
		m.Edges = append(m.Edges, edge)
	}
	block.NumEdges = int32(len(words))
	m.Blocks = append(m.Blocks, block)
	m.Lines = append(m.Lines, graph.Line{Number: 10 * int32(len(m.Blocks))})
}
