package watch

import (
	"hash/maphash"
	"slices"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/search/schedule"
	"github.com/colorgo/colorgo/internal/trace"
	"github.com/colorgo/colorgo/rt"
)

// stepsPerRun is how many steps count as one more run.
const stepsPerRun = 2048

// Observe takes in a watched run, whose input was made to take an edge, or None. It keeps the run's nearest states,
// and with explore its new ones. It reports whether the operands have come nearer than ever.
func (w *Watch) Observe(r *run.Run, edge int32, explore bool) (record bool) {
	var nearest [numMeasures]*State
	var fresh []int32
	for i := range r.Trace.Comparisons {
		if r.Path[r.Trace.Comparisons[i].Step] != w.Branch {
			continue
		}
		c := w.operands(&r.Trace, i)
		for m, gap := range gaps(&c) {
			if best := &w.nearest[m]; gap != noGap && (best.State == nil || gap < best.gap) {
				if nearest[m] == nil {
					nearest[m] = &State{Case: r.Case, Nearest: true}
				}
				best.State, best.gap, nearest[m].Step = nearest[m], gap, c.Step
				record, w.record[m] = record || gap < w.record[m] && w.record[m] != noGap, min(gap, w.record[m])
			}
		}
		if explore && w.isNew(mix(0, c.A, c.B, c.Address)) {
			fresh = append(fresh, c.Step)
		}
	}
	if len(fresh) > 0 && !w.Labelled || nearest != [numMeasures]*State{} {
		w.stale = 0
	}
	w.stale += 1 + len(r.Path)/stepsPerRun
	w.noteNearest(r, nearest, edge)
	if explore {
		w.enqueue(0, r, slices.DeleteFunc(fresh, func(step int32) bool {
			return slices.ContainsFunc(nearest[:], func(s *State) bool { return s != nil && s.Step == step })
		}))
		w.enqueue(1, r, w.newRounds(r))
	}
	return record
}

func (w *Watch) noteNearest(r *run.Run, nearest [numMeasures]*State, edge int32) {
	const mostHelpful = 4
	for m, s := range nearest {
		if s == nil {
			continue
		}
		if s.Changed = -1; r.Parent != nil {
			if changed := run.ChangedBytes(nil, r.Parent.Input, r.Input); len(changed) == 1 {
				s.Changed = int(changed[0])
			}
		}
		if i := slices.IndexFunc(nearest[:m], func(other *State) bool { return other != nil && other.Step == s.Step }); i >= 0 {
			w.nearest[m].State = w.nearest[i].State
		}
		if edge != graph.None && !slices.Contains(w.Helpful, edge) {
			w.Helpful = append(w.Helpful[max(0, len(w.Helpful)+1-mostHelpful):], edge)
		}
	}
}

// Operands returns what the branch compared at a step.
func (w *Watch) Operands(r *run.Run, step int32) (trace.Comparison, bool) {
	i := len(before(r, step+1)) - 1
	if i < 0 || r.Trace.Comparisons[i].Step != step {
		return trace.Comparison{}, false
	}
	return w.operands(&r.Trace, i), true
}

// before returns a run's comparisons before a step.
func before(r *run.Run, step int32) []trace.Comparison {
	end, _ := slices.BinarySearchFunc(r.Trace.Comparisons, step, func(c trace.Comparison, step int32) int { return int(c.Step - step) })
	return r.Trace.Comparisons[:end]
}

// Around returns what a run compared at a visit to the branch, and just before. If the visit is its last,
// what came just after is first in the list: that is where a loop of checks has failed.
func (w *Watch) Around(r *run.Run, step int32) (list []trace.Comparison) {
	const lookBack, lookAhead = 6, 3
	end := len(before(r, step+1))
	first := max(0, end-1-lookBack)
	if !slices.Contains(r.Path[step+1:], w.Branch) {
		end = min(end+lookAhead, len(r.Trace.Comparisons))
	}
	for i := end - 1; i >= first; i-- {
		list = append(list, w.operands(&r.Trace, i))
	}
	return list
}

