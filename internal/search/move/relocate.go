package move

import (
	"slices"

	"github.com/colorgo/colorgo/internal/search/frontier"
	"github.com/colorgo/colorgo/internal/trace"
)

// relocate serves inputs in which one field says where the next is. A query that changes such a field takes
// the later ones to stay where they were read, so each is then written where the program will look for it.
// It answers an input that has diverged.
func relocate(r *Request, p *Proposal) {
	const mostLoads = 256
	d, t := r.Edge, &r.From.Trace
	if !r.mayFlip(d.Event) || r.Frontier.Edge(d.Edge).Count(frontier.Diverged) == 0 {
		return
	}
	events := t.Events[:r.From.IndexOf(d.Event)+1]
	events = events[max(0, len(events)-4*mostLoads):]
	if !slices.ContainsFunc(events, isPinnedLoad) {
		return
	}
	solved := r.solver().SolveMoving(r.toward(d.Event, d.To)).Input
	if len(solved) != len(t.Input) {
		return
	}
	moved, changed := slices.Clone(solved), false
	for i := range events {
		load := &events[i]
		if !isPinnedLoad(*load) {
			continue
		}
		address, known := r.Solver.ValueOf(load.Label, solved)
		shift, from := int(int64(address-load.Value)), loadedOffset(t, events[i:])
		if to := from + shift; known && shift != 0 && from >= 0 && to >= 0 && to <= len(moved)-int(load.Size) {
			copy(moved[to:], solved[from:from+int(load.Size)])
			changed = true
		}
	}
	if changed {
		r.add(p, moved, Origin{Step: d.Step, To: d.To, OffPath: true})
	}
}

func isPinnedLoad(event trace.Event) bool { return event.Kind == trace.Pin && event.Use == trace.Load }

// loadedOffset guesses where in the input the first of events has loaded from, by the first test of so many bytes, or returns -1.
func loadedOffset(t *trace.Trace, events []trace.Event) int {
	const lookAhead = 4
	for _, next := range events[1:min(len(events), 1+lookAhead)] {
		if span := t.Span(next.Label); next.Kind != trace.Pin && span.Last-span.First+1 == int32(events[0].Size) && int(span.Last) < len(t.Input) {
			return int(span.First)
		}
	}
	return -1
}
