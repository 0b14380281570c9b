package search

import (
	"math"
	"slices"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/colour"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/program/reachability"
)

// aim is what a worker's program has been told about the targets that are still open.
type aim struct {
	settled int32 // Search.settled when it was taken
	open    []*quest
	reach   reachability.Reach
	// relevant marks the blocks that can run before a target. Other coverage is of no use.
	relevant   []bool
	wantsFault bool
	// judged holds the coverage hashes of runs that have had a close look.
	judged map[uint64]bool
}

// maxJudged bounds aim.judged, which is then forgotten.
const maxJudged = 1 << 18

func (a *aim) firstSight(coverage uint64) bool {
	if a.judged[coverage] {
		return false
	}
	if len(a.judged) >= maxJudged {
		clear(a.judged)
	}
	a.judged[coverage] = true
	return true
}

// takeAim colours the program for the open targets.
func (w *worker) takeAim() {
	w.aim = aim{settled: w.settled.Load(), judged: map[uint64]bool{}}
	var goals, probes []int32
	for _, q := range w.quests {
		if q.done.Load() {
			continue
		}
		w.aim.open = append(w.aim.open, q)
		w.aim.wantsFault = w.aim.wantsFault || q.Fault != nil
		for i, step := range q.Steps {
			goals = append(goals, q.blocks[i]...)
			if q.Fault == nil { // a hit ends a batch, and tells nothing without the crash
				probes = append(probes, step.Probes...)
			}
		}
	}
	w.aim.reach = w.atlas.MayReach(goals)
	w.aim.relevant = w.atlas.Before(&w.aim.reach)
	if w.options.NoEarlyStop {
		clear(w.aim.reach.Colours)
		w.aim.reach.Stops = false
	}
	w.clock.charge(len(w.atlas.Blocks), costPerBlock)
	guided := w.aim.reach.Funcs
	if w.aim.wantsFault { // or a crash in a callee would pass for one at its call
		guided = slices.Repeat([]bool{true}, len(guided))
	}
	w.exec.Aim(w.aim.reach.Colours, guided, probes)
	seen := w.exec.Seen()
	for block, relevant := range w.aim.relevant {
		if !relevant {
			seen[block] = math.MaxUint8
		}
	}
}

// worth says how much a new entry advances the search: mostly by new blocks, and more the nearer they are.
func (w *worker) worth(e *entry) float64 {
	worth := 0.1
	if e.newBlocks > 0 {
		worth = 1
	}
	if g := w.goals.focus; g != nil && w.freshDistance(e) <= g.closest.Plus(2*colour.BranchCost) {
		worth *= 3
	}
	return worth
}

// freshDistance is how near to the goal in focus, or to a goal that serves it, an entry's new coverage lies.
func (w *worker) freshDistance(e *entry) colour.Distance {
	distance, spread := colour.Far, w.goals.spread
	for _, fresh := range e.fresh {
		distance = min(distance, spread[fresh.block])
	}
	return distance
}

// noteApproach records how near a run came to the target in focus, for the report.
func (w *worker) noteApproach(v *version, run []executor.BlockCount) {
	g := w.goals.focus
	if g == nil {
		return
	}
	if nearest, distance := nearestOf(run, g); nearest != graph.None {
		w.approach(g.quest, v, int(distance/colour.BranchCost), nearest)
	}
}

// nearestOf returns the block of a run that is nearest to a quest's goal, or None.
func nearestOf(run []executor.BlockCount, g *goal) (nearest int32, distance colour.Distance) {
	nearest, distance = graph.None, colour.Far
	for _, hit := range run {
		if d := g.yardstick[hit.Block]; d < distance {
			nearest, distance = hit.Block, d
		}
	}
	return nearest, distance
}
