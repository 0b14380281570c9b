package search

import (
	"time"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/search/schedule"
)

const mostDeferred = 64

// slowInputs wait for a second try.
type slowInputs struct {
	deferred []*run.Case
	spent    time.Duration // on those
	unprobed []unprobed
	// sleeper is the last input that had to be killed, and so showed no coverage. It has had a limit of sleeperLimit.
	sleeper      *run.Case
	sleeperLimit time.Duration
}

// unprobed is a long input that has only had a lean run, which cannot show a line. Looking again is dear, and seldom tells anything.
type unprobed struct {
	*run.Case
	due time.Duration
}

// postpone keeps an input that ran out of time for a second try.
func (r *runner) postpone(c *run.Case, result executor.Result) {
	switch s := &r.slow; {
	case c.Parent != nil && result.Work == 0 && !result.OutOfMemory && r.limits.Fixed == 0:
		s.sleeper = c
	case len(s.deferred) < mostDeferred:
		s.deferred = append(s.deferred, c)
	default:
		s.deferred[r.guide.Random.IntN(mostDeferred)] = c
	}
}

// retrySlow gives a postponed input the longest limit, if there is time for that.
func (r *runner) retrySlow() {
	s, began := &r.slow, r.clock.Now()
	r.awaitSleeper()
	if len(s.unprobed) > 0 && s.unprobed[0].due <= began {
		r.examine(s.unprobed[0].Case, false)
		s.unprobed = s.unprobed[1:]
	}
	if len(s.deferred) == 0 || s.spent > began/schedule.SlowShare {
		return
	}
	c := s.deferred[len(s.deferred)-1]
	s.deferred = s.deferred[:len(s.deferred)-1]
	r.allow(c, 0, executor.Lean)
	if result, ok := r.execute(c.Input, r.untracedMode()); ok && (result.Outcome != executor.TimedOut || result.Hit) && r.isNotable(&result) {
		r.examine(c, false)
	}
	s.spent += r.clock.Now() - began
}

// awaitSleeper lets an input sleep for as long as the search has found nothing, if that is far longer than last time.
func (r *runner) awaitSleeper() {
	const growth = 4
	s := &r.slow
	limit := min(r.clock.Now()-r.foundAt, executor.DefaultTimeLimit)
	if s.sleeper == nil || limit < growth*max(s.sleeperLimit, r.limits.Ceiling()) && (limit < executor.DefaultTimeLimit || s.sleeperLimit == limit) {
		return
	}
	c := s.sleeper.Parent.Child(s.sleeper.Input, s.sleeper.Branch, s.sleeper.Move)
	s.sleeper, s.sleeperLimit = nil, limit
	r.exec.SetTimeLimit(limit)
	if result, ok := r.execute(c.Input, executor.Lean); ok && result.Outcome != executor.TimedOut {
		c.Waits, s.sleeperLimit = result.Duration, 0
		r.examine(c, false)
	}
}
