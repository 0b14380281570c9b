package search

import (
	"context"
	"errors"
	"time"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/input"
	"github.com/colorgo/colorgo/internal/program/distance"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/corpus"
	"github.com/colorgo/colorgo/internal/search/goal"
	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/search/schedule"
	"github.com/colorgo/colorgo/internal/search/verdict"
)

// runner runs one job's inputs, and passes what they show to the corpus and the verdicts. It knows no move.
type runner struct {
	*Search
	ctx    context.Context
	err    error // the first failure; once set, runs do nothing
	exec   *executor.Executor
	guide  *goal.Guide
	clock  *schedule.Clock
	limits schedule.Limits
	aim    aim
	tracer
	// thins allows hot sites to be thinned out, and thinning is what a pursuit has asked for beyond the usual.
	thins    bool
	thinning executor.Thinning
	slow     slowInputs
	modes    modeTimes
	claims

	unvisited []waiting
	// outlines are those of the last batch.
	outlines []run.Outline
	// blocksOnly is as in the proposal that is being run.
	blocksOnly bool
	teardown   teardown
	// preludes counts the traces that had a long one.
	preludes int
	// gain totals the worth of what this job has found, and foundAt is when it last found anything.
	gain    float64
	foundAt time.Duration
}

func (s *Search) newRunner(ctx context.Context, exec *executor.Executor, guide *goal.Guide) *runner {
	r := &runner{
		Search: s, ctx: ctx, exec: exec, guide: guide, clock: guide.Clock,
		limits:   schedule.Limits{Clock: guide.Clock, Fixed: s.options.Run.TimeLimit},
		tracer:   tracer{losses: map[Loss]int64{}, awaited: make([]bool, len(s.cfg.Blocks))},
		teardown: teardown{function: graph.None},
		claims:   claims{judge: verdict.New(s.cfg.Program, exec), crashed: map[int32]bool{}, failedCrashes: map[uint64]int{}},
	}
	for _, t := range s.Frontier.Targets {
		if verdict.NeedsTrace(t.Target) {
			r.allocationLimit = t.Fault.Size
		}
	}
	return r
}

func (r *runner) close() error {
	r.totals.addLosses(r.losses)
	r.addLibraries(r.exec.UnknownLibraries())
	r.exec.Close()
	if errors.Is(r.err, executor.ErrInterrupted) {
		return nil
	}
	return r.err
}

// working reports whether the search goes on.
func (r *runner) working() bool {
	return r.err == nil && r.ctx.Err() == nil && r.Frontier.Open() > 0 && r.executionsLeft(1) > 0
}

func (r *runner) check(err error) bool {
	if r.err == nil {
		r.err = err
	}
	return r.err == nil
}

// allow sets the time limit for a test case or its variations, given what such a run usually takes, or zero for the ceiling.
func (r *runner) allow(c *run.Case, usual time.Duration, mode executor.Mode) {
	r.exec.SetTimeLimit(max(r.limits.For(usual, mode), 2*c.Waits))
}

// execute runs an input without counting it.
func (r *runner) execute(input []byte, mode executor.Mode) (executor.Result, bool) {
	if r.err != nil {
		return executor.Result{}, false
	}
	r.hasRun.Store(true)
	result, err := r.exec.Run(input, mode)
	r.clock.Charge(1, schedule.CostPerRoundTrip)
	r.clock.ChargeRun(&result, mode)
	return result, r.check(err)
}

// admit offers the test case of the last run to the corpus. With keep it needs no new coverage.
func (r *runner) admit(c *run.Case, result executor.Result, mode executor.Mode, keep bool) bool {
	view := r.guide.Corpus
	if result.Novel == executor.None && len(view.Entries) > 0 {
		return false
	}
	// Each further message changes the counts, and what a count does show is there in a short conversation too.
	layout := r.options.Run.Parts
	long := layout.Has(input.Message) && len(layout.MessagesOf(layout.Split(c.Input))) > schedule.MostMessagesForCounts
	e := &corpus.Entry{Case: c, NeedsBlock: long, Kept: keep, Timed: mode == executor.Lean, Crashed: result.Outcome == executor.Crashed}
	e.Took.Store(int64(r.clock.LeanDuration(&result, mode)))
	covered := r.exec.Covered()
	if !view.Admit(e, covered, r.guide.Relevant, r.guide.Random) {
		return false
	}
	r.check(r.options.Store.Queue(c.Input))
	r.catchUp()
	if r.options.Passed != nil && view.MayHaveRun(r.cfg, covered, r.changed) {
		r.options.Passed(c.Input, false)
	}
	r.gain, r.foundAt = r.gain+r.guide.Worth(e), r.clock.Now()
	if c.Move != graph.None {
		r.totals.moves[c.Move].kept.Add(1)
	}
	if logging {
		r.logEntry(e)
	}
	if block, away := r.nearestOf(covered); block != graph.None {
		r.approach(r.guide.Target, c, away, block)
	}
	return true
}

// nearestOf returns the block of a run that is nearest to the focus, or None.
func (r *runner) nearestOf(covered []executor.BlockCount) (nearest int32, away distance.Distance) {
	nearest, away = graph.None, distance.Far
	for _, hit := range covered {
		if d := r.guide.Focus.Plain[hit.Block]; d < away {
			nearest, away = hit.Block, d
		}
	}
	return nearest, away
}

// catchUp takes in the entries that have joined the corpus, from any job.
func (r *runner) catchUp() {
	seen := r.exec.Seen()
	for _, e := range r.guide.Corpus.CatchUp() {
		for _, fresh := range e.Fresh {
			seen[fresh.Block] |= fresh.Bucket
		}
		r.unvisited = append(r.unvisited, waiting{Entry: e})
	}
}
