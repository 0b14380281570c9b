package search

import (
	"time"

	"github.com/colorgo/colorgo/internal/colour"
	"github.com/colorgo/colorgo/internal/executor"
)

// A run that decodes a whole image takes millions of steps, and the turn that matters is usually among
// the first few thousand. So traces end at a horizon, which recedes with the search's age and when it must.
const (
	nearestHorizon = 1 << 17
	agePerStep     = 4 * time.Microsecond
	horizonGrowth  = 4
)

func (w *worker) horizon() int {
	return max(nearestHorizon, w.neededHorizon, int(w.clock.now()/agePerStep))
}

// traceToHorizon leaves the trace of an input, and reports whether the horizon cut it.
func (w *worker) traceToHorizon(input []byte, usual time.Duration) (result executor.Result, cut, ok bool) {
	horizon := w.horizon()
	w.exec.SetHorizon(horizon)
	w.allow(usual, executor.Traced)
	result, ok = w.run(input, executor.Traced)
	return result, ok && result.Outcome != executor.TimedOut && len(w.exec.Trace().Path) >= horizon, ok
}

// lookBeyond runs the whole of an input whose trace was cut, for what it covers and reaches. It moves
// the horizon back as far as the run's nearest point to the focus, and leaves the route on a trace up to there.
func (w *worker) lookBeyond(v *version, traced executor.Result) (novel, ok bool) {
	inTrace := w.nearestInTrace()
	if traced.Hit {
		w.examine(v)
	}
	if !w.working() {
		return false, false
	}
	novel, nearest := w.runWhole(v)
	for cut := true; cut && w.working(); inTrace = w.nearestInTrace() {
		if inTrace > nearest {
			w.neededHorizon = w.horizon() * horizonGrowth
		} else if ok {
			break
		}
		if _, cut, ok = w.traceToHorizon(v.input, 0); !ok {
			return novel, false
		}
	}
	if ok {
		w.followTrace()
	}
	return novel, ok
}

// runWhole runs an input untraced. It reports whether that was new, and how near it came to the focus.
func (w *worker) runWhole(v *version) (novel bool, nearest colour.Distance) {
	mode := w.untracedMode()
	w.allow(0, mode)
	result, ok := w.run(v.input, mode)
	if !ok || result.Outcome == executor.TimedOut && !result.Hit {
		return false, colour.Far
	}
	nearest = colour.Far
	for _, hit := range w.exec.Covered() {
		nearest = min(nearest, w.goals.focus.yardstick[hit.Block])
	}
	result.Novel = executor.NewCount // the traced run has already marked its part as seen
	novel = w.admit(v, result, mode)
	// Any other input is probed at its first visit.
	if result.Hit || result.Outcome == executor.Crashed || w.untracedMode() != mode || novel && len(w.aim.open) > 1 {
		w.examine(v)
	}
	return novel, nearest
}

func (w *worker) nearestInTrace() colour.Distance {
	nearest := colour.Far
	for _, block := range w.exec.Trace().Path {
		nearest = min(nearest, w.goals.focus.yardstick[block])
	}
	return nearest
}
