package move

// relax meets a condition that its path contradicts, by dropping the path. Repairs then mend what broke.
func relax(r *Request, p *Proposal) {
	if d := r.Edge; r.mayFlip(d.Event) && r.solver().HadPath(d.Event) {
		r.add(p, r.solver().Relax(r.toward(d.Event, d.To)).Input, Origin{Step: d.Step, To: d.To, OffPath: true})
	}
}
