package repro

import (
	"slices"

	"github.com/colorgo/colorgo/internal/crash"
	"github.com/colorgo/colorgo/internal/target"
)

// sameStack reports whether a run's stack, innermost first, has the report's frames and no others between them.
func (p *Plan) sameStack(blocks []int32) bool {
	l := &p.locator
	blocks = slices.DeleteFunc(slices.Clone(blocks), func(block int32) bool { return l.InSystemHeader(l.Blocks[block].Func) })
	if len(blocks) == 0 || !slices.ContainsFunc(l.ProbesOfBlock(blocks[0]), p.sites[0].holds) {
		return false
	}
	for _, s := range p.sites[1:] {
		// An optimised build has no frame for a function that ends in a call. The
		// report shows that by a gap, unless the call into it was through a pointer.
		mayHide := func(block int32) bool { return s.loose || l.CalleeName(s.calls[0]) == "" && l.isTailCall(block) }
		for blocks = blocks[1:]; len(blocks) > 0 && !slices.Contains(s.calls, blocks[0]) && mayHide(blocks[0]); {
			blocks = blocks[1:]
		}
		if len(blocks) == 0 || !slices.Contains(s.calls, blocks[0]) {
			return false
		}
	}
	return true
}

func (s *site) holds(probe int32) bool { return slices.Contains(s.probes, probe) }

// sameRecursion reports whether the report's commonest function is still busy recursing at the top of a stack.
func (p *Plan) sameRecursion(blocks []int32) bool {
	const examined, fewestRounds = 256, 2
	rounds := 0
	for _, block := range blocks[:min(len(blocks), examined)] {
		if slices.Contains(p.sites[0].funcs, p.locator.Blocks[block].Func) {
			rounds++
		}
	}
	return rounds >= fewestRounds && len(blocks) >= examined
}

// matches judges a fresh run whose stack has passed, as far as it is known.
func (p *Plan) matches(death target.Death) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	run := crash.Of(death.Stderr, death.Signal)
	if !p.report.SameFault(run) {
		if title := run.Title(); !death.StackUnknown && !slices.Contains(p.otherFaults, title) {
			p.otherFaults = append(p.otherFaults, title)
		}
		return false
	}
	switch {
	case p.report.Kind == crash.StackExhausted:
		return true
	case death.StackUnknown:
		sites := p.sitesOf(run, death)
		return len(sites) >= len(p.sites) && slices.EqualFunc(p.sites, sites[:len(p.sites)], overlap)
	case death.LineUnknown:
		sites := p.sitesOf(run, death)
		return len(sites) == 0 || overlap(p.sites[0], sites[0])
	}
	return true
}

func overlap(a, b site) bool { return slices.ContainsFunc(a.probes, b.holds) }

// sitesOf returns a run's frames by its own report. A build without sanitizers has none to give.
func (p *Plan) sitesOf(run *crash.Report, death target.Death) []site {
	if run.Tool != "" && p.Symbolize != nil {
		run = crash.Of(p.Symbolize(death.Input), death.Signal)
	}
	return p.locator.locate(run.Stack)
}

// OtherFaults names the faults of other kinds that runs had at the report's place.
func (p *Plan) OtherFaults() []string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.Clone(p.otherFaults)
}
