package search

import (
	"time"

	"github.com/colorgo/colorgo/internal/executor"
)

const (
	// A variation of an input may take this many times as long as the input, and at least shortestLimit.
	slowerBy      = 8
	shortestLimit = 400 * time.Microsecond
	// The longest limit starts above what the seeds need, and grows with the search's age.
	lowestCeiling = 10 * time.Millisecond
	ceilingShare  = 200
	// slowShare keeps second tries of slow inputs under this fraction of the time.
	slowShare   = 10
	maxDeferred = 64
)

// pace sets the time limits of runs. Changing a count or a size often makes a run thousands of times
// slower and seldom shows anything new, so limits are tight, and a promising slow input gets a second try.
type pace struct {
	seedTime time.Duration // zero until the seeds have run
	deferred []*version
	slowTime time.Duration // spent on those
	unprobed []unprobed
}

// unprobed is a long input that has only had a lean run, which cannot show a line. Looking again is dear, and seldom tells anything.
type unprobed struct {
	*version
	due time.Duration
}

// calibrate takes the limits' scale from the slowest seed.
func (w *worker) calibrate() {
	w.pace.seedTime = time.Nanosecond
	for _, e := range w.entries {
		if e.parent == nil {
			w.pace.seedTime = max(w.pace.seedTime, time.Duration(e.took.Load()))
		}
	}
}

// ceiling is the limit for an input that is known to be worth running.
func (w *worker) ceiling() time.Duration {
	switch {
	case w.options.Run.TimeLimit != 0:
		return w.options.Run.TimeLimit
	case w.pace.seedTime == 0:
		return executor.DefaultTimeLimit
	}
	return max(lowestCeiling, slowerBy*w.pace.seedTime, min(time.Since(w.started)/ceilingShare, executor.DefaultTimeLimit))
}

// allow sets the limit for variations of an input that took so long in a mode. With zero it sets the ceiling.
func (w *worker) allow(took time.Duration, mode executor.Mode) {
	limit := w.ceiling()
	// Repeatable searches, and users who set a limit, do not want runs cut shorter than that.
	if took != 0 && !w.clock.estimated && w.options.Run.TimeLimit == 0 {
		tight := max(shortestLimit, slowerBy*took)
		if mode == executor.Traced {
			tight = max(shortestLimit, tight/executor.TracedSlowdown)
		}
		limit = min(limit, tight)
	}
	w.exec.SetTimeLimit(limit)
}

// postpone keeps an input that ran out of time for a second try.
func (w *worker) postpone(v *version) {
	if p := &w.pace; len(p.deferred) < maxDeferred {
		p.deferred = append(p.deferred, v)
	} else {
		p.deferred[w.random.IntN(maxDeferred)] = v
	}
}

// retrySlow gives a postponed input the longest limit, if there is time for that.
func (w *worker) retrySlow() {
	p, began := &w.pace, w.clock.now()
	if len(p.unprobed) > 0 && p.unprobed[0].due <= began {
		w.examine(p.unprobed[0].version)
		p.unprobed = p.unprobed[1:]
	}
	if len(p.deferred) == 0 || p.slowTime > began/slowShare {
		return
	}
	v := p.deferred[len(p.deferred)-1]
	p.deferred = p.deferred[:len(p.deferred)-1]
	w.allow(0, executor.Lean)
	if result, ok := w.run(v.input, w.untracedMode()); ok && (result.Outcome != executor.TimedOut || result.Hit) && w.isNotable(&result) {
		w.examine(v)
	}
	p.slowTime += w.clock.now() - began
}

// measure times an entry untraced, since the run that found it was a slower kind.
func (w *worker) measure(e *entry) {
	if w.clock.estimated || e.timed {
		return
	}
	w.allow(0, executor.Lean)
	if result, ok := w.run(e.input, executor.Lean); ok {
		e.took.Store(int64(result.Duration))
	}
}
