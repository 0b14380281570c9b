package search

import (
	"math/bits"
	"time"

	"github.com/colorgo/colorgo/internal/program/colour"
	"github.com/colorgo/colorgo/internal/program/graph"
)

// affordable draws entries until one is worth its price, and returns the cheapest drawn if none is.
// So a slow input gets about as much time as a quick one, and not as many turns.
func affordable[T any](w *worker, draw func() (*entry, T)) (e *entry, reason T) {
	const draws, fairPrice = 6, 300 * time.Microsecond
	for range draws {
		next, why := draw()
		if next == nil || w.random.Int64N(next.price()) < int64(fairPrice) {
			return next, why
		}
		if e == nil || next.price() < e.price() {
			e, reason = next, why
		}
	}
	return e, reason
}

// nearBlock picks a covered block near a goal. The higher the temperature, the less nearness counts.
func (w *worker) nearBlock(g *goal, temperature int) int32 {
	table := &g.legs[len(g.legs)-1].Table
	if g.nearOn != len(w.coveredList) {
		g.near, g.nearOn, g.closest = g.near[:0], len(w.coveredList), colour.Far
		for _, block := range table.Blocks {
			if w.covered[block] {
				g.closest = min(g.closest, table.Local[block])
				if g.near = append(g.near, block); len(g.near) == nearCount {
					break
				}
			}
		}
	}
	best, bestScore := int32(graph.None), 0
	for _, block := range g.near {
		score := int(table.Local[block]) + 3*bits.Len32(w.goals.picks[block]) + w.random.IntN(temperature)
		if best == graph.None || score < bestScore {
			best, bestScore = block, score
		}
	}
	if best != graph.None {
		w.goals.picks[best]++
	}
	return best
}

// nearEntry picks an input to go on from, and the errand that it was picked for, if any.
func (w *worker) nearEntry() (*entry, *goal) {
	g := w.goals.focus
	var served *goal
	if steps := len(g.quest.Steps); steps > 1 {
		g = w.stepGoal(g.quest, w.random.IntN(steps))
	}
	if errands := w.goals.focus.errands; len(errands) > 0 && w.random.IntN(5) < 2 {
		pick := errands[w.random.IntN(len(errands))]
		if other := errands[w.random.IntN(len(errands))]; other.distance < pick.distance {
			pick = other
		}
		served = w.goal(pick.key)
		g = served
	}
	if block := w.nearBlock(g, 4<<(2*w.random.IntN(3))); block != graph.None {
		if e := w.corpus.holder(block, w.random); e != nil {
			return e, served
		}
	}
	return w.entries[w.random.IntN(len(w.entries))], served
}

// frontierEntry picks a side that no input has taken, and an input that comes to its branch.
// The nearest way may be closed for reasons that the graph does not show, and this opens others.
func (w *worker) frontierEntry() (*entry, int32) {
	const samples = 48
	best, from, bestScore := int32(graph.None), int32(graph.None), 0
	for range min(samples, 2*len(w.coveredList)) {
		taken := w.coveredList[w.random.IntN(len(w.coveredList))]
		before := w.atlas.Predecessors(taken)
		if len(before) != 1 || !w.atlas.Decides(before[0]) {
			continue
		}
		edges := w.atlas.Successors(before[0])
		side := edges[w.random.IntN(len(edges))].To
		if len(edges) == 2 && side == taken {
			side = edges[0].To + edges[1].To - taken
		}
		if w.covered[side] || w.goals.spread[side] == colour.Far {
			continue
		}
		score := int(w.goals.spread[side]) + int(colour.BranchCost)*bits.Len32(w.goals.picks[side])
		if best == graph.None || score < bestScore {
			best, from, bestScore = side, taken, score
		}
	}
	if best == graph.None {
		return nil, graph.None
	}
	w.goals.picks[best]++
	return w.corpus.holder(from, w.random), best
}

// youngEntry holds a tournament for an entry that has had few turns and is near, cheap and recent.
func (w *worker) youngEntry(turns func(*entry) int32) *entry {
	const contestants = 12
	var best *entry
	bestScore := 0
	for i := range contestants {
		pool := len(w.entries)
		if i%2 == 0 {
			pool = min(pool, 4<<(i/2))
		}
		e := w.entries[len(w.entries)-1-w.random.IntN(pool)]
		if score := w.urgency(e) + 3*int(colour.BranchCost)*bits.Len32(uint32(turns(e))); best == nil || score < bestScore {
			best, bestScore = e, score
		}
	}
	return best
}

func (w *worker) rareEntry() *entry {
	const contestants = 24
	if len(w.coveredList) == 0 {
		return w.entries[0]
	}
	frequency := w.exec.Frequency()
	rarest := w.coveredList[w.random.IntN(len(w.coveredList))]
	for range contestants {
		if block := w.coveredList[w.random.IntN(len(w.coveredList))]; frequency[block] < frequency[rarest] && w.aim.relevant[block] {
			rarest = block
		}
	}
	return w.corpus.holder(rarest, w.random)
}
