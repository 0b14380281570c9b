package repro

import (
	"fmt"
	"slices"

	"github.com/colorgo/colorgo/internal/target"
	"github.com/colorgo/colorgo/internal/target/crash"
)

// sameStack reports whether a run's stack, innermost first, has the report's frames and no others between them.
func (p *Plan) sameStack(blocks []int32) bool {
	l := &p.locator
	blocks = slices.DeleteFunc(slices.Clone(blocks), func(block int32) bool { return l.InSystemHeader(l.Blocks[block].Func) })
	if len(blocks) == 0 || !slices.ContainsFunc(l.ProbesOfBlock(blocks[0]), p.sites[0].holds) {
		return false
	}
	if p.diesInCall() && !p.sites[0].holds(l.CallProbe(blocks[0])) {
		return false
	}
	for _, s := range p.sites[1:] {
		// An optimised build has no frame for a function that ends in a call. The
		// report shows that by a gap, unless the call into it was through a pointer.
		mayHide := func(block int32) bool {
			return s.loose || (s.tailCalled || l.CalleeName(s.calls[0]) == "") && l.isTailCall(block)
		}
		for blocks = blocks[1:]; len(blocks) > 0 && !slices.Contains(s.calls, blocks[0]) && mayHide(blocks[0]); {
			blocks = blocks[1:]
		}
		if len(blocks) == 0 || !slices.Contains(s.calls, blocks[0]) {
			return false
		}
	}
	return true
}

// diesInCall reports whether the fault is one that a library finds, and so lies on the last line of its block.
func (p *Plan) diesInCall() bool {
	switch p.report.Kind {
	case crash.Assertion, crash.Abort, crash.Exception, crash.BadFree, crash.HeapCorruption:
		return true
	}
	return false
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
	run := p.reportOf(death)
	if death.StackUnknown && p.report.Kind != crash.StackExhausted && !p.sameFrames(run.Stack) {
		return false
	}
	difference := p.differenceOf(run, death)
	if difference != "" && !slices.Contains(p.differences, difference) {
		p.differences = append(p.differences, difference)
	}
	return difference == ""
}

func (p *Plan) reportOf(death target.Death) *crash.Report {
	run := crash.Of(crash.Symbolize(death.Stderr, &p.names), death.Signal)
	// A check that UBSan let pass on the way is not what the run died of.
	if top := p.innermost(run.Stack); run.Kind == crash.Undefined && p.report.Kind != crash.Undefined && top != nil && !p.sites[0].overlaps(top) {
		return crash.Of(nil, death.Signal)
	}
	return run
}

// differenceOf says how a run that died at the place differs from the report, or returns "".
func (p *Plan) differenceOf(run *crash.Report, death target.Death) string {
	top := &p.sites[0]
	switch {
	case !p.report.SameFault(run):
		return fmt.Sprintf("a run crashed at the report's place with %s, where the report has %s", run.Describe(), p.report.Describe())
	case p.report.Kind == crash.StackExhausted:
		return ""
	case p.lost != nil:
		return fmt.Sprintf("a run crashed with %s in %s, but the report's %v has no certain place in this build", run.Title(), p.function(), p.lost.frame)
	}
	// A sanitizer knows the line best. A run's own path may show only the block.
	died := p.innermost(run.Stack)
	switch {
	case top.frame.Line == 0 && top.wanted == nil, p.diesInCall():
	case died != nil && died.frame.Line > 0 && (death.LineUnknown || death.StackUnknown) && !p.sameLine(top, died):
		return fmt.Sprintf("a run crashed at %v, where the report has %v", died.frame, top.frame)
	case death.LineUnknown && (died == nil || died.frame.Line == 0):
		return fmt.Sprintf("a run crashed at or beside %v, but does not show on which line; one built with -fsanitize=address would", top.frame)
	}
	return p.differenceOfObject(run)
}

func (p *Plan) function() string { return target.PlainName(p.locator.Funcs[p.sites[0].funcs[0]].Name) }

// innermost returns the first of a run's frames that lies in the program, or nil.
func (p *Plan) innermost(stack []crash.Frame) *site {
	if sites := p.sitesOfRun(stack); len(sites) > 0 {
		return sites[0]
	}
	return nil
}

func (p *Plan) sitesOfRun(stack []crash.Frame) (sites []*site) {
	for _, frame := range stack {
		if s := p.locator.lookUp(frame); s != nil {
			sites = append(sites, s)
		}
	}
	return sites
}

func (s *site) overlaps(other *site) bool { return slices.ContainsFunc(s.probes, other.holds) }

// sameLine reports whether a run's frame is known to be at one of the report's.
func (p *Plan) sameLine(wanted, got *site) bool {
	return wanted.overlaps(got) && (wanted.frame.Line == 0 || p.locator.onLine(got.probes, got.frame.Line))
}

// sameFrames is sameStack by a sanitizer's report.
func (p *Plan) sameFrames(stack []crash.Frame) bool {
	got := p.sitesOfRun(stack)
	return len(got) >= len(p.sites) && slices.EqualFunc(p.sites, got[:len(p.sites)], func(a site, b *site) bool { return p.sameLine(&a, b) })
}

// Differences says how the runs that crashed at the report's place differed from it.
func (p *Plan) Differences() []string {
	const mostShown = 4
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.Clone(p.differences[:min(len(p.differences), mostShown)])
}
