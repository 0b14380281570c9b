package move

import (
	"slices"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/search/watch"
	"github.com/colorgo/colorgo/internal/trace"
)

// climb changes the choices that led to the nearest state. It takes an edge that has helped before in many rounds
// at once, as a counter needs. To find such edges it flips the last instance of each branch, and then any.
func climb(r *Request, p *Proposal) {
	const mostBranches = 16
	events := r.From.Trace.Events[:r.From.FirstEventAt(r.State.Step)]
	if r.State.Turns == 0 {
		for _, edge := range slices.Backward(r.Watch.Helpful) {
			r.takeOften(p, events, edge)
		}
		if p.Inputs.Len() > 0 {
			return
		}
	}
	if r.State.Turns > 1 || r.State.Turns == 1 && len(r.Watch.Helpful) == 0 {
		for range min(len(events), 2*mostBranches) {
			if event := &events[r.Random.IntN(len(events))]; run.IsDecision(event) {
				r.turnOff(p, event)
			}
		}
		return
	}
	var blocks []int32
	for i := len(events) - 1; i >= 0 && len(blocks) < mostBranches; i-- {
		if event := &events[i]; run.IsDecision(event) && !slices.Contains(blocks, r.From.Path[event.Step]) {
			blocks = append(blocks, r.From.Path[event.Step])
			r.turnOff(p, event)
		}
	}
}

// takeOften overlays the answers for 1, 2, 4 ... of the times that an edge was passed over, and for as many as the gap.
func (r *Request) takeOften(p *Proposal, events []trace.Event, to int32) {
	const mostInstances = 256
	path, before := r.From.Path, r.Predecessors(to)
	operands, _ := r.Watch.Operands(r.From, r.State.Step)
	input, gap, taken := slices.Clone(r.From.Input), watch.Gap(&operands), uint64(0)
	origin := Origin{Step: graph.None, To: to}
	for i, left := len(events)-1, mostInstances; i >= 0 && left > 0 && taken < max(gap, 1); i-- {
		event := &events[i]
		if !run.IsDecision(event) || !slices.Contains(before, path[event.Step]) || path[event.Step+1] == to {
			continue
		}
		left--
		solved := r.solver().Solve(r.solver().Toward(event, to)).Input
		if len(solved) != len(input) {
			continue
		}
		for _, offset := range run.ChangedBytes(nil, r.From.Input, solved) {
			input[offset] = solved[offset]
		}
		if taken, origin.Step = taken+1, event.Step; taken&(taken-1) == 0 {
			r.add(p, input, origin)
		}
	}
	if taken&(taken-1) != 0 {
		r.add(p, input, origin)
	}
}
