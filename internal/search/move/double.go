package move

import (
	"bytes"
	"slices"
)

// double answers a loop that keeps running out of input. The solver would give it room for a few more rounds each time.
func double(r *Request, p *Proposal) {
	const manyRounds = 64
	d, t := r.Edge, &r.From.Trace
	if d.Event == nil || !t.Span(d.Event.Label).Length || t.Wanted() <= len(t.Input) || len(t.Input) >= r.MaxLength ||
		d.To < 0 || r.From.Times(d.To) < manyRounds {
		return
	}
	filler := bytes.Repeat([]byte{t.Filler()}, min(len(t.Input), r.MaxLength-len(t.Input)))
	r.add(p, slices.Concat(t.Input, filler), Origin{Step: d.Step, To: d.To})
}
