package search

import (
	"time"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/search/verdict"
)

const (
	// minimiseShare bounds minimising to this fraction of the time spent so far, shared among the targets.
	minimiseShare = 10
	// minimiseFloor is allowed however quick the search was.
	minimiseFloor = 500 * time.Microsecond
	// worthConfirming is the least saving, in bytes, that pays for another fresh run.
	worthConfirming = 8
)

// minimise returns a much shorter input that ends the same way, with its path, or nil if it soon finds none.
func (w *worker) minimise(q *quest, input []byte) (smaller []byte, path []int32) {
	if w.options.NoMinimise || len(input) <= worthConfirming {
		return nil, nil
	}
	deadline := w.clock.now() + max(minimiseFloor, w.clock.now()/minimiseShare/time.Duration(len(w.quests)))
	if q.Fault != nil { // a person will debug this input, and the search was not what took their time
		deadline += 50 * time.Millisecond
	}
	mode := executor.Guided
	if q.measuresAllocation() {
		mode = executor.Traced
	}
	// A shorter input that crashes where the original did not may owe its path to undefined behaviour.
	w.allow(0, executor.Guided)
	w.exec.SetEarlyStop(false)
	defer w.exec.SetEarlyStop(true)
	original, ok := w.run(input, mode)
	if !ok {
		return nil, nil
	}
	w.allow(max(1, original.Duration/2), executor.Guided)
	smaller = verdict.Minimise(input, func(candidate []byte) bool {
		run := w.runToJudge(candidate, mode)
		holds := run != nil && run.Outcome == original.Outcome && w.verdicts.Meets(q.Target, run)
		if holds {
			path = append(path[:0], run.Route.Path...)
		}
		return holds
	}, w.until(deadline))
	if len(input)-len(smaller) < worthConfirming {
		return nil, nil
	}
	return smaller, path
}

// runToJudge returns nil if the program could not be run.
func (w *worker) runToJudge(input []byte, mode executor.Mode) *verdict.Run {
	result, ok := w.run(input, mode)
	if !ok {
		return nil
	}
	w.route.Follow(w.painter, w.exec.Trace().Path)
	return w.lastRun(result)
}

func (w *worker) until(deadline time.Duration) func() bool {
	return func() bool { return w.err == nil && w.clock.now() < deadline }
}
