package goal

import (
	"slices"

	"github.com/colorgo/colorgo/internal/program/distance"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/frontier"
	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/search/schedule"
	"github.com/colorgo/colorgo/internal/trace"
)

// Deviation is a moment at which a run could have gone nearer to a goal than it did.
type Deviation struct {
	Step int32
	// To is the block that it should have entered, or None for a call through a pointer.
	To int32
	// Enters is, for such a call, the entry of the function that is nearest to the goal, or None.
	Enters int32
	// Edge names it on the frontier.
	Edge     int32
	Event    *trace.Event // nil if the choice did not depend on the input
	Distance distance.Distance
	// Instances lists the events at which the same edge was passed over.
	Instances []*trace.Event

	priority int
}

// Side is the block to blame values for: To, or else Enters.
func (d *Deviation) Side() int32 {
	if d.To == graph.None {
		return d.Enters
	}
	return d.To
}

// Span says where to look for deviations.
type Span struct {
	From, To int32
	// Noise shuffles deviations of similar promise.
	Noise int
	// LabelledFirst puts those that depend on the input before all others.
	LabelledFirst bool
	// Also, if not nil, is a goal that an edge must lead to as well.
	Also *distance.Along
}

// finder holds scratch memory for Deviations.
type finder struct {
	groups []group
	slot   []int32 // by edge: its index in groups, if that group is for it
}

// group gathers the moments at which one edge was passed over at its least distance.
type group struct {
	edge, to     int32
	distance     distance.Distance
	lastConcrete int32
	symbolic     []*trace.Event
}

// maxInstances bounds the events kept for one edge, which a loop would multiply.
const maxInstances = 64

// Along measures a run against a goal, until the guide is next asked about a run.
func (d *Guide) Along(r *run.Run, g *Goal) *distance.Along {
	d.along.Orient(d.CFG, &r.Route, g.Legs)
	return &d.along
}

// Deviations lists a run's deviations from g, the most promising first.
func (d *Guide) Deviations(r *run.Run, g *Goal, in Span) []Deviation {
	f, along := &d.finder, d.Along(r, g)
	if f.slot == nil {
		f.slot = make([]int32, len(d.Blocks))
	}
	f.groups = f.groups[:0]
	d.Clock.Charge(int(in.To-in.From), schedule.CostPerStep)
	decisions := r.DecisionsFrom(in.From)
	for step := in.From; step < min(in.To, int32(len(r.Path))-1); step = along.Next(step) {
		block, next := r.Path[step], r.Path[step+1]
		info := &d.Blocks[block]
		if info.End == graph.EndBranch || info.End == graph.EndSwitch {
			taken := along.Distance(step, next)
			for _, edge := range d.Successors(block) {
				if other := along.Detour(step, edge.To); other < taken && (in.Also == nil || in.Also.Distance(step, edge.To) != distance.Far) {
					f.note(edge.To, edge.To, step, along.Rank(step, edge.To, other), decisions.At(step))
				}
			}
		} else if info.End == graph.EndCall && info.Callee == graph.None {
			// Only a callee can make a call nearer than what follows it.
			here := along.LocalDistance(step, block)
			if here < along.Distance(step+1, next) && !slices.ContainsFunc(d.Successors(block),
				func(e graph.Edge) bool { return along.LocalDistance(step, e.To) <= here }) {
				f.note(block, graph.None, step, here, decisions.At(step))
			}
		}
	}
	found := d.rank(r, in)
	for i := range found {
		if at := &found[i]; at.To == graph.None {
			at.Enters = d.nearestCallee(along, at)
		}
	}
	return found
}

func (d *Guide) nearestCallee(along *distance.Along, at *Deviation) int32 {
	nearest, least := int32(graph.None), distance.Far
	if analysis := d.Flow(); analysis != nil {
		for _, fn := range analysis.Callees(at.Edge) {
			if away := along.LocalDistance(at.Step, d.Funcs[fn].Entry); away < least {
				nearest, least = d.Funcs[fn].Entry, away
			}
		}
	}
	return nearest
}

