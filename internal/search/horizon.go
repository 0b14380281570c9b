package search

import (
	"time"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/colour"
	"github.com/colorgo/colorgo/internal/program/graph"
)

// A run that decodes a whole image takes millions of steps, and the turn that matters is usually among
// the first few thousand. So traces end at a horizon, which recedes with the search's age and when it must.
const (
	nearestHorizon = 1 << 17
	usualHorizon   = 1 << 19 // of an old search
	agePerStep     = 4 * time.Microsecond
	horizonGrowth  = 4
)

// traceToHorizon leaves the trace of an input, and reports whether the horizon cut it.
func (w *worker) traceToHorizon(v *version, usual time.Duration) (result executor.Result, cut, ok bool) {
	horizon := max(nearestHorizon, int(v.horizon.Load()), min(int(w.clock.now()/agePerStep), usualHorizon))
	w.exec.SetHorizon(horizon)
	w.allow(usual, executor.Traced)
	result, ok = w.run(v.input, executor.Traced)
	if !ok {
		return result, false, false
	}
	t := w.exec.Trace()
	w.noteTraceSize(t)
	return result, result.Outcome != executor.TimedOut && len(t.Path) >= horizon, true
}

// lookBeyond runs the whole of an input whose trace was cut, for what it covers and reaches. It moves the
// input's horizon back as far as the run's nearest point to the focus, and leaves the route on a trace up to there.
func (w *worker) lookBeyond(v *version, hit bool, usual time.Duration) (novel, ok bool) {
	inTrace, steps := w.nearestInTrace(), len(w.exec.Trace().Path)
	if hit {
		w.examine(v)
	}
	novel, nearest, ok := w.runWhole(v, usual)
	if !ok {
		return novel, false
	}
	for {
		if inTrace > nearest {
			v.horizon.Store(int32(steps * horizonGrowth))
		}
		result, cut, ok := w.traceToHorizon(v, usual*horizonGrowth)
		if !ok || result.Outcome == executor.TimedOut || !w.working() {
			return novel, false
		}
		w.tracedTime, inTrace, steps = result.Duration, w.nearestInTrace(), len(w.exec.Trace().Path)
		if !cut || inTrace <= nearest {
			w.followTrace()
			return novel, true
		}
	}
}

// runWhole runs an input untraced. It reports whether that was new, and how near it came
// to the focus, which is Far if a quicker input gets to the same point.
func (w *worker) runWhole(v *version, usual time.Duration) (novel bool, nearest colour.Distance, ok bool) {
	if !w.working() {
		return false, 0, false
	}
	mode := w.untracedMode()
	w.allow(usual, mode)
	result, ok := w.run(v.input, mode)
	if !ok {
		return false, 0, false
	}
	if result.Outcome == executor.TimedOut && !result.Hit && usual != 0 {
		w.postpone(v)
		return false, 0, false
	}
	block, nearest := nearestOf(w.exec.Covered(), w.goals.focus)
	result.Novel = executor.NewCount // the traced run has already marked its part as seen
	novel = w.admit(v, result, mode)
	if block != graph.None && !w.corpus.isQuickestTo(block, v) {
		nearest = colour.Far
	}
	if result.Hit || result.Outcome == executor.Crashed || w.untracedMode() != mode || novel && len(w.aim.open) > 1 {
		w.examine(v)
	} else if novel {
		w.pace.unprobed = append(w.pace.unprobed, unprobed{v, w.clock.now() + slowShare*w.clock.leanDuration(&result, mode)})
	}
	return novel, nearest, w.working()
}

func (w *worker) nearestInTrace() colour.Distance {
	nearest := colour.Far
	for _, block := range w.exec.Trace().Path {
		nearest = min(nearest, w.goals.focus.yardstick[block])
	}
	return nearest
}