// operands makes a switch a comparison with the wanted case. An operand that was
// not loaded at the branch takes the address of its value in a comparison or a return just before.
func (w *Watch) operands(t *trace.Trace, index int) trace.Comparison {
	const lookBack = 4
	c := t.Comparisons[index]
	for i := index - 1; i >= max(0, index-lookBack) && c.Address == 0; i-- {
		if earlier := &t.Comparisons[i]; earlier.A == c.A && (earlier.Op == rt.OpConstant || earlier.Op == c.Op) {
			c.Address = earlier.Address
		}
	}
	if c.Op == rt.OpConstant && t.Path[c.Step] == w.Branch && len(w.program.Successors(w.Branch)) > 0 {
		for _, edge := range w.program.Successors(w.Branch)[1:] {
			if edge.To == w.To {
				c.Op, c.B = rt.OpEq, edge.Case
			}
		}
	}
	return c
}

// history tells a loop's counter, which only ever goes one way, from a part of the state.
type history struct {
	serial    uint64 // of the run
	last      uint64
	direction int
	varies    bool
}

// isState takes in a value that the block has compared, and reports whether it is known to be no counter.
func (h *history) isState(serial, value uint64) bool {
	direction := 0
	if h.serial == serial {
		if value > h.last {
			direction = 1
		} else if value < h.last {
			direction = -1
		}
		h.varies = h.varies || direction == 0 || direction == -h.direction
	}
	h.serial, h.last, h.direction = serial, value, direction
	return h.varies
}

// newRounds returns the steps at which the run was in a new state when it next looked at its input.
// The state is all that the related code has compared since the last such look.
func (w *Watch) newRounds(r *run.Run) (steps []int32) {
	events := r.Trace.Events
	var state, covered uint64
	var last int32
	end := func() {
		if state != 0 && w.isNew(state^covered) {
			steps = append(steps, last)
		}
		state = 0
	}
	entered := map[int32]bool{}
	for _, c := range r.Trace.Comparisons[len(before(r, r.FirstUse())):] {
		labelled := false
		for ; len(events) > 0 && events[0].Step <= c.Step; events = events[1:] {
			if run.IsDecision(&events[0]) {
				labelled = events[0].Step == c.Step
				end()
			}
		}
		block := r.Path[c.Step]
		if labelled || c.Op == 0 || !w.related[w.program.Blocks[block].Func] {
			continue
		}
		// A place is new again after a new edge, as a room is once the key has been found.
		if next := r.Path[min(int(c.Step)+1, len(r.Path)-1)]; !entered[next] {
			entered[next], covered = true, covered^mix(0, uint64(next))
		}
		h := w.blocks[block]
		if h == nil {
			h = &history{}
			w.blocks[block] = h
		}
		if h.isState(r.Serial, c.A+c.B+c.Address<<8) {
			state, last = mix(state, uint64(block), c.A, c.B, c.Address), c.Step
		}
	}
	if slices.ContainsFunc(events, func(e trace.Event) bool { return run.IsDecision(&e) }) {
		end()
	}
	return steps
}

func mix(hash uint64, values ...uint64) uint64 {
	for _, value := range values {
		hash = (hash ^ value + 1) * 0x9e3779b97f4a7c15
		hash ^= hash >> 29
	}
	return hash
}

// Tried reports whether the watch has been asked about an input since it started.
func (w *Watch) Tried(input []byte) bool {
	hash := maphash.Bytes(inputSeed, input)
	known := w.tried[hash]
	if len(w.tried) < schedule.MostStates {
		w.tried[hash] = true
	}
	return known
}

var inputSeed = maphash.MakeSeed()

func (w *Watch) isNew(state uint64) bool {
	if w.seen[state] || len(w.seen) >= schedule.MostStates {
		return false
	}
	w.seen[state] = true
	return true
}

// enqueue keeps the last few of a run's new states.
func (w *Watch) enqueue(queue int, r *run.Run, steps []int32) {
	const mostOfARun = 64
	for _, step := range steps[max(0, len(steps)-mostOfARun):] {
		if w.bytes < schedule.StateBytes {
			w.queues[queue] = append(w.queues[queue], &State{Case: r.Case, Step: step, Changed: -1})
			w.bytes += len(r.Input)
		}
	}
}
