package move

import (
	"math/bits"
	"slices"

	"github.com/colorgo/colorgo/internal/program/distance"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/query"
	"github.com/colorgo/colorgo/internal/target"
	"github.com/colorgo/colorgo/internal/trace"
)

// sweep solves for a fault at each risky operation of a run, whichever target is in focus.
// So a hunt's cost follows what runs execute, and not how many places the program has.
type sweep struct {
	// tries counts the attempts on each risky operation.
	tries map[risk]uint32
}

type risk struct {
	block   int32
	use     trace.Use
	context uint32
}

func newSweep() Move { return &sweep{tries: map[risk]uint32{}} }

func (s *sweep) Propose(r *Request, p *Proposal) {
	const mostTries = 48
	if !r.Hunting && !r.handlesFaults() {
		return
	}
	anyFault := &target.Fault{Kind: target.AnyFault, Size: r.AllocationLimit}
	events, tried := r.From.Trace.Events, map[risk]bool{}
	// The last time round a loop is the likeliest to be at the end of an object.
	for i := len(events) - 1; i >= 0 && len(tried) < mostTries && r.Solver.Context.Err() == nil; i-- {
		event := &events[i]
		if event.Kind != trace.Pin && event.Kind != trace.Access && event.Kind != trace.Divisor {
			continue
		}
		key := risk{block: r.From.Path[event.Step], use: event.Use, context: r.From.Context(event.Step)}
		if tried[key] || r.Crashed[key.block] {
			continue
		}
		// Another path may lift the check that held so far, but that grows less likely each time.
		if s.tries[key]++; bits.OnesCount32(s.tries[key]) == 1 {
			tried[key] = true
			r.proposeFaults(p, event, faultyValues(event, anyFault))
		}
	}
}

// handlesFaults reports whether the target may lie in a handler for signals: no call is known to lead there.
func (r *Request) handlesFaults() bool {
	installs := slices.ContainsFunc([]string{"signal", "__sysv_signal", "sigaction"}, func(name string) bool { return r.Lookup(name) != nil })
	return installs && r.Focus.Plain[r.From.Path[len(r.From.Path)-1]] == distance.Far && r.Escapes(r.Blocks[r.Focus.Blocks()[0]].Func)
}

// proposeFaults makes a near miss of the event's object and a far one, since only a sanitizer notices the first.
func (r *Request) proposeFaults(p *Proposal, event *trace.Event, ranges []query.Range) {
	solve := func(bounds query.Range) []byte {
		return r.solver().Solve(query.Goal{Event: event, Condition: bounds.Contains}).Input
	}
	// Most operations are safe, which one query shows.
	if unsafe, known := outside(event); len(ranges) == 0 || known && solve(unsafe) == nil {
		return
	}
	found := false
	for i, bounds := range ranges {
		if found && (i < len(ranges)-1 || event.Use == trace.Allocation) {
			continue
		}
		if input := solve(bounds); !slices.Equal(input, r.From.Input) && r.add(p, input, Origin{Step: event.Step, To: graph.None}) {
			found = true
		}
	}
}

// outside returns all the values that take an event beyond its object, if that is known.
func outside(event *trace.Event) (values query.Range, known bool) {
	if event.Use == trace.Size {
		return between(event.Limit-event.Base+1, largest), event.Limit != 0
	}
	return between(event.Limit-uint64(max(event.Size, 1))+1, event.Base-1), event.Limit != 0
}