func (f *finder) note(edge, to, step int32, d distance.Distance, event *trace.Event) {
	slot := f.slot[edge]
	if int(slot) >= len(f.groups) || f.groups[slot].edge != edge {
		slot = int32(len(f.groups))
		f.slot[edge] = slot
		f.groups = slices.Grow(f.groups, 1)[:slot+1] // keeps the old slice of events for reuse
		f.groups[slot].edge, f.groups[slot].to, f.groups[slot].distance = edge, to, distance.Far
	}
	g := &f.groups[slot]
	if d > g.distance {
		return
	}
	if d < g.distance {
		g.distance, g.lastConcrete, g.symbolic = d, graph.None, g.symbolic[:0]
	}
	switch {
	case event == nil:
		g.lastConcrete = step
	case len(g.symbolic) < maxInstances:
		g.symbolic = append(g.symbolic, event)
	default: // keep the first half, and let the later ones take turns
		g.symbolic[maxInstances/2+int(step)%(maxInstances/2-1)] = g.symbolic[maxInstances-1]
		g.symbolic[maxInstances-1] = event
	}
}

// leftEarly reports whether a group is the end of a counted loop, which the run then left by a check that it failed.
// The way to that end is to pass the check.
func (d *Guide) leftEarly(r *run.Run, g *group) bool {
	if len(g.symbolic) > 0 || !d.HeadsLoop(r.Path[g.lastConcrete]) {
		return false
	}
	return slices.ContainsFunc(d.finder.groups, func(other group) bool {
		last := other.lastConcrete
		if len(other.symbolic) > 0 {
			last = max(last, other.symbolic[len(other.symbolic)-1].Step)
		}
		return last > g.lastConcrete && r.FrameAt[last] == r.FrameAt[g.lastConcrete]
	})
}

func (d *Guide) rank(r *run.Run, in Span) []Deviation {
	const mostKept = 12
	noise := in.Noise
	var found []Deviation
	for i := range d.finder.groups {
		g := &d.finder.groups[i]
		next := Deviation{Step: g.lastConcrete, To: g.to, Edge: g.edge, Distance: g.distance}
		next.priority = frontier.Priority(g.distance, d.Frontier.Edge(g.edge).Failures(), 3)
		if noise > 0 {
			next.priority += d.Random.IntN(noise)
		}
		if in.LabelledFirst && len(g.symbolic) == 0 {
			next.priority += int(distance.Far)
		}
		if len(found) >= mostKept && next.priority > found[mostKept-1].priority {
			continue
		} else if d.leftEarly(r, g) {
			next.priority += 8 * int(distance.BranchCost)
		}
		if len(g.symbolic) > 0 && (next.Step == graph.None || noise == 0 || d.Random.IntN(4) != 0) {
			next.Instances = slices.Clone(g.symbolic)
			next.Event = d.chooseInstance(next.Instances, noise > 0)
			next.Step = next.Event.Step
		}
		position, _ := slices.BinarySearchFunc(found, next, func(a, b Deviation) int {
			if a.priority != b.priority {
				return a.priority - b.priority
			}
			return int(b.Step - a.Step)
		})
		found = slices.Insert(found, position, next)
		found = found[:min(len(found), mostKept)]
	}
	return found
}

// chooseInstance picks among the times that a loop passed over one edge.
// The last disturbs the least of what the run has achieved.
func (d *Guide) chooseInstance(events []*trace.Event, vary bool) *trace.Event {
	if vary {
		switch d.Random.IntN(4) {
		case 0:
			return events[0]
		case 1:
			return events[d.Random.IntN(len(events))]
		}
	}
	return events[len(events)-1]
}

// Arrival returns the first step from the given one at which a run is at a goal, or None.
func (d *Guide) Arrival(r *run.Run, g *Goal, from int32) int32 {
	along := d.Along(r, g)
	for step := from; step < int32(len(r.Path)); step = along.Next(step) {
		if along.Arrives(step) {
			return step
		}
	}
	return graph.None
}

// Visits returns all the steps, from a given one on, at which a run is at a goal.
func (d *Guide) Visits(r *run.Run, g *Goal, from int32) (steps []int32) {
	along := d.Along(r, g)
	for step := from; step < int32(len(r.Path)); step++ {
		if along.Arrives(step) {
			steps = append(steps, step)
		}
	}
	return steps
}

// Stage returns the first of a target's steps that a run has yet to pass,
// or else its last, and the step of the path at which that began.
func (d *Guide) Stage(r *run.Run, t *frontier.Target) (g *Goal, from int32) {
	for step := range t.LastStep() {
		g = d.Step(t, step)
		arrived := d.Arrival(r, g, from)
		if arrived == graph.None {
			return g, from
		}
		from = arrived + 1
	}
	return d.Step(t, t.LastStep()), from
}
