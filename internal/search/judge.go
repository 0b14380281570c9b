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
	if !result.Hit && result.Outcome != executor.Crashed && w.faults.allocationLimit == 0 {
		return false
	}
	crash, claims := w.lastCrash(result), w.fulfilled(w.aim.open, result)
	var confirmed []*quest
	var path []int32
	if ranAgain = len(claims) > 0; ranAgain {
		confirmed, path = w.confirm(v.input, claims)
	}
	sought := slices.ContainsFunc(confirmed, func(q *quest) bool { return q.Fault != nil })
	if w.firstCrashAt(crash) && !sought {
		ranAgain = w.keepCrash(v.input, crash, result.Status) || ranAgain
	}
	if len(crash.stack) > 0 {
		w.faults.crashed[crash.stack[0]] = true
	}
	for _, q := range confirmed {
		if w.settle(q, v, path) && !w.options.NoMinimise {
			w.minimise(q, v.input)
		}
		if w.open() == 0 {
			w.finish()
		}
	}
	return ranAgain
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
	if q.measuresAllocation() {
		return w.hitsAll(q) && w.allocatesTooMuch(q)
	}
	if q.Fault != nil && (result.Outcome != executor.Crashed || len(w.route.Path) == 0) || !w.hitsAll(q) {
		return false
	}
	if q.Fault != nil && !w.diesAt(q) {
		return false
	}
	if len(q.Steps) == 1 && (!q.Place().Strict || q.Fault != nil) || q.Fault != nil && w.exec.Trace().Cut {
		return true
	}
	at := position{probe: graph.None}
	for i := range q.Steps {
		if at = w.nextVisit(q, i, at); at.probe == graph.None {
			return false
		}
	}
	return true
}

func (w *worker) hitsAll(q *quest) bool {
	for _, step := range q.Steps {
		if !slices.ContainsFunc(step.Probes, w.exec.ProbeHit) {
			return false
		}
	}
	return true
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
		if q.measuresAllocation() { // only a trace shows a size, and one has
			return !w.hitsAll(q)
		}
		return !w.fulfils(q, result) || !w.faultMatches(q, file, result, stderr)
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
