package convert

import (
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/search"
	"github.com/colorgo/colorgo/internal/target"
)

// NewDetail tells the story of a verdict on goal. A brief one has, of each caller, only the line of its call.
func NewDetail(p *graph.Program, goal *target.Target, verdict *search.Verdict, sources *report.Sources, brief bool) *report.Detail {
	d := &report.Detail{Version: report.DetailVersion, History: newHistory(p, verdict)}
	for _, m := range verdict.Approach {
		d.Approach = append(d.Approach, report.Milestone{Seconds: m.Elapsed.Seconds(), Distance: m.Distance, At: NewFrame(p, m.Block)})
	}
	if len(goal.Steps) == 0 || len(goal.Place().Probes) == 0 {
		return d
	}
	d.Place = probeFrame(p, goal.Place().Probes[0])
	if verdict.Obstacle != nil {
		traceMiss(d, p, goal, verdict, brief)
	} else {
		traceArrival(d, p, goal, verdict.Path, brief)
	}
	d.Around = sources.Around(d.Place.File, d.Place.Line)
	return d
}

func probeFrame(p *graph.Program, probe int32) report.Frame {
	frame, line := NewFrame(p, p.BlockOfProbe(probe)), p.Lines[probe]
	frame.File, frame.Line = p.Files[line.File], line.Number
	return frame
}
