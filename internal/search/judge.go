package search

import (
	"slices"

	"github.com/colorgo/colorgo/internal/colour"
	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/graph"
)

// judge settles the quests that the last run, whose path the route holds, may have fulfilled.
// It reports whether it ran the program again.
func (w *worker) judge(v *version, result executor.Result) (ranAgain bool) {
	if result.Outcome == executor.Crashed {
		w.keepCrash(v, result)
	}
	if !result.Hit {
		return false
	}
	claims := w.fulfilled(w.aim.open, result)
	if len(claims) == 0 {
		return false
	}
	confirmed, path := w.confirm(v.input, claims)
	for _, q := range confirmed {
		if w.settle(q, v, path) && !w.options.NoMinimise {
			w.minimise(q, v.input)
		}
		if w.open() == 0 {
			w.finish()
		}
	}
	return true
}

// fulfilled returns those of quests that the last run did all that they ask, short of a fault's details.
func (w *worker) fulfilled(quests []*quest, result executor.Result) []*quest {
	var met []*quest
	for _, q := range quests {
		if !q.done.Load() && w.fulfils(q, result) {
			met = append(met, q)
		}
	}
	return met
}

func (w *worker) fulfils(q *quest, result executor.Result) bool {
	if q.Fault != nil && result.Outcome != executor.Crashed {
		return false
	}
	for _, step := range q.Steps {
		if !slices.ContainsFunc(step.Probes, w.exec.ProbeHit) {
			return false
		}
	}
	if len(q.Steps) == 1 && !q.Place().Strict && q.Fault == nil {
		return true
	}
	at := position{probe: graph.None}
	for i := range q.Steps {
		if at = w.nextVisit(q, i, at); at.probe == graph.None {
			return false
		}
	}
	return q.Fault == nil || w.diesAt(q)
}

// position is a line's probe at a step of the path.
type position struct{ step, probe int32 }

// nextVisit returns the first time after a position that the run passes one of a quest's steps.
func (w *worker) nextVisit(q *quest, index int, after position) position {
	step, path := &q.Steps[index], w.route.Path
	for at := after.step; int(at) < len(path); at++ {
		if _, holds := slices.BinarySearch(q.blocks[index], path[at]); !holds || step.Strict && !followsChain(&w.route, at, step.Calls) {
			continue
		}
		block := &w.atlas.Blocks[path[at]]
		for probe := block.FirstLine; probe < block.FirstLine+block.NumLines; probe++ {
			if (at > after.step || probe > after.probe) && slices.Contains(step.Probes, probe) && w.exec.ProbeHit(probe) {
				return position{step: at, probe: probe}
			}
		}
	}
	return position{probe: graph.None}
}

func followsChain(route *colour.Route, step int32, calls [][]int32) bool {
	for _, call := range slices.Backward(route.Stack(step)[1:]) {
		if len(calls) > 0 && slices.Contains(calls[0], call) {
			calls = calls[1:]
		}
	}
	return len(calls) == 0
}

// diesAt reports whether the run may have ended at the quest's place, or in a call made from there.
func (w *worker) diesAt(q *quest) bool {
	if w.exec.Trace().Cut {
		return true
	}
	last, step := int32(len(w.route.Path)-1), q.Place()
	if !followsChain(&w.route, last, step.Calls) && step.Strict {
		return false
	}
	return slices.ContainsFunc(w.route.Stack(last), func(block int32) bool {
		_, holds := slices.BinarySearch(q.blocks[len(q.blocks)-1], block)
		return holds
	})
}

// confirm saves an input and runs it in a fresh process. It returns those of claims that hold there, and the run's path.
func (w *worker) confirm(input []byte, claims []*quest) ([]*quest, []int32) {
	file, err := w.options.Store.Stage(w.job, input)
	if !w.check(err) {
		return nil, nil
	}
	result, stderr, err := w.exec.Confirm(file)
	if !w.check(err) {
		return nil, nil
	}
	path := slices.Clone(w.exec.Trace().Path)
	w.route.Follow(w.painter, path)
	return slices.DeleteFunc(slices.Clone(claims), func(q *quest) bool {
		return !w.fulfils(q, result) || q.Fault != nil && q.Fault.Matches != nil && !q.Fault.Matches(stderr, result.Status)
	}), path
}

// settle records a confirmed input, unless another worker was first.
func (w *worker) settle(q *quest, v *version, path []int32) bool {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if q.done.Load() {
		return false
	}
	verdict := &q.verdict
	verdict.Status, verdict.Input, verdict.History, verdict.Path = Reached, v.input, v.history(), path
	if q.Fault != nil {
		verdict.Status = Reproduced
	}
	w.stamp(verdict)
	verdict.Approach = append(verdict.Approach, Milestone{Elapsed: verdict.Elapsed, Block: q.blocks[len(q.blocks)-1][0]})
	w.check(w.options.Store.Settle(q.index, *verdict))
	q.done.Store(true)
	w.settled.Add(1)
	return true
}

// keepCrash stores an input whose crash has a stack not seen before.
func (w *worker) keepCrash(v *version, result executor.Result) {
	const framesCompared, mostKept = 4, 1000
	if len(w.route.Path) == 0 {
		return
	}
	stack := w.route.Stack(int32(len(w.route.Path) - 1))
	key := uint64(result.Status)
	for _, block := range stack[:min(len(stack), framesCompared)] {
		key = key*0x100000001b3 + uint64(block)
	}
	w.mutex.Lock()
	fresh := !w.crashStacks[key] && len(w.crashStacks) < mostKept
	if fresh {
		w.crashStacks[key] = true
	}
	w.mutex.Unlock()
	if fresh {
		w.check(w.options.Store.Crash(v.input, stack, result.Status))
	}
}
