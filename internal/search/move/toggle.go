package move

import (
	"github.com/colorgo/colorgo/internal/input"
	"github.com/colorgo/colorgo/internal/program/graph"
)

// toggle adds or drops each option and variable in turn. A program that reads
// its arguments by hand leaves no condition on their presence to solve.
func toggle(r *Request, p *Proposal) {
	layout := r.From.Trace.Layout
	for i, part := range layout {
		if part.Optional() && part.Kind != input.Message {
			values := layout.Split(r.From.Input)
			values[i].Absent = !values[i].Absent
			r.add(p, layout.Join(values), Origin{Step: graph.None, To: graph.None})
		}
	}
}
