package search

import (
	"slices"
	"time"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/corpus"
	"github.com/colorgo/colorgo/internal/search/move"
	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/search/schedule"
)

// runProposal runs a move's variations of an entry untraced, and keeps what is worth keeping.
func (r *runner) runProposal(p *move.Proposal, parent *corpus.Entry, from *run.Run, number int) {
	r.runProposalIn(r.untracedMode(), p, parent, from, number)
}

func (r *runner) runProposalIn(mode executor.Mode, p *move.Proposal, parent *corpus.Entry, from *run.Run, number int) {
	caseOf := func(n int) *run.Case { return childOf(parent.Case, from, p, n, number) }
	r.blocksOnly = p.BlocksOnly
	r.runBatch(&p.Inputs, mode, parent, caseOf, func(n int) bool { return p.Origins[n].Keep })
	r.blocksOnly = false
}

// rank runs inputs from outside the search, untraced, so that the closest is visited first.
func (r *runner) rank(inputs [][]byte) {
	for len(inputs) > 0 {
		var batch executor.Batch
		for batch.Len() < len(inputs) && batch.Add(inputs[batch.Len()]) {
		}
		r.runBatch(&batch, executor.Guided, nil, func(n int) *run.Case { return run.Seed(inputs[n]) }, func(int) bool { return false })
		inputs = inputs[batch.Len():]
	}
}

// runBatch runs variations of parent, or if that is nil, seeds. caseOf is asked only about those worth a second look.
func (r *runner) runBatch(all *executor.Batch, mode executor.Mode, parent *corpus.Entry, caseOf func(n int) *run.Case, keep func(n int) bool) {
	like, usual := &run.Case{}, time.Duration(0)
	if parent != nil {
		like, usual = parent.Case, max(1, time.Duration(parent.Took.Load())*schedule.Slowdown[mode])
	}
	var notable []int
	var counted []bool // by notable: it has only a new count, for which a lean run is enough
	var rest executor.Batch
	r.outlines = r.outlines[:0]
	teardown := r.teardown.next(parent == nil || r.aim.wantsFault)
	for batch, first := all, 0; first < all.Len() && r.working(); batch = &rest {
		r.allow(like, usual, mode)
		r.exec.SetTeardown(teardown)
		results, err := r.exec.RunBatch(batch, mode)
		r.exec.SetTeardown(graph.None)
		if !r.check(err) {
			return
		}
		if parent != nil {
			r.totals.countRuns(results...)
		}
		notable, counted = notable[:0], counted[:0]
		for i := range results {
			result, n := &results[i], first+i
			r.clock.ChargeRun(result, mode)
			r.outlines = append(r.outlines, run.Outline{Result: *result})
			switch timedOut := result.Outcome == executor.TimedOut && !result.Hit; {
			case !timedOut && (r.isNotable(result) || keep(n)):
				notable = append(notable, n)
				counted = append(counted, mode == executor.Lean && result.Novel == executor.NewCount && result.Outcome != executor.Crashed && !keep(n))
			case timedOut && (result.Novel == executor.NewBlock || result.Novel != executor.None && r.guide.Random.IntN(8) == 0):
				r.postpone(caseOf(n), *result)
			}
		}
		first += len(results)
		for i, n := range notable {
			if c := caseOf(n); !counted[i] || !r.admitCounted(c) {
				r.examine(c, keep(n))
			}
		}
		rest.Reset()
		for n := first; n < all.Len(); n++ {
			rest.Add(all.Input(n))
		}
	}
}

func (r *runner) isNotable(result *executor.Result) bool {
	if result.Outcome == executor.Crashed && r.aim.wantsFault {
		return r.aim.firstSight(result.Coverage)
	}
	return result.Novel == executor.NewBlock || result.Novel == executor.NewCount && !r.blocksOnly || result.Hit && r.aim.firstSight(result.Coverage)
}

// admitCounted runs an input again, whole and lean. It reports false if that shows more than new counts.
func (r *runner) admitCounted(c *run.Case) bool {
	if !r.working() {
		return true
	}
	r.allow(c, 0, executor.Lean)
	result, ok := r.execute(c.Input, executor.Lean)
	if ok && (result.Novel == executor.NewBlock || result.Outcome != executor.Exited) {
		return false
	}
	if result.Novel = executor.NewCount; ok { // the batch has already marked it as seen
		r.admit(c, result, executor.Lean, false)
	}
	return true
}

// examine runs an input again with probes, to learn what it covers and reaches.
func (r *runner) examine(c *run.Case, keep bool) {
	if !r.working() {
		return
	}
	r.allow(c, 0, executor.Guided)
	result, ok := r.execute(c.Input, executor.Guided)
	if !ok {
		return
	}
	result.Novel = executor.NewCount // the batch has already marked it as seen
	r.admit(c, result, executor.Guided, keep)
	if result.Hit || result.Outcome == executor.Crashed {
		r.settleClaimsOf(r.decode(&r.aside, c, result))
	}
}

// measure times an entry untraced, since the run that found it was a slower kind.
func (r *runner) measure(e *corpus.Entry) {
	if r.clock.Repeatable() || e.Timed {
		return
	}
	r.allow(e.Case, 0, executor.Lean)
	if result, ok := r.execute(e.Input, executor.Lean); ok {
		e.Took.Store(int64(result.Duration))
	}
}

// calibrate takes the scale of the time limits from the slowest seed.
func (r *runner) calibrate() {
	r.limits.Slowest = time.Nanosecond
	for _, e := range r.guide.Corpus.Entries {
		if e.Parent == nil {
			r.limits.Slowest = max(r.limits.Slowest, time.Duration(e.Took.Load()))
		}
	}
}

// modeTimes holds the time of the same inputs in each untraced mode, with older trials fading.
type modeTimes struct {
	rounds int
	took   [executor.Guided + 1]time.Duration
}

// compareModes finds out now and then whether early stop saves more than the slower code that it needs costs.
func (r *runner) compareModes(e *corpus.Entry) {
	const trialEvery, repeats = 64, 4
	if r.modes.rounds++; r.modes.rounds%trialEvery != 1 || !r.aim.reach.Stops || r.clock.Repeatable() || e.Price() >= int64(schedule.HavocTime) {
		return
	}
	r.allow(e.Case, 0, executor.Guided)
	var trial executor.Batch
	for range repeats {
		trial.Add(e.Input)
	}
	for _, mode := range []executor.Mode{executor.Lean, executor.Guided} {
		results, err := r.exec.RunBatch(&trial, mode)
		if !r.check(err) || len(results) == 0 {
			return
		}
		fastest := slices.MinFunc(results, func(a, b executor.Result) int { return int(a.Duration - b.Duration) })
		r.modes.took[mode] += fastest.Duration - r.modes.took[mode]/8
	}
}

// untracedMode is the cheaper way to run an input that still notices a target.
func (r *runner) untracedMode() executor.Mode {
	if r.modes.took[executor.Guided] < r.modes.took[executor.Lean] {
		return executor.Guided
	}
	hasRun := func(block int32) bool { return r.guide.Corpus.HasRun(r.cfg, block) }
	// New coverage will not announce a line in a block that has already been entered. Other targets have their turns in focus.
	if t := r.guide.Target; t.Fault == nil && !t.Settled() && slices.ContainsFunc(t.Blocks[t.LastStep()], hasRun) {
		return executor.Guided
	}
	return executor.Lean
}
