package verdict

import (
	"slices"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/target"
	"github.com/colorgo/colorgo/internal/trace"
)

// Run is a guided or traced run.
type Run struct {
	executor.Result
	ProbeHit func(probe int32) bool
	Route    *graph.Route
	// Follow, unless it is nil, has yet to give the route its stacks. Most verdicts need none.
	Follow func()
	// Cut means that the route lacks the run's end.
	Cut bool
	// Events is empty unless the run was traced.
	Events []trace.Event
}

// Stack returns the blocks that were running at the end of the route, innermost first.
func (r *Run) Stack() []int32 {
	if len(r.Route.Path) == 0 {
		return nil
	}
	return r.stackAt(int32(len(r.Route.Path) - 1))
}

func (r *Run) stackAt(step int32) []int32 {
	if r.Follow != nil {
		r.Follow()
		r.Follow = nil
	}
	return r.Route.Stack(step)
}

// ranOnce reports whether the path's last block is not also earlier on it, so that its probes show how far it got.
func (r *Run) ranOnce() bool {
	path := r.Route.Path
	return slices.Index(path, path[len(path)-1]) == len(path)-1
}

// NeedsTrace reports whether only a traced run can meet a target.
func NeedsTrace(t *target.Target) bool {
	return t.Fault != nil && t.Fault.Kind == target.ExcessiveAllocation
}

func needsCrash(t *target.Target) bool { return t.Fault != nil && !NeedsTrace(t) }

// needsOrder reports whether a target asks for more than that its line runs.
func needsOrder(t *target.Target) bool { return len(t.Steps) > 1 || t.Place().Strict && t.Fault == nil }

// Meets reports whether a run did all that a target asks, short of a fault's details.
func (j *Judge) Meets(t *target.Target, r *Run) bool {
	if needsCrash(t) && (r.Outcome != executor.Crashed || len(r.Route.Path) == 0) {
		return false
	}
	for _, step := range t.Steps {
		if !slices.ContainsFunc(step.Probes, r.ProbeHit) {
			return false
		}
	}
	switch {
	case NeedsTrace(t):
		return j.allocatesTooMuch(t, r)
	case t.Fault != nil && !j.diesAt(t, r):
		return false
	}
	return !needsOrder(t) || t.Fault != nil && r.Cut || j.passesInOrder(t, r)
}

func (j *Judge) holds(step *target.Step, block int32) bool {
	b := &j.program.Blocks[block]
	return slices.ContainsFunc(step.Probes, func(probe int32) bool { return b.FirstLine <= probe && probe < b.FirstLine+b.NumLines })
}

func (j *Judge) allocatesTooMuch(t *target.Target, r *Run) bool {
	return slices.ContainsFunc(r.Events, func(e trace.Event) bool {
		return e.Kind == trace.Pin && e.Use == trace.Allocation && e.Value >= t.Fault.Size && j.holds(t.Place(), r.Route.Path[e.Step])
	})
}

// position is a line's probe at a step of the path.
type position struct{ step, probe int32 }

func (j *Judge) passesInOrder(t *target.Target, r *Run) bool {
	at := position{probe: graph.None}
	for i := range t.Steps {
		if at = j.nextVisit(&t.Steps[i], r, at); at.probe == graph.None {
			return false
		}
	}
	return true
}

// nextVisit returns the first time after a position that a run passes a step.
func (j *Judge) nextVisit(step *target.Step, r *Run, after position) position {
	var blocks []int32
	for _, probe := range step.Probes {
		blocks = append(blocks, j.program.BlockOfProbe(probe))
	}
	slices.Sort(blocks)
	for at, path := after.step, r.Route.Path; int(at) < len(path); at++ {
		if _, holds := slices.BinarySearch(blocks, path[at]); !holds || step.Strict && !followsChain(r.stackAt(at), step.Calls) {
			continue
		}
		block := &j.program.Blocks[path[at]]
		for probe := block.FirstLine; probe < block.FirstLine+block.NumLines; probe++ {
			if (at > after.step || probe > after.probe) && slices.Contains(step.Probes, probe) && r.ProbeHit(probe) {
				return position{step: at, probe: probe}
			}
		}
	}
	return position{probe: graph.None}
}

func followsChain(stack []int32, calls [][]int32) bool {
	for _, call := range slices.Backward(stack[1:]) {
		if len(calls) > 0 && slices.Contains(calls[0], call) {
			calls = calls[1:]
		}
	}
	return len(calls) == 0
}

// diesAt reports whether a run may have ended at a target's place.
func (j *Judge) diesAt(t *target.Target, r *Run) bool {
	if r.Cut && t.Fault.Kind != target.DeepRecursion {
		return t.Fault.Matches != nil // which may learn the stack from a sanitizer
	}
	stack, place := r.Stack(), t.Place()
	at := slices.IndexFunc(stack, func(block int32) bool {
		return t.Fault.Beneath && j.holds(place, block) || !j.inSystemHeader(j.program.FuncOf(block).File)
	})
	switch {
	case t.Fault.Kind == target.DeepRecursion:
	case at < 0 || !j.holds(place, stack[at]) || place.Strict && !followsChain(stack, place.Calls):
		return false
	case at == 0 && r.ranOnce() && !slices.Contains(place.Probes, j.lastProbeHit(r, stack[0])):
		return false
	}
	return t.Fault.Stack == nil || t.Fault.Stack(stack)
}

func (j *Judge) inSystemHeader(file int32) bool {
	return file != graph.None && target.IsSystemHeader(j.program.Files[file])
}

// lastProbeHit passes over the lines of system headers, which wrappers such as memcpy's bring into a block.
func (j *Judge) lastProbeHit(r *Run, block int32) int32 {
	b := &j.program.Blocks[block]
	probe := b.FirstLine + b.NumLines - 1
	for probe > b.FirstLine && (!r.ProbeHit(probe) || j.inSystemHeader(j.program.Lines[probe].File)) {
		probe--
	}
	return probe
}
