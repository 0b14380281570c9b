package webpage

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/colorgo/colorgo/internal/report"
)

const (
	mostBlockers = 200
	// mostMarked bounds the lines whose source the files show, and linesAround is their context.
	mostMarked  = 20000
	linesAround = 2
)

// overview is what the page opens on.
type overview struct {
	Faults   []fault          `json:"faults"`
	Blockers []report.Blocker `json:"blockers"`
	Coverage *report.Coverage `json:"coverage,omitempty"`
	// Files has those with the most missed lines first.
	Files []fileView `json:"files"`
}

type fault struct {
	Kind  string         `json:"kind"`
	Place string         `json:"place"`
	Input string         `json:"input"`
	Stack []report.Frame `json:"stack"`
	Old   string         `json:"old,omitempty"`
	// Replay is the only field that is not read from hunt.json or patch.json.
	Replay string `json:"replay"`
}

type fileView struct {
	Path    string  `json:"path"`
	Covered []int32 `json:"covered"`
	Missed  []int32 `json:"missed"`
}

func newOverview(results Results, targets []targetView) (*overview, error) {
	r := results.Report
	if len(targets) <= 1 && r.Coverage == nil && results.Faults == nil {
		return nil, nil
	}
	var examined struct{ Findings, Crashes []fault }
	if results.Faults != nil {
		if err := json.Unmarshal(results.Faults, &examined); err != nil {
			return nil, fmt.Errorf("the list of faults is damaged: %w", err)
		}
	}
	o := &overview{Faults: append(examined.Crashes, examined.Findings...), Blockers: r.Blockers[:min(len(r.Blockers), mostBlockers)], Coverage: r.Coverage}
	for _, c := range r.Crashes {
		if results.Faults == nil && len(c.Stack) > 0 {
			o.Faults = append(o.Faults, fault{Kind: fmt.Sprint("crash: ", syscall.Signal(c.Status)), Place: c.Stack[0].Place(), Input: c.Input, Stack: c.Stack})
		}
	}
	for i := range o.Faults {
		o.Faults[i].Replay = r.ReplayCommand(filepath.Join(results.Dir, o.Faults[i].Input))
	}
	if isHunt := examined.Findings != nil; !isHunt { // whose misses say nothing of coverage
		o.Files = filesOf(results.Lcov, targets)
	}
	return o, nil
}

func filesOf(lcov []byte, targets []targetView) (files []fileView) {
	indexOf := map[string]int{}
	add := func(path string, line int32, covered bool) {
		if _, known := indexOf[path]; !known {
			indexOf[path], files = len(files), append(files, fileView{Path: path, Covered: []int32{}, Missed: []int32{}})
		}
		if file := &files[indexOf[path]]; covered {
			file.Covered = append(file.Covered, line)
		} else {
			file.Missed = append(file.Missed, line)
		}
	}
	path := ""
	for record := range strings.Lines(string(lcov)) {
		var line, count int32
		if name, ok := strings.CutPrefix(record, "SF:"); ok {
			path = strings.TrimRight(name, "\r\n")
		} else if _, err := fmt.Sscanf(record, "DA:%d,%d", &line, &count); err == nil {
			add(path, line, count > 0)
		}
	}
	for i := range targets {
		if d := targets[i].Detail; d != nil && d.Place.File != "" {
			add(d.Place.File, d.Place.Line, targets[i].Found())
		}
	}
	slices.SortStableFunc(files, func(a, b fileView) int { return cmp.Compare(len(b.Missed), len(a.Missed)) })
	return files
}

func (e *excerpts) addOverview(o *overview) {
	for _, f := range o.Faults {
		for _, frame := range f.Stack {
			e.add(frame.File, frame.Line, frame.Line)
		}
	}
	for _, b := range o.Blockers {
		e.add(b.File, b.Line, b.Line)
	}
	room := mostMarked
	for _, file := range o.Files {
		lines := slices.Concat(file.Missed, file.Covered)
		lines = lines[:min(len(lines), room)]
		for _, line := range lines {
			e.add(file.Path, line-linesAround, line+linesAround)
		}
		room -= len(lines)
	}
}
