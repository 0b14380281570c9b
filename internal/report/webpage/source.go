package webpage

import (
	"maps"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/internal/report"
)

const (
	// linesNear bounds what is shown of a long function, on each side of the line that matters.
	linesNear   = 120
	longestLine = 300
)

// excerpts collects the lines that a page shows. The zero value is empty.
type excerpts struct {
	sources report.Sources
	wanted  map[string]map[int32]bool
}

func (e *excerpts) add(file string, first, last int32) {
	last = min(last, int32(len(e.sources.Lines(file))))
	for line := max(first, 1); line <= last; line++ {
		if e.wanted == nil {
			e.wanted = map[string]map[int32]bool{}
		}
		if e.wanted[file] == nil {
			e.wanted[file] = map[int32]bool{}
		}
		e.wanted[file][line] = true
	}
}

func (e *excerpts) addTarget(view *targetView) {
	if view.Reason != nil {
		for _, evidence := range view.Reason.Evidence {
			e.add(evidence.File, evidence.Line, evidence.Line)
		}
	}
	d := view.Detail
	if d == nil {
		return
	}
	now := e.sources.Around(d.Place.File, d.Place.Line)
	view.Stale = now != nil && d.Around != nil && !slices.Equal(now, d.Around)
	e.add(d.Place.File, d.Place.Line-report.AroundLines, d.Place.Line+report.AroundLines)
	for _, link := range slices.Concat(d.Chain, d.Ahead) {
		e.add(link.File, max(link.First, link.Line-linesNear), min(link.Last, link.Line+linesNear))
	}
	for _, edit := range d.Edits {
		if at := edit.Branch; at != nil {
			e.add(at.File, at.Line, at.Line)
		}
	}
}

// highlight returns the tokens of each wanted line. Runs of lines are read together, for their comments' sake.
func (e *excerpts) highlight() (map[string]map[int32][]string, error) {
	files := map[string]map[int32][]string{}
	for file, wanted := range e.wanted {
		files[file] = map[int32][]string{}
		for _, first := range slices.Sorted(maps.Keys(wanted)) {
			if wanted[first-1] {
				continue
			}
			var run []string
			for line := first; wanted[line]; line++ {
				run = append(run, printable(e.sources.Lines(file)[line-1]))
			}
			lines, err := tokenise(run)
			if err != nil {
				return nil, err
			}
			for i, tokens := range lines {
				files[file][first+int32(i)] = tokens
			}
		}
	}
	return files, nil
}

// printable spells out a line's control characters, but keeps its tabs.
func printable(line string) string {
	parts := strings.Split(report.Clip(line, longestLine), "\t")
	for i, part := range parts {
		parts[i] = report.Plain(part)
	}
	return strings.Join(parts, "\t")
}
