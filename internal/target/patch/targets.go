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
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/internal/target"
)

// Plan is what to search for, given a patch.
type Plan struct {
	Targets []target.Target
	// Lines has an entry for each target.
	Lines []Line
	// Skipped lists the changed C and C++ files that have no code in the program.
	Skipped   []string
	Unchecked []Unchecked

	finder  *target.Finder
	planned map[string]bool
	// outside has the file for each of Skipped.
	outside []*File
}

// NewPlan looks a patch up in the program that should be built from its new version.
func NewPlan(files []File, finder *target.Finder) (*Plan, error) {
	p := &Plan{finder: finder, planned: map[string]bool{}}
	patched := map[int32]bool{}
	for i := range files {
		file := &files[i]
		if file.Deleted {
			continue
		}
		ids, err := file.resolve(finder)
		switch {
		case err != nil:
			return nil, err
		case len(ids) > 0:
			patched[ids[0]] = true
			p.addFile(file, ids)
		case file.commits != nil || file.hidden == hiddenSubmodule || file.hidden == hiddenOneSided && file.holdsCode(finder):
			p.doubt(file, file.hidden)
		case file.hidden == hiddenBinary && slices.Contains([]string{".a", ".o", ".so"}, path.Ext(file.name)):
			p.doubt(file, "it is machine code, which the program may link")
		case isSource(file.name) && (len(file.Changes) > 0 || file.hidden != "" || file.copied):
			p.Skipped, p.outside = append(p.Skipped, file.name), append(p.outside, file)
		}
	}
	for i := range files {
		if file := files[i]; file.Deleted || file.oldName != file.name && !file.copied {
			p.checkGone(file.before(), patched)
		}
	}
	return p, nil
}

func (p *Plan) doubt(file *File, reason string) {
	if entry := (Unchecked{File: file.name, Reason: reason}); !slices.Contains(p.Unchecked, entry) {
		p.Unchecked = append(p.Unchecked, entry)
	}
}

// checkGone doubts a deleted or renamed file that the program has, unless the patch also puts one in its place.
func (p *Plan) checkGone(file *File, patched map[int32]bool) {
	ids, _ := file.resolve(p.finder) // a deleted file is never ambiguous
	for _, id := range ids {
		own := p.finder.Files[id]
		s := readSource(own)
		if !patched[id] && (file.isVersion(s, '-') || s == nil && slices.Contains(p.finder.SameFiles(path.Join(file.root, file.name)), id)) {
			p.doubt(file, "the patch deletes or renames it, and the program has "+own+": was it built from the new version?")
		}
	}
}

// CheckSkipped doubts the skipped files that another compiler has built into the executable.
func (p *Plan) CheckSkipped(executable string) {
	if len(p.outside) == 0 {
		return
	}
	linked := withDebugLines(executable, p.finder.Files, p.outside)
	p.Skipped = nil
	for _, file := range p.outside {
		if linked[file] {
			p.doubt(file, "its changed lines are in the program, but were not compiled by colorgo cc")
		} else {
			p.Skipped = append(p.Skipped, file.name)
		}
	}
}

func (p *Plan) addFile(file *File, ids []int32) {
	if reason := cmp.Or(file.hidden, file.misfit(ids[0], p.finder)); reason != "" {
		p.doubt(file, reason)
	} else {
		p.addLines(file, ids)
	}
}

func (p *Plan) addLines(file *File, ids []int32) {
	code, changes := p.finder.CodeLines(ids), file.Changes
	if file.copied {
		changes = nil
		for _, number := range code {
			changes = append(changes, Change{Line: number})
		}
	}
	added := map[int32]bool{}
	for _, change := range changes {
		added[change.Line] = added[change.Line] || !change.Removal
	}
	for _, change := range changes {
		number := change.Line
		if change.Removal {
			number = successor(number, code, ids, p.finder)
		}
		place, probes := fmt.Sprintf("%s:%d", file.name, number), p.finder.Probes(ids, number)
		if err := p.finder.Untraced(ids, number); err != nil {
			p.doubt(file, strings.TrimPrefix(err.Error(), target.ErrUntraced.Error()+": "))
		} else if len(probes) > 0 && !p.planned[place] {
			p.planned[place] = true
			p.Targets = append(p.Targets, target.Target{Name: place, Steps: []target.Step{{Probes: probes}}})
			p.Lines = append(p.Lines, Line{File: file.name, Line: number, AfterRemoval: !added[number]})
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

var sourceExtensions = strings.Fields(".c .cc .cpp .cxx .c++ .cppm .ixx .h .hh .hpp .hxx .inc .inl .ipp .tcc .s")

func isSource(name string) bool {
	return slices.Contains(sourceExtensions, strings.ToLower(path.Ext(name)))
}
