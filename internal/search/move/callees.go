package move

import (
	"slices"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/query"
	"github.com/colorgo/colorgo/internal/search/schedule"
	"github.com/colorgo/colorgo/internal/trace"
)

const mostCallees, mostRounds = 32, 4

// callees makes, for a call through a pointer that the input chooses, an input for each function that it can call.
type callees struct {
	// done holds the calls that it has seen to, and known the functions that each has been seen to call.
	done  map[call]bool
	known map[call]bool
}

// call is a call site in a calling context, in some round of a loop, after or with a call of some function.
type call struct {
	block    int32
	context  uint32
	function uint64
	round    int
}

func newCallees() Move { return &callees{done: map[call]bool{}, known: map[call]bool{}} }

func (c *callees) Propose(r *Request, p *Proposal) {
	deadline, previous := r.Clock.Now()+schedule.GenerationalTime, map[int32]call{}
	for i := range r.From.Trace.Events {
		event := &r.From.Trace.Events[i]
		if event.Kind != trace.Pin || event.Use != trace.Callee {
			continue
		}
		// What a handler has installed shows only at the next call.
		site := call{block: r.From.Path[event.Step], context: r.From.Context(event.Step)}
		site.function, site.round = previous[site.block].function, previous[site.block].round
		previous[site.block] = call{function: event.Value, round: min(site.round+1, mostRounds)}
		if c.done[site] || !r.Relevant[site.block] {
			continue
		} else if r.Clock.Now() > deadline {
			return
		}
		c.done[site] = true
		c.enumerate(r, p, event, site.round)
	}
}

func (c *callees) enumerate(r *Request, p *Proposal, event *trace.Event, round int) {
	r.eachOtherCallee(event, func(input []byte, value uint64) bool {
		// A function that the first call could not have made is a new state, even if it is no new coverage.
		atFirst := call{block: r.From.Path[event.Step], function: value}
		edge := call{block: atFirst.block, function: value, round: round}
		keep := !c.known[edge] && !c.known[atFirst]
		c.known[edge] = true
		return r.add(p, input, Origin{Step: event.Step, To: graph.None, Keep: keep})
	})
}

// eachOtherCallee solves for the other functions of a call through a pointer, until visit returns false.
func (r *Request) eachOtherCallee(event *trace.Event, visit func(input []byte, function uint64) bool) {
	for values := []uint64{event.Value}; len(values) < mostCallees; {
		input := r.solver().Solve(query.Goal{Event: event, Condition: query.NoneOf(values...)}).Input
		if input == nil {
			return
		}
		value, _ := r.Solver.ValueOf(event.Label, input)
		if !visit(input, value) || slices.Contains(values, value) {
			return
		}
		values = append(values, value)
	}
}
