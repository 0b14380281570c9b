package search

import (
	"slices"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/verdict"
)

func (q *quest) measuresAllocation() bool { return verdict.NeedsTrace(q.Target) }

// lastRun describes the last run, whose path the route holds. It is valid until the next.
func (w *worker) lastRun(result executor.Result) *verdict.Run {
	t := w.exec.Trace()
	return &verdict.Run{Result: result, ProbeHit: w.exec.ProbeHit, Route: &w.route, Cut: t.Cut, Events: t.Events}
}

// judge settles the quests that the last run may have fulfilled. It reports whether it ran the program again.
func (w *worker) judge(v *version, result executor.Result) (ranAgain bool) {
	if !result.Hit && result.Outcome != executor.Crashed && w.faults.allocationLimit == 0 {
		return false
	}
	run := w.lastRun(result)
	crash := crashOf(run)
	var claims, settled []*quest
	for _, q := range w.aim.open {
		if !q.done.Load() && w.verdicts.Meets(q.Target, run) {
			claims = append(claims, q)
		}
	}
	if ranAgain = len(claims) > 0; ranAgain {
		settled = w.settleClaims(claims, v, slices.Clone(w.route.Path))
	}
	sought := slices.ContainsFunc(settled, func(q *quest) bool { return q.Fault != nil })
	if w.firstCrashAt(crash) && !sought {
		w.keepCrash(v.input, crash, result.Status)
		ranAgain = true
	}
	if len(crash.stack) > 0 {
		w.faults.crashed[crash.stack[0]] = true
	}
	if w.open() == 0 {
		w.finish()
	}
	return ranAgain
}

// settleClaims returns those of claims that an input has settled. One replay first sifts them all.
func (w *worker) settleClaims(claims []*quest, v *version, path []int32) (settled []*quest) {
	// A quest's lock also guards its file. Every worker takes them in the same order.
	claims = slices.DeleteFunc(claims, func(q *quest) bool {
		if q.mutex.Lock(); q.done.Load() {
			q.mutex.Unlock()
			return true
		}
		return false
	})
	if len(claims) == 0 {
		return nil
	}
	confirmed := w.confirm(v, claims)
	for _, q := range claims {
		if slices.Contains(confirmed, q) && w.settle(q, v, path, q == claims[0] || !w.options.Run.PassesName()) {
			settled = append(settled, q)
		}
		q.mutex.Unlock()
	}
	return settled
}

// confirm saves an input under the name of the first of claims, and returns those that its replay shows.
func (w *worker) confirm(v *version, claims []*quest) (confirmed []*quest) {
	w.check(w.options.Store.Try(claims[0].index, v.input, func(file string) {
		evidence := w.verdicts.Examine(file)
		for _, q := range claims {
			switch doubt, err := evidence.Doubt(q.Target); {
			case err != nil:
				w.check(err)
			case doubt == "":
				confirmed = append(confirmed, q)
			case doubt != verdict.OtherFault:
				q.refused, q.replay = v, doubt
			}
		}
	}))
	return confirmed
}

// settle records the shortest input that it can soon confirm under the quest's own name. The version's input may have been already.
func (w *worker) settle(q *quest, v *version, path []int32, confirmed bool) bool {
	input := v.input
	if smaller, smallerPath := w.minimise(q, input); smaller != nil && len(w.confirm(v.child(smaller, graph.None), []*quest{q})) > 0 {
		input, path = smaller, smallerPath
	} else if !confirmed && len(w.confirm(v, []*quest{q})) == 0 {
		return false
	}
	found := &q.verdict
	found.Status, found.Input, found.History, found.Path = Reached, input, v.history(), path
	if q.Fault != nil {
		found.Status = Reproduced
	}
	w.stamp(found)
	found.Approach = append(found.Approach, Milestone{Elapsed: found.Elapsed, Block: q.blocks[len(q.blocks)-1][0]})
	w.check(w.options.Store.Settle(q.index, *found))
	q.done.Store(true)
	w.settled.Add(1)
	return true
}
