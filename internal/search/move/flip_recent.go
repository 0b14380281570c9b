package move

import (
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/query"
	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/trace"
)

// flipRecent flips one of the last choices that the input made before the edge or the place.
// A value that does not depend on the input was usually settled by one of those.
func flipRecent(r *Request, p *Proposal) {
	const attempts = 3
	var step int32
	if r.Edge != nil {
		step = r.Edge.Step
	} else {
		step = r.Visits[0]
	}
	events := r.From.Trace.Events[:r.From.FirstEventAt(step)]
	skip, left, lengths := 0, attempts, 0
	if r.Bold {
		skip = r.Random.IntN(1 << r.Random.IntN(5))
	}
	for i := len(events) - 1; i >= 0 && left > 0; i-- {
		event := &events[i]
		span := r.From.Trace.Span(event.Label)
		if span.First > span.Last && run.IsCondition(event) {
			if lengths++; lengths > attempts { // a loop that copies the input tests its length for each byte
				continue
			}
		}
		if !run.IsCondition(event) {
			continue
		} else if skip--; skip >= 0 {
			continue
		}
		left--
		if to := r.otherCase(event); r.mayFlip(event) {
			input := r.anyInput(r.toward(event, to), false)
			if r.add(p, input, Origin{Step: event.Step, To: to, OffPath: r.Last != query.Sat}) {
				return
			}
		}
	}
}

// otherCase picks at random a successor that a switch did not take. For other events it is None.
func (r *Request) otherCase(event *trace.Event) int32 {
	if path := r.From.Path; event.Kind == trace.Switch && int(event.Step)+1 < len(path) {
		if edges := r.Successors(path[event.Step]); len(edges) > 0 {
			if to := edges[r.Random.IntN(len(edges))].To; to != path[event.Step+1] {
				return to
			}
		}
	}
	return graph.None
}
