package move

import (
	"github.com/colorgo/colorgo/internal/program/distance"
	"github.com/colorgo/colorgo/internal/trace"
)

// leaveColour is the ColorGo paper's move: a query only where the run left the colour.
func leaveColour(r *Request, p *Proposal) { solveColoured(r, p, false) }

// everyColouredEdge is the paper's baseline.
func everyColouredEdge(r *Request, p *Proposal) { solveColoured(r, p, true) }

// solveColoured solves for coloured edges that the run passed over. One that is unsat is dropped for this path alone.
func solveColoured(r *Request, p *Proposal, everywhere bool) {
	g, _ := r.Stage(r.From, r.Target)
	along, t := r.Along(r.From, g), &r.From.Trace
	for i := range t.Events {
		event := &t.Events[i]
		if event.Kind != trace.Branch && event.Kind != trace.Switch || int(event.Step)+1 >= len(t.Path) || r.Solver.Context.Err() != nil {
			continue
		}
		taken := t.Path[event.Step+1]
		coloured := func(block int32) bool { return along.LocalDistance(event.Step, block) != distance.Far }
		if !everywhere && coloured(taken) {
			continue
		}
		for _, edge := range r.Successors(t.Path[event.Step]) {
			if edge.To != taken && coloured(edge.To) {
				wanted := r.solver().Toward(event, edge.To)
				wanted.MayShrink = true
				r.add(p, r.note(edge.To, r.Solver.Solve(wanted)), Origin{Step: event.Step, To: edge.To})
			}
		}
	}
}
