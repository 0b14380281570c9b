package move

// solve takes the edge and keeps the path up to it. It tries a few of the times that a loop passed the edge over.
func solve(r *Request, p *Proposal) {
	const instances = 3
	d, event := r.Edge, r.Edge.Event
	for attempt := range min(instances, len(d.Instances)) {
		if attempt > 0 {
			event = d.Instances[r.Random.IntN(len(d.Instances))]
		}
		if r.mayFlip(event) && r.add(p, r.note(d.Edge, r.solver().Solve(r.toward(event, d.To))), Origin{Step: event.Step, To: d.To}) {
			return
		}
	}
}
