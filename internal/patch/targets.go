// Package patch turns a diff into targets, and tells which of them inputs cover.
//
// Every added line that has code is a target. Where code was only removed, the
// target is the line of the same function that now runs in its place:
//
//	 n = read_length(p);
//	-if (n > room) return -1;
//	 copy(out, p, n);            <- a target
//	+log_copy(n);                <- a target
//	+/* a comment */
package patch

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/internal/target"
	"github.com/colorgo/colorgo/internal/textfile"
)

// Plan is what to search for, given a patch.
type Plan struct {
	Targets []target.Target
	// Lines has an entry for each target.
	Lines []Line
	// Skipped lists the changed C and C++ files that have no code in the program.
	Skipped []string
	Notes   []string
}

// NewPlan looks a patch up in the program that was built from its new version.
func NewPlan(files []File, finder *target.Finder) (*Plan, error) {
	p := &Plan{}
	planned := map[string]bool{}
	for _, file := range files {
		if file.Deleted || len(file.Changes) == 0 {
			continue
		}
		name := displayName(file.Path)
		ids, err := resolve(file, finder)
		switch {
		case err != nil:
			return nil, err
		case len(ids) == 0 && isSource(name):
			p.Skipped = append(p.Skipped, name)
		case len(ids) > 0:
			if source := readLines(finder.Files[ids[0]]); source != nil && !agrees(file, source) {
				p.Notes = append(p.Notes, fmt.Sprintf("%s does not have the patch's lines where the patch puts them: "+
					"was the program built from the new version?", finder.Files[ids[0]]))
			}
			p.addFile(name, file.Changes, ids, finder, planned)
		}
	}
	return p, nil
}

func (p *Plan) addFile(name string, changes []Change, ids []int32, finder *target.Finder, planned map[string]bool) {
	added := map[int32]bool{}
	for _, change := range changes {
		added[change.Line] = added[change.Line] || !change.Removal
	}
	code := finder.CodeLines(ids)
	for _, change := range changes {
		number := change.Line
		if change.Removal {
			number = successor(number, code, ids, finder)
		}
		place, probes := fmt.Sprintf("%s:%d", name, number), finder.Probes(ids, number)
		if len(probes) > 0 && !planned[place] {
			planned[place] = true
			p.Targets = append(p.Targets, target.Target{Name: place, Steps: []target.Step{{Probes: probes}}})
			p.Lines = append(p.Lines, Line{File: name, Line: number, AfterRemoval: !added[number]})
		}
	}
}

// successor returns the first line with code from a given one on, or zero if that is in a function that begins later.
func successor(line int32, code, ids []int32, finder *target.Finder) int32 {
	at, _ := slices.BinarySearch(code, line)
	if at == len(code) || finder.Funcs[finder.FuncOfProbe(finder.Probes(ids, code[at])[0])].Line >= line {
		return 0
	}
	return code[at]
}

// displayName drops the "b/" that git puts before a path.
func displayName(written string) string {
	if prefix, rest, _ := strings.Cut(written, "/"); len(prefix) == 1 && strings.Contains("abciwo", prefix) && rest != "" {
		return rest
	}
	return written
}

// resolve returns the program's names for a changed file, or none. A name alone proves nothing,
// since tests/util.c is not src/util.c: the whole path must fit, or else the text.
func resolve(file File, finder *target.Finder) ([]int32, error) {
	ids, shared := finder.Closest(file.Path)
	unmatched := strings.Count(path.Clean(file.Path), "/") + 1 - shared
	if unmatched <= 1 && finder.OneFile(ids) && (unmatched == 0 || displayName(file.Path) != file.Path) {
		return ids, nil
	}
	showsText := slices.ContainsFunc(file.Changes, func(c Change) bool { return c.Text != "" })
	ids = slices.DeleteFunc(ids, func(id int32) bool {
		source := readLines(finder.Files[id])
		if source == nil || !showsText {
			return unmatched > 1 // diff -r begins each path with a folder of its own
		}
		return !agrees(file, source)
	})
	if len(ids) > 0 && !finder.OneFile(ids) {
		return nil, fmt.Errorf("%s could be %s or %s; make the diff from a higher folder",
			file.Path, finder.Files[ids[0]], finder.Files[ids[len(ids)-1]])
	}
	return ids, nil
}

// readLines returns nil if the source is not on this machine.
func readLines(name string) []string {
	data, _ := os.ReadFile(name)
	text, err := textfile.Decode(data)
	if err != nil {
		return nil
	}
	return strings.Split(text, "\n")
}

func agrees(file File, source []string) bool {
	return !slices.ContainsFunc(file.Changes, func(c Change) bool {
		return !c.Removal && (c.Line < 1 || int(c.Line) > len(source) || !slices.Equal(strings.Fields(source[c.Line-1]), strings.Fields(c.Text)))
	})
}

func isSource(name string) bool {
	return slices.Contains([]string{".c", ".cc", ".cpp", ".cxx", ".c++", ".h", ".hh", ".hpp", ".hxx", ".inc", ".inl"}, strings.ToLower(path.Ext(name)))
}
