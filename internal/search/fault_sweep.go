package search

import (
	"math/bits"
	"slices"

	"github.com/colorgo/colorgo/internal/target"
	"github.com/colorgo/colorgo/internal/trace"
)

// faultState is what a worker remembers of its sweeps.
type faultState struct {
	// tries counts the attempts on each risky operation, by its block, use and calling context.
	tries map[riskKey]uint32
	// crashed marks the blocks at which a run has died.
	crashed map[int32]bool
	// allocationLimit is that of the quests for an excessive allocation, or zero.
	allocationLimit uint64
}

type riskKey struct {
	block   int32
	use     trace.Use
	context uint32
}

// hunting reports whether any fault is welcome, wherever it is.
func (s *Search) hunting() bool { return len(s.quests) > 0 && s.quests[len(s.quests)-1].Speculative }

func (f *faultState) init(quests []*quest) {
	f.tries, f.crashed = map[riskKey]uint32{}, map[int32]bool{}
	for _, q := range quests {
		if q.measuresAllocation() {
			f.allocationLimit = q.Fault.Size
		}
	}
}

// sweep solves for a fault at each risky operation of the current trace, whichever quest is in focus.
// So a hunt's cost follows what runs execute, and not how many places the program has.
func (w *worker) sweep(from *version) (provoked []*version) {
	const mostTries = 48
	if !w.hunting() {
		return nil
	}
	fault := &target.Fault{Kind: target.AnyFault, Size: w.faults.allocationLimit}
	events, tried := w.flipper.trace.Events, map[riskKey]bool{}
	// The last time round a loop is the likeliest to be at the end of an object.
	for i := len(events) - 1; i >= 0 && len(tried) < mostTries && w.working(); i-- {
		event := &events[i]
		if event.Kind != trace.Pin && event.Kind != trace.Access && event.Kind != trace.Divisor {
			continue
		}
		key := riskKey{block: w.route.Path[event.Step], use: event.Use, context: w.route.Context(event.Step)}
		if tried[key] || w.faults.crashed[key.block] {
			continue
		}
		// Another path may lift the guard that held so far, but that grows less likely each time.
		if w.faults.tries[key]++; bits.OnesCount32(w.faults.tries[key]) != 1 {
			continue
		}
		tried[key] = true
		for _, input := range w.faultyInputs(event, fault) {
			provoked = append(provoked, from.child(input, key.block))
		}
	}
	return provoked
}

// faultyInputs returns a near miss of the event's object and a far one, since only a sanitizer notices the first.
func (w *worker) faultyInputs(event *trace.Event, fault *target.Fault) [][]byte {
	ranges := faultyValues(event, fault)
	if len(ranges) == 0 {
		return nil
	}
	solve := func(bounds valueRange) []byte {
		return w.flipper.solve(wish{event: event, condition: bounds.contain}).input
	}
	// Most operations are safe, which one query shows.
	if unsafe, known := outside(event); known && solve(unsafe) == nil {
		return nil
	}
	var inputs [][]byte
	for i, bounds := range ranges {
		if len(inputs) > 0 && (i < len(ranges)-1 || event.Use == trace.Allocation) {
			continue
		}
		if input := solve(bounds); input != nil && !slices.Equal(input, w.flipper.trace.Input) {
			inputs = append(inputs, input)
		}
	}
	return inputs
}

// outside returns all the values that take an event beyond its object, if that is known.
func outside(event *trace.Event) (values valueRange, known bool) {
	if event.Use == trace.Size {
		return valueRange{event.Limit - event.Base + 1, largest}, event.Limit != 0
	}
	return valueRange{event.Limit - uint64(max(event.Size, 1)) + 1, event.Base - 1}, event.Limit != 0
}

// tryProvoked runs what a sweep has made.
func (w *worker) tryProvoked(provoked []*version) {
	for _, v := range provoked {
		w.traceRun(v)
	}
}
