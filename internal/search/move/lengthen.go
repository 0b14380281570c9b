package move

import "github.com/colorgo/colorgo/internal/program/graph"

// lengthen gives a scanner more text where its copy of a line or a token has ended, so that its next test has a label.
// Most tests without one are of something else, so an edge gets this ever less often.
func lengthen(r *Request, p *Proposal) {
	d := r.Edge
	if failures := r.Frontier.Edge(d.Edge).Failures(); d.Event != nil || failures&(failures-1) != 0 {
		return
	}
	if suspects := r.Blame(r.From.Path[d.Step], d.Side()); len(suspects) == 0 || !suspects[0].Certain {
		r.add(p, r.From.Lengthened(d.Step), Origin{Step: graph.None, To: graph.None})
	}
}
