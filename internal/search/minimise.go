package search

import (
	"slices"
	"time"

	"github.com/colorgo/colorgo/internal/executor"
)

const (
	// minimiseShare bounds minimising to this fraction of the time spent so far, shared among the targets.
	minimiseShare = 10
	// minimiseFloor is allowed however quick the search was.
	minimiseFloor = 500 * time.Microsecond
	// worthConfirming is the least saving, in bytes, that pays for another fresh run.
	worthConfirming = 8
)

// minimise replaces a quest's confirmed input by a shorter one that ends the same way, if it soon finds one.
func (w *worker) minimise(q *quest, input []byte) {
	if len(input) <= worthConfirming {
		return
	}
	deadline := w.clock.now() + max(minimiseFloor, w.clock.now()/minimiseShare/time.Duration(len(w.quests)))
	if q.Fault != nil { // a person will debug this input, and the search was not what took their time
		deadline += 50 * time.Millisecond
	}
	// A shorter input that crashes where the original did not may owe its path to undefined behaviour.
	w.allow(0, executor.Guided)
	w.exec.SetEarlyStop(false)
	defer w.exec.SetEarlyStop(true)
	original, ok := w.run(input, q.judgingMode())
	holds := func(candidate []byte) bool {
		result, ok := w.run(candidate, q.judgingMode())
		if !ok || result.Outcome != original.Outcome {
			return false
		}
		w.route.Follow(w.painter, w.exec.Trace().Path)
		return w.fulfils(q, result)
	}
	if !ok {
		return
	}
	w.allow(max(1, original.Duration/2), executor.Guided)
	smaller := shrink(input, holds, func() bool { return w.err == nil && w.clock.now() < deadline })
	if len(input)-len(smaller) < worthConfirming {
		return
	}
	if confirmed, path := w.confirm(smaller, []*quest{q}); len(confirmed) > 0 {
		q.mutex.Lock()
		defer q.mutex.Unlock()
		q.verdict.Input, q.verdict.Path = smaller, path
		w.check(w.options.Store.Settle(q.index, q.verdict))
	}
}

// shrink cuts the tail by bisection, then removes ever smaller pieces, while holds and goOn allow.
func shrink(input []byte, holds func([]byte) bool, goOn func() bool) []byte {
	for tooShort := -1; len(input)-tooShort > 1 && goOn(); {
		if length := (tooShort + len(input)) / 2; holds(input[:length]) {
			input = input[:length]
		} else {
			tooShort = length
		}
	}
	for size := len(input) / 2; size > 0; size /= 2 {
		for start := 0; start+size < len(input) && goOn(); {
			if candidate := slices.Concat(input[:start], input[start+size:]); holds(candidate) {
				input = candidate
			} else {
				start += size
			}
		}
	}
	return input
}
