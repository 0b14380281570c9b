package search

import (
	"math"
	"slices"
	"time"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/search/frontier"
	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/search/schedule"
	"github.com/colorgo/colorgo/internal/search/verdict"
)

// claims is what a runner needs to turn runs into verdicts.
type claims struct {
	judge *verdict.Judge
	// allocationLimit is that of the targets for an excessive allocation, or zero.
	allocationLimit uint64
	// crashed marks the blocks at which a run has died.
	crashed map[int32]bool
	// failedCrashes counts, by crash site, the inputs whose replay did not crash.
	failedCrashes map[uint64]int
	// minimising is the time that minimising has taken, with its replays.
	minimising time.Duration
}

// toJudge describes the last run. It is valid until the next.
func (r *runner) toJudge(last *run.Run) *verdict.Run {
	judged := &verdict.Run{Result: last.Result, ProbeHit: r.exec.ProbeHit, Route: &last.Route, Cut: last.Trace.Cut, Events: last.Trace.Events}
	if last == &r.aside {
		judged.Follow = func() { r.follow(last) }
	}
	return judged
}

// settleClaimsOf settles the targets that the last run may have met, and keeps its crash.
func (r *runner) settleClaimsOf(last *run.Run) {
	if !last.Hit && last.Outcome != executor.Crashed && r.allocationLimit == 0 {
		return
	}
	c, status, claimant := last.Case, last.Status, r.toJudge(last)
	crash := crashOf(claimant)
	var claimed, settled []*frontier.Target
	passed := 0
	for _, t := range r.candidates() {
		switch {
		case t.Settled() || !r.judge.Meets(t.Target, claimant):
		case !t.Unrecorded:
			claimed = append(claimed, t)
		case t.Fault != nil || last.Outcome == executor.Exited || last.Outcome == executor.Stopped:
			r.pass(t, c)
			passed++
		}
	}
	if len(claimed) > 0 {
		settled = r.settleAll(claimed, c, slices.Clone(last.Path))
		r.linger()
	}
	r.gain += schedule.WorthOfTargets * math.Sqrt(float64(len(settled)+passed))
	sought := slices.ContainsFunc(settled, func(t *frontier.Target) bool { return t.Fault != nil })
	if r.firstCrashAt(crash) && !sought {
		r.keepCrash(c, crash, status)
	}
	if len(crash.stack) > 0 {
		r.crashed[crash.stack[0]] = true
	}
	if r.Frontier.Open() == 0 {
		r.finish()
	}
}

// candidates returns, in their order, the open targets that the last run may have met. Of many, it looks up those whose place has run.
func (r *runner) candidates() (targets []*frontier.Target) {
	const few = 256
	if len(r.aim.open) <= few {
		return r.aim.open
	}
	var indices []int32
	byProbe := r.targetsByProbe()
	for _, probe := range r.exec.ProbesHit() {
		indices = append(indices, byProbe.At(probe)...)
	}
	indices = slices.DeleteFunc(indices, func(i int32) bool { return r.Frontier.Targets[i].Settled() })
	slices.Sort(indices)
	for _, i := range slices.Compact(indices) {
		targets = append(targets, r.Frontier.Targets[i])
	}
	return targets
}

func (s *Search) indexTargets() graph.Index {
	return graph.NewIndex(len(s.cfg.Lines), func(add func(key, item int32)) {
		for i, t := range s.Frontier.Targets {
			for _, probe := range t.Place().Probes {
				add(probe, int32(i))
			}
		}
	})
}

// pass settles an unrecorded target.
func (r *runner) pass(t *frontier.Target, c *run.Case) {
	a := &r.accounts[t.Index]
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.verdict.Status, a.verdict.Input = report.Reached, c.Input
	r.stamp(&a.verdict)
	r.Frontier.Settle(t)
}

// settleAll returns those of claimed that an input has settled. One replay first sifts them all.
func (r *runner) settleAll(claimed []*frontier.Target, c *run.Case, path []int32) (settled []*frontier.Target) {
	// Every job takes the locks in the same order.
	claimed = slices.DeleteFunc(claimed, func(t *frontier.Target) bool {
		if r.accounts[t.Index].mutex.Lock(); t.Settled() {
			r.accounts[t.Index].mutex.Unlock()
			return true
		}
		return false
	})
	if len(claimed) == 0 {
		return nil
	}
	confirmed := r.confirm(c, claimed...)
	for _, t := range claimed {
		if slices.Contains(confirmed, t) && r.settle(t, c, path, t == claimed[0] || !r.options.Run.PassesName()) {
			settled = append(settled, t)
		}
		r.accounts[t.Index].mutex.Unlock()
	}
	return settled
}

