package move

import (
	"github.com/colorgo/colorgo/internal/search/query"
)

// repair takes the edge at which an input left its planned path, without touching the bytes
// that it was made for. This is how checksums and length fields catch up.
func repair(r *Request, p *Proposal) {
	if d := r.Edge; d.Event != nil {
		r.add(p, r.anyInput(r.toward(d.Event, d.To), true), Origin{Step: d.Step, To: d.To})
	}
}

// anyInput solves on the path, or else splices compared text, or else, if it may, drops the path.
func (r *Request) anyInput(wanted query.Goal, mayRelax bool) []byte {
	answer := r.solver().Solve(wanted)
	if r.Last = answer.Outcome; answer.Input != nil {
		return answer.Input
	}
	if input := r.spliced(wanted.Event); input != nil || !mayRelax || !r.Solver.HadPath(wanted.Event) {
		return input
	}
	return r.Solver.Relax(wanted).Input
}
