// Package cover aims a search at the lines that a corpus does not execute, and tells what became of them.
//
// Lines that can only run together share one target, which only steers:
//
//	if (magic == 0x5eed) {      a seed runs this
//	    n = read_length(p);     a target
//	    use(n);                 counted with it
//
// Afterwards the search's inputs are run again, and those that add a line are the new corpus.
package cover

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/target"
)

// scope numbers the lines that count, in the order of their files and numbers.
type scope struct {
	lines []graph.Line
	// probes lists each line's, and lineOf gives each probe's line, or None.
	probes [][]int32
	lineOf []int32
}

// newScope takes the lines that names stand for, or with none, all but those of system headers.
func newScope(finder *target.Finder, names []string) (*scope, error) {
	wanted := map[graph.Line]bool{}
	for _, name := range names {
		probes, err := probesOf(finder, name)
		if err != nil {
			return nil, err
		}
		for _, probe := range probes {
			wanted[finder.Lines[probe]] = true
		}
	}
	system := make([]bool, len(finder.Files))
	for file, name := range finder.Files {
		system[file] = target.IsSystemHeader(name)
	}
	probes := map[graph.Line][]int32{}
	for i := range finder.Blocks {
		block := &finder.Blocks[i]
		for probe := block.FirstLine; probe < block.FirstLine+block.NumLines && !finder.Funcs[block.Func].Untraced; probe++ {
			if line := finder.Lines[probe]; line.Number > 0 && (wanted[line] || len(names) == 0 && !system[line.File]) {
				probes[line] = append(probes[line], probe)
			}
		}
	}
	if len(probes) == 0 {
		return nil, errors.New("there is no line to cover: was the program compiled with line information?")
	}
	s := &scope{lineOf: slices.Repeat([]int32{graph.None}, len(finder.Lines))}
	s.lines = slices.SortedFunc(maps.Keys(probes), func(a, b graph.Line) int {
		return cmp.Or(strings.Compare(finder.Files[a.File], finder.Files[b.File]), cmp.Compare(a.Number, b.Number))
	})
	for i, line := range s.lines {
		s.probes = append(s.probes, probes[line])
		for _, probe := range probes[line] {
			s.lineOf[probe] = int32(i)
		}
	}
	return s, nil
}

var endsInLines = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`:\d+(-\d+)?$`) })

// probesOf reads a name as lines, a file, a folder or a function, in that order.
func probesOf(finder *target.Finder, name string) (probes []int32, err error) {
	if endsInLines().MatchString(name) {
		lines, err := finder.Range(name)
		if err != nil {
			return nil, err
		}
		for i := range lines {
			probes = append(probes, lines[i].Place().Probes...)
		}
		return probes, nil
	}
	files, fileErr := finder.File(name)
	if fileErr != nil {
		files = filesUnder(finder, name)
	}
	for _, file := range files {
		for _, line := range finder.CodeLines([]int32{file}) {
			probes = append(probes, finder.Probes([]int32{file}, line)...)
		}
	}
	switch {
	case len(files) > 0:
		return probes, nil
	case strings.ContainsAny(name, "./"):
		return nil, fileErr
	}
	entered, err := finder.Function(name)
	if err != nil {
		return nil, fmt.Errorf("%w; nor is it a file or a folder of the program", err)
	}
	for _, probe := range entered.Place().Probes {
		probes = append(probes, finder.ProbesOfFunc(finder.FuncOfProbe(probe))...)
	}
	return probes, nil
}

// filesUnder prefers the folder on this machine to those whose paths only end alike.
func filesUnder(finder *target.Finder, folder string) (files []int32) {
	whole, _ := filepath.Abs(folder) // without it, only the tail is tried
	for _, holds := range []func(file string) bool{
		func(file string) bool { return whole != "" && strings.HasPrefix(file, whole+"/") },
		func(file string) bool { return strings.Contains(file, path.Clean("/"+folder)+"/") },
	} {
		for id, file := range finder.Files {
			if holds(file) {
				files = append(files, int32(id))
			}
		}
		if len(files) > 0 {
			break
		}
	}
	return files
}