// confirm saves an input under the name of the first of claimed, and returns those that its replay shows.
func (r *runner) confirm(c *run.Case, claimed ...*frontier.Target) (confirmed []*frontier.Target) {
	r.check(r.options.Store.Try(claimed[0].Index, c.Input, func(file string) {
		evidence := r.examineFile(file, claimed)
		for _, t := range claimed {
			switch doubt, err := evidence.Doubt(t.Target); {
			case err != nil:
				r.check(err)
			case doubt == "":
				confirmed = append(confirmed, t)
			case doubt != verdict.OtherFault:
				r.accounts[t.Index].refused, r.accounts[t.Index].replay = c, doubt
			}
		}
	}))
	return confirmed
}

// examineFile does not wait for the end of a slow replay that has already run all the claimed lines.
func (r *runner) examineFile(file string, claimed []*frontier.Target) *verdict.Evidence {
	evidence := r.judge.Examine(file)
	if slices.ContainsFunc(claimed, func(t *frontier.Target) bool { return t.Fault != nil }) {
		return evidence
	}
	r.exec.SetBrief(true)
	doubted := slices.ContainsFunc(claimed, func(t *frontier.Target) bool {
		doubt, _ := evidence.Doubt(t.Target) // asking again gives the error
		return doubt != ""
	})
	if r.exec.SetBrief(false); doubted && evidence.TimedOut() {
		return r.judge.Examine(file)
	}
	return evidence
}

// settle records the shortest input that it can soon confirm under the target's own name. That of c may have been already.
func (r *runner) settle(t *frontier.Target, c *run.Case, path []int32, confirmed bool) bool {
	input, began := c.Input, r.clock.Now()
	if smaller, smallerPath := r.minimise(t, c); smaller != nil && len(r.confirm(smaller, t)) > 0 {
		input, path, confirmed = smaller.Input, smallerPath, true
	}
	if r.minimising += r.clock.Now() - began; !confirmed && len(r.confirm(c, t)) == 0 {
		return false
	}
	found := &r.accounts[t.Index].verdict
	found.Status, found.Input, found.History, found.Path = report.Reached, input, c.Ancestry(), path
	if t.Fault != nil {
		found.Status = report.Reproduced
	}
	r.stamp(found)
	found.Approach = append(found.Approach, Milestone{Elapsed: found.Elapsed, Block: t.Blocks[t.LastStep()][0]})
	r.check(r.options.Store.Settle(t.Index, *found))
	r.Frontier.Settle(t)
	if c.Move != graph.None {
		r.totals.moves[c.Move].settled.Add(1)
	}
	return true
}

// minimise returns a much shorter input that ends the same way, with its path, or nil if it soon finds none.
func (r *runner) minimise(t *frontier.Target, c *run.Case) (smaller *run.Case, path []int32) {
	layout := r.options.Run.Parts
	if r.options.NoMinimise || len(c.Input) <= schedule.WorthConfirming && len(layout) == 0 {
		return nil, nil
	}
	if t.Fault == nil && len(layout) == 0 && r.minimising > schedule.FreeMinimising+r.clock.Now()/schedule.MinimiseAllShare {
		return nil, nil
	}
	allowance := max(schedule.MinimiseFloor, r.clock.Now()/schedule.MinimiseShare/time.Duration(len(r.accounts)))
	if t.Fault != nil {
		allowance += schedule.MinimiseFault
	}
	if len(layout) > 0 {
		allowance += schedule.MinimiseParts
	}
	mode, goOn := executor.Guided, r.within(allowance)
	if verdict.NeedsTrace(t.Target) {
		if mode = executor.Traced; r.latest != nil {
			r.latest.Detach()
		}
	}
	// A shorter input that crashes where the original did not may owe its path to undefined behaviour.
	r.allow(c, 0, executor.Guided)
	r.exec.SetEarlyStop(false)
	defer r.exec.SetEarlyStop(true)
	original, ok := r.execute(c.Input, mode)
	if !ok {
		return nil, nil
	}
	r.allow(c, max(1, original.Duration/2), executor.Guided)
	input := verdict.MinimiseParts(layout, c.Input, func(candidate []byte) bool {
		last := r.runToJudge(candidate, mode)
		holds := last != nil && last.Outcome == original.Outcome && r.judge.Meets(t.Target, last)
		if holds {
			path = append(path[:0], last.Route.Path...)
		}
		return holds
	}, goOn)
	if len(layout) == 0 && len(c.Input)-len(input) < schedule.WorthConfirming || slices.Equal(input, layout.Canonical(c.Input)) {
		return nil, nil
	}
	return c.Child(input, graph.None, c.Move), path
}

// runToJudge returns nil if the program could not be run.
func (r *runner) runToJudge(input []byte, mode executor.Mode) *verdict.Run {
	result, ok := r.execute(input, mode)
	if !ok {
		return nil
	}
	return r.toJudge(r.decode(&r.aside, run.Seed(input), result))
}

// within returns a function that reports whether there is still time.
func (r *runner) within(allowance time.Duration) func() bool {
	deadline := r.clock.Now() + allowance
	return func() bool { return r.err == nil && r.clock.Now() < deadline }
}
