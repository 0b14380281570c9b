package search

import (
	"math/bits"
	"slices"

	"github.com/colorgo/colorgo/internal/program/colour"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/trace"
)

// deviation is a moment at which a run could have gone nearer to a goal than it did.
type deviation struct {
	step int32
	// side is the block that it should have entered: a branch's side, or for a call
	// through a pointer, None.
	side     int32
	event    *trace.Event // nil if the choice did not depend on the input
	distance colour.Distance
	score    int
	// others lists further events at which the same side was passed over.
	others []*trace.Event
}

// deviationFinder holds scratch memory for findDeviations.
type deviationFinder struct {
	groups []deviationGroup
	slot   []int32 // by side: its index in groups, if that group is for it
}

// deviationGroup gathers the moments at which one side was passed over at its least distance.
type deviationGroup struct {
	key          int32
	side         int32
	distance     colour.Distance
	lastConcrete int32
	symbolic     []*trace.Event
}

// maxInstances bounds the events kept for one side, which a loop would multiply.
const maxInstances = 64

// findDeviations lists the deviations from g among the steps [from, to), the most promising first.
// noise shuffles those of similar promise. If course is not nil, a side must lead to its goal as well.
func (w *worker) findDeviations(g *goal, from, to int32, noise int, course *colour.Bearing) []deviation {
	f, route := &w.finder, &w.bearing
	if f.slot == nil {
		f.slot = make([]int32, len(w.atlas.Blocks))
	}
	f.groups = f.groups[:0]
	route.Orient(&w.route, g.legs)
	w.clock.charge(int(to-from), costPerStep)
	decisions := w.flipper.decisionsFrom(from)
	for step := from; step < min(to, int32(len(route.Path))-1); step = route.Next(step) {
		block, next := route.Path[step], route.Path[step+1]
		info := &w.atlas.Blocks[block]
		if info.End == graph.EndBranch || info.End == graph.EndSwitch {
			taken := route.Distance(step, next)
			for _, edge := range w.atlas.Successors(block) {
				if distance := route.Detour(step, edge.To); distance < taken && (course == nil || course.Distance(step, edge.To) != colour.Far) {
					f.note(edge.To, edge.To, step, distance, decisions.at(step))
				}
			}
		} else if info.End == graph.EndCall && info.Callee == graph.None {
			// Only a callee can make a call nearer than what follows it.
			here := route.LocalDistance(step, block)
			if here < route.Distance(step+1, next) && !slices.ContainsFunc(w.atlas.Successors(block),
				func(e graph.Edge) bool { return route.LocalDistance(step, e.To) <= here }) {
				f.note(block, graph.None, step, here, decisions.at(step))
			}
		}
	}
	return w.rankDeviations(noise)
}

func (f *deviationFinder) note(key, side, step int32, distance colour.Distance, event *trace.Event) {
	slot := f.slot[key]
	if int(slot) >= len(f.groups) || f.groups[slot].key != key {
		slot = int32(len(f.groups))
		f.slot[key] = slot
		f.groups = slices.Grow(f.groups, 1)[:slot+1] // keeps the old slice of events for reuse
		f.groups[slot].key, f.groups[slot].side, f.groups[slot].distance = key, side, colour.Far
	}
	group := &f.groups[slot]
	if distance > group.distance {
		return
	}
	if distance < group.distance {
		group.distance, group.lastConcrete, group.symbolic = distance, graph.None, group.symbolic[:0]
	}
	switch {
	case event == nil:
		group.lastConcrete = step
	case len(group.symbolic) < maxInstances:
		group.symbolic = append(group.symbolic, event)
	default: // keep the first half, and let the later ones take turns
		group.symbolic[maxInstances/2+int(step)%(maxInstances/2-1)] = group.symbolic[maxInstances-1]
		group.symbolic[maxInstances-1] = event
	}
}

func (w *worker) rankDeviations(noise int) []deviation {
	const mostKept = 12
	var found []deviation
	for i := range w.finder.groups {
		group := &w.finder.groups[i]
		d := deviation{step: group.lastConcrete, side: group.side, distance: group.distance}
		d.score = int(group.distance) + 3*bits.Len32(w.failures[group.key])
		if noise > 0 {
			d.score += w.random.IntN(noise)
		}
		if len(found) >= mostKept && d.score > found[mostKept-1].score {
			continue
		}
		if len(group.symbolic) > 0 && (d.step == graph.None || noise == 0 || w.random.IntN(4) != 0) {
			d.others = slices.Clone(group.symbolic)
			d.event = w.chooseInstance(d.others, noise > 0)
			d.step = d.event.Step
		}
		position, _ := slices.BinarySearchFunc(found, d, func(a, b deviation) int {
			if a.score != b.score {
				return a.score - b.score
			}
			return int(b.step - a.step)
		})
		found = slices.Insert(found, position, d)
		found = found[:min(len(found), mostKept)]
	}
	return found
}

// chooseInstance picks among the times that a loop passed over one side.
// The last disturbs the least of what the run has achieved.
func (w *worker) chooseInstance(events []*trace.Event, vary bool) *trace.Event {
	if vary {
		switch w.random.IntN(4) {
		case 0:
			return events[0]
		case 1:
			return events[w.random.IntN(len(events))]
		}
	}
	return events[len(events)-1]
}

// arrival returns the first step from the given one at which the run is at a goal, or None.
func (w *worker) arrival(g *goal, from int32) int32 {
	w.bearing.Orient(&w.route, g.legs)
	for step := from; step < int32(len(w.route.Path)); step = w.bearing.Next(step) {
		if w.bearing.Arrives(step) {
			return step
		}
	}
	return graph.None
}

// stage returns the first of a quest's steps that the run has yet to pass,
// or else its last, and the step of the path at which that began.
func (w *worker) stage(q *quest) (g *goal, from int32) {
	for step := range len(q.Steps) - 1 {
		g = w.stepGoal(q, step)
		arrived := w.arrival(g, from)
		if arrived == graph.None {
			return g, from
		}
		from = arrived + 1
	}
	return w.stepGoal(q, len(q.Steps)-1), from
}
