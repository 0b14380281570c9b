package move

import "github.com/colorgo/colorgo/internal/trace"

// double answers a loop that keeps running out of input. The solver would give it room for a few more rounds each time.
func double(r *Request, p *Proposal) {
	const manyRounds = 64
	d, t := r.Edge, &r.From.Trace
	var label trace.Label
	onLength := t.IsThinned(d.Step, d.Step) // the test of so long a loop has no label
	if d.Event != nil {
		label, onLength = d.Event.Label, t.Span(d.Event.Label).Length
	}
	if !onLength || t.Wanted() <= len(t.Input) || len(t.Input) >= r.MaxLength || d.To < 0 || r.From.Times(d.To) < manyRounds {
		return
	}
	part := t.PartToGrow(label, 0)
	r.add(p, t.Extended(part, min(t.Range(part).Len(), r.MaxLength-len(t.Input))), Origin{Step: d.Step, To: d.To})
}
