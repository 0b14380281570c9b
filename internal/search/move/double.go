package move

// double answers a loop that keeps running out of input. The solver would give it room for a few more rounds each time.
func double(r *Request, p *Proposal) {
	const manyRounds = 64
	d, t := r.Edge, &r.From.Trace
	if d.Event == nil || !t.Span(d.Event.Label).Length || t.Wanted() <= len(t.Input) || len(t.Input) >= r.MaxLength ||
		d.To < 0 || r.From.Times(d.To) < manyRounds {
		return
	}
	part := t.PartToGrow(d.Event.Label, 0)
	r.add(p, t.Extended(part, min(t.Range(part).Len(), r.MaxLength-len(t.Input))), Origin{Step: d.Step, To: d.To})
}
