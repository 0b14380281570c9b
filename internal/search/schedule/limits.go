package schedule

import (
	"time"

	"github.com/colorgo/colorgo/internal/executor"
)

// Limits calibrates the time limits of runs, and the length of traces.
type Limits struct {
	Clock *Clock
	// Fixed, if not zero, is the user's limit for every run.
	Fixed time.Duration
	// Slowest is the time of the slowest input that is known to matter, or zero until the seeds have run.
	Slowest time.Duration

	traces int
	// quickTrace follows the quickest of the latest traced runs.
	quickTrace time.Duration
}

// NoteTrace takes in the time of a traced run.
func (l *Limits) NoteTrace(took time.Duration) {
	const rise = 16
	if l.quickTrace == 0 {
		l.quickTrace = took
	}
	l.quickTrace = min(took, l.quickTrace+l.quickTrace/rise)
}

// PerMove turns patience into time, so that slow inputs get fewer moves. Where all runs are slow, as forked ones are, none is.
func (l *Limits) PerMove() time.Duration { return max(timePerMove, 2*l.quickTrace) }

// Ceiling is the limit for an input that is known to be worth running.
func (l *Limits) Ceiling() time.Duration {
	switch {
	case l.Fixed != 0:
		return l.Fixed
	case l.Slowest == 0:
		return executor.DefaultTimeLimit
	}
	return max(lowestCeiling, slowerBy*l.Slowest, min(l.Clock.Now()/ceilingShare, executor.DefaultTimeLimit))
}

// For returns the limit for variations of an input that took so long in a mode, or with zero, the ceiling.
func (l *Limits) For(took time.Duration, mode executor.Mode) time.Duration {
	// A tight limit falls by the real time, which a repeatable search must not depend on.
	if took == 0 || l.Clock.Repeatable() || l.Fixed != 0 {
		return l.Ceiling()
	}
	tight := slowerBy * took
	if mode == executor.Traced {
		tight /= executor.TracedSlowdown
	}
	return min(l.Ceiling(), max(shortestLimit, tight))
}

// Trace returns how many steps to trace of an input that has needed so many, or zero if that is unknown.
func (l *Limits) Trace(needed int) int {
	if l.traces++; needed == 0 || l.traces%longTraceEvery == 0 {
		return max(firstTrace, needed, min(int(l.Clock.Now()/agePerStep), LongTrace))
	}
	return max(shortestTrace, needed)
}
