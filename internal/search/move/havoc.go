package move

import (
	"math"

	"github.com/colorgo/colorgo/internal/program/distance"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/corpus"
	"github.com/colorgo/colorgo/internal/search/goal"
	"github.com/colorgo/colorgo/internal/search/mutate"
	"github.com/colorgo/colorgo/internal/search/schedule"
)

// havoc makes random variations of an input.
type havoc struct {
	rounds int
	// heatedAt is the round in which closest last fell.
	heatedAt int
	closest  distance.Distance
}

func newHavoc() Move { return &havoc{} }

// pickForHavoc chooses an input for being near the target, for being new, or for running a rare block.
func pickForHavoc(d *goal.Guide) goal.Pick {
	switch draw := d.Random.IntN(10); {
	case draw < 3:
		return d.PickNear()
	case draw < 5:
		if pick := d.PickOpenEdge(); pick.Entry != nil {
			return pick
		}
		fallthrough
	case draw < 8:
		return d.PickYoung(func(e *corpus.Entry) int32 { return e.Mutations.Load() })
	default:
		return d.PickRare()
	}
}

func (h *havoc) Propose(r *Request, p *Proposal) {
	const runsPerDonor = 8
	e := r.Pick.Entry
	e.Mutations.Add(1)
	plan := mutate.Plan{Input: e.Input, Shape: e.Shape.Load(), Fine: !r.oneIn(4) == r.Pick.Near}
	runs := min(r.MostInputs, schedule.MostHavocRuns, max(2, int(h.energy(r, e)*float64(schedule.HavocTime)/float64(e.Price()))))
	h.rounds++
	for i := range runs {
		if i%runsPerDonor == 0 {
			plan.Donor = r.Corpus.Entries[r.Random.IntN(len(r.Corpus.Entries))].Input
		}
		if !p.Inputs.Add(r.Mutator.Next(plan)) {
			break
		}
		p.Origins = append(p.Origins, Origin{Step: graph.None, To: graph.None})
	}
}

// energy scales an input's round, by annealing. At first all get the same, and as the search
// cools, one as near as any gets up to twice as much and a far one half. Getting nearer heats it again.
func (h *havoc) energy(r *Request, e *corpus.Entry) float64 {
	const coolingRounds, middling = 64.0, 4 * distance.BranchCost
	closest := r.Focus.Closest
	if closest < h.closest {
		h.heatedAt = h.rounds
	}
	h.closest = closest
	temperature := math.Exp2(-float64(h.rounds-h.heatedAt) / coolingRounds)
	beyond := max(0, float64(r.Promise(e))-float64(closest)) / float64(middling)
	return math.Exp2((1 - temperature) * (1 - min(beyond, 2)))
}
