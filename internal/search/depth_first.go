package search

import (
	"hash/maphash"
	"slices"

	"github.com/colorgo/colorgo/internal/search/goal"
	"github.com/colorgo/colorgo/internal/search/run"
)

// searchDepthFirst runs the ColorGo paper's search, or its baseline, for each target in turn:
// a stack of inputs, a colouring that stops at reverse edges, and nothing else.
func (j *job) searchDepthFirst() {
	j.guide.StopAtLoops = true
	seeds := j.options.Seeds
	if len(seeds) == 0 {
		seeds = [][]byte{nil}
	}
	for _, t := range j.aim.open {
		j.guide.SetFocus(t)
		seen := map[uint64]bool{}
		var stack []*run.Case
		for _, seed := range slices.Backward(seeds) { // the first on top
			stack = append(stack, run.Seed(seed))
		}
		for len(stack) > 0 && !t.Settled() && j.working() {
			r, _ := j.trace(stack[len(stack)-1], 0)
			if stack = stack[:len(stack)-1]; r == nil {
				continue
			} else if r.Parent == nil {
				j.calibrate()
			}
			for i := range j.moves {
				j.ask(&j.moves[i], j.requestFor(goal.Pick{}, r))
				for n := range j.proposal.Origins {
					if hash := maphash.Bytes(inputSeed, j.proposal.Inputs.Input(n)); !seen[hash] {
						seen[hash] = true
						stack = append(stack, childOf(r.Case, r, &j.proposal, n, j.moves[i].number))
					}
				}
			}
		}
	}
}
