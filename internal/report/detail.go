package report

import (
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search"
	"github.com/colorgo/colorgo/internal/target"
)

// DetailVersion is that of a stored [Detail]. Fields may be added without changing it.
const DetailVersion = 1

// Detail is the story of one target. It can be told without the program.
type Detail struct {
	Version int `json:"version"`
	// Place is the target's line, and Around is the source there when the search ran:
	// that line, with [AroundLines] before and after it.
	Place  Frame    `json:"place"`
	Around []string `json:"around,omitempty"`
	// Chain is the call stack at the target, or where the closest input turns away, outermost first.
	Chain []Link `json:"chain,omitempty"`
	// Ahead is the rest of the way to a target that was not reached. It starts in the function of Chain[Fork].
	Ahead []Link `json:"ahead,omitempty"`
	Fork  int    `json:"fork,omitempty"`
	History
	Approach []Milestone `json:"approach,omitempty"`
}

// Milestone is a run that got closer than any before it.
type Milestone struct {
	Seconds float64 `json:"seconds"`
	// Distance counts the branches that remain.
	Distance int   `json:"distance"`
	At       Frame `json:"at"`
}

// AroundLines is how many lines on each side of a target's are kept, to know it again in an edited file.
const AroundLines = 2

// NewDetail tells the story of a verdict on goal.
func NewDetail(p *graph.Program, goal *target.Target, verdict *search.Verdict, sources *Sources) *Detail {
	d := &Detail{Version: DetailVersion, History: newHistory(p, verdict)}
	for _, m := range verdict.Approach {
		d.Approach = append(d.Approach, Milestone{Seconds: m.Elapsed.Seconds(), Distance: m.Distance, At: NewFrame(p, m.Block)})
	}
	if len(goal.Steps) == 0 || len(goal.Place().Probes) == 0 {
		return d
	}
	d.Place = probeFrame(p, goal.Place().Probes[0])
	if verdict.Obstacle != nil {
		d.traceMiss(p, goal, verdict)
	} else {
		d.traceArrival(p, goal, verdict.Path)
	}
	d.Around = sources.Around(d.Place.File, d.Place.Line)
	return d
}

func probeFrame(p *graph.Program, probe int32) Frame {
	frame, line := NewFrame(p, p.BlockOfProbe(probe)), p.Lines[probe]
	frame.File, frame.Line = p.Files[line.File], line.Number
	return frame
}
