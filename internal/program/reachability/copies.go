package reachability

import (
	"os"
	"path/filepath"
	"syscall"

	"github.com/colorgo/colorgo/internal/program/graph"
)

// copies knows which source lines may run, under whatever path they were compiled.
type copies struct {
	*graph.Program
	source []int32 // by file: the first that may be the same
	lines  map[graph.Line]bool
	// headers holds the first lines of the functions that may run.
	headers map[graph.Line]bool
	// lineless names the functions that may run and were compiled without lines, as nodebug has it.
	lineless map[string]bool
}

func findCopies(p *graph.Program, entered []bool) *copies {
	c := &copies{
		Program: p, source: sameSources(p.Files),
		lines: map[graph.Line]bool{}, headers: map[graph.Line]bool{}, lineless: map[string]bool{},
	}
	for block := range int32(len(p.Blocks)) {
		if !entered[block] {
			continue
		}
		for _, line := range p.LinesOf(block) {
			c.lines[c.canonical(line)] = true
		}
		switch fn := p.FuncOf(block); {
		case fn.Entry != block:
		case fn.File == graph.None:
			c.lineless[fn.Name] = true
		default:
			c.headers[c.canonical(graph.Line{File: fn.File, Number: fn.Line})] = true
		}
	}
	return c
}

func (c *copies) canonical(line graph.Line) graph.Line {
	return graph.Line{File: c.source[line.File], Number: line.Number}
}

// mayRun also counts a copy of the probe's function, where other flags may have left the line without a probe.
func (c *copies) mayRun(probe int32) bool {
	fn := c.FuncOf(c.BlockOfProbe(probe))
	return c.lines[c.canonical(c.Lines[probe])] || c.lineless[fn.Name] ||
		fn.File != graph.None && c.headers[c.canonical(graph.Line{File: fn.File, Number: fn.Line})]
}

// sameSources gives equal numbers to paths that may name one file. Links are found on disk. A path
// that is not there, as after -ffile-prefix-map or a move, may be any file of its base name.
func sameSources(paths []string) []int32 {
	type identity struct {
		device, inode uint64
		base          string
	}
	identities, missing := make([]identity, len(paths)), map[string]bool{}
	for i, path := range paths {
		if info, err := os.Stat(path); err == nil {
			status := info.Sys().(*syscall.Stat_t)
			identities[i] = identity{device: status.Dev, inode: status.Ino}
		} else {
			missing[filepath.Base(path)] = true
		}
	}
	renamed := map[identity]identity{}
	for i, path := range paths {
		if base := filepath.Base(path); missing[base] && identities[i] == (identity{}) {
			identities[i] = identity{base: base}
		} else if missing[base] {
			renamed[identities[i]] = identity{base: base}
		}
	}
	source, first := make([]int32, len(paths)), map[identity]int32{}
	for i, id := range identities {
		if other, ok := renamed[id]; ok {
			id = other
		}
		if _, ok := first[id]; !ok {
			first[id] = int32(i)
		}
		source[i] = first[id]
	}
	return source
}
