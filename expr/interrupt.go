package expr

const (
	// nodeBytes is about what a node takes, with its facts and its slots.
	nodeBytes = 128
	// interruptPeriod is how many terms are simplified between two calls of an [Interrupt].
	interruptPeriod = 256
)

// Interrupt is called now and then during work whose cost the number of nodes does not bound: rewriting,
// and arithmetic on more than 64 bits. It is told about how many bytes the pool and the evaluator at work
// hold. It may panic to abandon the work, which leaves both usable.
type Interrupt func(bytes int)

// SetInterrupt installs f, which may be nil, and returns the one that it replaces.
func (p *Pool) SetInterrupt(f Interrupt) (previous Interrupt) {
	previous, p.interrupt = p.interrupt, f
	return previous
}

// Bytes returns about how much memory the pool's expressions take.
func (p *Pool) Bytes() int { return nodeBytes*len(p.nodes) + p.bigBytes }

func (p *Pool) poll(otherBytes int) {
	if p.interrupt == nil {
		return
	}
	depth := p.depth
	p.depth = 0 // a panic ends all the rewrites in progress
	p.interrupt(p.Bytes() + otherBytes)
	p.depth = depth
}

// Truncate forgets the nodes built since Len returned length, and so begins a new generation.
func (p *Pool) Truncate(length int) {
	p.generation++
	// From the newest, so that no probe sequence is cut before its node is gone.
	for n := len(p.nodes) - 1; n >= length; n-- {
		if t := &p.nodes[n].term; t.op != Var {
			*p.slotOf(t) = 0
		}
	}
	p.nodes, p.facts = p.nodes[:length], p.facts[:length]
	for last := len(p.bigs) - 1; last >= 0 && int(p.bigs[last].first) >= length; last-- {
		key := string(p.bigs[last].Bytes())
		delete(p.bigIndex, key)
		p.bigBytes -= 2 * len(key)
		p.bigs[last] = bigConst{}
		p.bigs = p.bigs[:last]
	}
}
