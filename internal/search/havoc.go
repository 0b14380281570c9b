package search

import (
	"math"
	"slices"
	"time"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/colour"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/mutate"
)

const (
	// roundTime is what one input gets each time it is picked, so slow inputs get fewer runs.
	roundTime = 2 * time.Millisecond
	maxRound  = 256
	// trialEvery is how often, in rounds, the two untraced modes are timed against each other.
	trialEvery = 64
)

// havoc is what mutation remembers between rounds.
type havoc struct {
	rounds int
	// heatedAt is the round in which closest last fell.
	heatedAt int
	closest  colour.Distance
	// took holds the time of the same inputs in each untraced mode, with older trials fading.
	took [executor.Guided + 1]time.Duration
}

func (h *havoc) guidedIsCheaper() bool { return h.took[executor.Guided] < h.took[executor.Lean] }

// mutateRound runs variations of one input.
func (w *worker) mutateRound() {
	e, near := affordable(w, w.pickForMutation)
	e.mutations.Add(1)
	plan := mutate.Plan{Input: e.input, Shape: e.shape.Load(), Fine: w.random.IntN(4) != 0 == near}
	runs := w.executionsLeft(min(maxRound, max(2, int(w.energy(e)*float64(roundTime)/float64(e.price())))))
	for i := range runs {
		if i%8 == 0 {
			plan.Donor = w.entries[w.random.IntN(len(w.entries))].input
		}
		if !w.batch.Add(w.mutator.Next(plan)) {
			break
		}
	}
	if w.havoc.rounds++; w.havoc.rounds%trialEvery == 1 && w.aim.reach.Stops && !w.clock.estimated && e.price() < int64(roundTime) {
		w.timeModes(e)
	}
	w.runBatch(w.untracedMode(), e, func(_ int, input []byte) *version { return e.child(input, graph.None) })
}

// energy scales an input's round, by annealing. At first all get the same, and as the search
// cools, one as near as any gets up to twice as much and a far one half. Getting nearer heats it again.
func (w *worker) energy(e *entry) float64 {
	const coolingRounds, middling = 64.0, 4 * colour.BranchCost
	h, closest := &w.havoc, w.goals.focus.closest
	if closest < h.closest {
		h.heatedAt = h.rounds
	}
	h.closest = closest
	temperature := math.Exp2(-float64(h.rounds-h.heatedAt) / coolingRounds)
	beyond := max(0, float64(w.promise(e))-float64(closest)) / float64(middling)
	return math.Exp2((1 - temperature) * (1 - min(beyond, 2)))
}

// timeModes finds out whether early stop saves more than the slower code that it needs costs.
func (w *worker) timeModes(e *entry) {
	const repeats = 4
	w.allow(0, executor.Guided)
	var trial executor.Batch
	for range repeats {
		trial.Add(e.input)
	}
	for _, mode := range []executor.Mode{executor.Lean, executor.Guided} {
		results, err := w.exec.RunBatch(&trial, mode)
		if !w.check(err) || len(results) == 0 {
			return
		}
		fastest := slices.MinFunc(results, func(a, b executor.Result) int { return int(a.Duration - b.Duration) })
		w.havoc.took[mode] += fastest.Duration - w.havoc.took[mode]/8
	}
}

// pickForMutation chooses an input for being near the target, for being new, or for running a rare block.
func (w *worker) pickForMutation() (e *entry, near bool) {
	switch draw := w.random.IntN(10); {
	case draw < 3:
		e, _ = w.nearEntry()
		return e, true
	case draw < 5:
		if e, _ = w.frontierEntry(); e != nil {
			return e, true
		}
		fallthrough
	case draw < 8:
		return w.youngEntry(func(e *entry) int32 { return e.mutations.Load() }), false
	default:
		return w.rareEntry(), false
	}
}
