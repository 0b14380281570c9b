// Package goal measures one job's runs and inputs against the blocks that it wants to get to.
//
// A [Goal] is a target's step or a sub-target, with its colouring. A [Guide] keeps the goals that are in use,
// finds where a run deviates from one, and picks the input to go on from.
package goal

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/colorgo/colorgo/internal/program/distance"
	"github.com/colorgo/colorgo/internal/program/flow"
	"github.com/colorgo/colorgo/internal/search/corpus"
	"github.com/colorgo/colorgo/internal/search/frontier"
	"github.com/colorgo/colorgo/internal/search/schedule"
)

const (
	// subTargetRadius bounds the colouring for a blamed block; what is farther off is not worth a detour.
	subTargetRadius = 40 * distance.BranchCost
	// nearRadius bounds the colouring for a target's first attempt, and for an edge that a run has come to. Both must be cheap.
	nearRadius = 8 * distance.BranchCost
)

// Goal is a set of blocks to get to.
type Goal struct {
	Key  frontier.Key
	Legs []distance.Leg
	// Closest is the distance of the nearest covered block, as of the last input picked for the goal.
	Closest distance.Distance
	// Plain holds, for a target's step, distances without weights, which stay comparable over time.
	Plain []distance.Distance

	sources []distance.Source // of the last leg
	radius  distance.Distance

	colouredAt, usedAt time.Duration
	colouredOn         int // the size of the corpus then
	// near lists covered blocks, nearest first.
	near   []int32
	nearOn int // the number of covered blocks when near was made
}

// Blocks returns the blocks of which any one will do.
func (g *Goal) Blocks() []int32 { return g.Legs[len(g.Legs)-1].Ends }

func (g *Goal) table() *distance.Table { return &g.Legs[len(g.Legs)-1].Table }

// Guide belongs to one job.
type Guide struct {
	*distance.Colourer
	Frontier *frontier.Frontier
	Corpus   *corpus.View
	Random   *rand.Rand
	Clock    *schedule.Clock
	// Frequency counts, by block, the runs that entered it.
	Frequency []uint32
	// Relevant marks the blocks that can run before an open target. Other coverage is of no use.
	Relevant []bool

	// Hidden counts, if there are many targets, those behind the edge into each block.
	Hidden []int32
	// ahead holds, if several targets are open, the distance to the nearest.
	ahead distance.Table

	// Target is the one in focus, and Focus the goal of its place.
	Target *frontier.Target
	Focus  *Goal
	// Spread holds, for every block, its distance to the focus or to one of its sub-targets.
	Spread []distance.Distance
	// Epoch changes whenever inputs may rank differently.
	Epoch int
	// ColouringTime is what a colouring has lately cost.
	ColouringTime time.Duration
	// Blamed is a cache, by a branch and its successor.
	Blamed map[[2]int32]Causes

	byKey    map[frontier.Key]*Goal
	spreadAt time.Duration
	// spreading is what the last Spread has cost, and colouring what all sub-targets have.
	spreading, colouring time.Duration
	along                distance.Along
	finder               finder

	approach      Goal
	approachTable distance.Table
}

// Step returns the goal of one of a target's steps.
func (d *Guide) Step(t *frontier.Target, step int) *Goal { return d.Goal(t.StepKey(step)) }

// Goal returns a goal with a colouring that is not too stale.
func (d *Guide) Goal(key frontier.Key) *Goal {
	now := d.Clock.Now()
	g := d.byKey[key]
	if g == nil {
		d.evict()
		g = d.newGoal(key)
		d.byKey[key] = g
		d.Recolour(g)
	} else if age, fair := now-g.colouredAt, schedule.Recolouring(d.ColouringTime, now); age > fair*time.Duration(len(d.byKey)) && d.mayColour() ||
		key.Kind == frontier.Step && g.colouredOn != len(d.Corpus.Entries) && age > fair {
		d.Recolour(g)
	}
	g.usedAt = now
	return g
}

// Affords reports whether a sub-target is coloured already, or there is time to colour it.
func (d *Guide) Affords(key frontier.Key) bool { return d.byKey[key] != nil || d.mayColour() }

func (d *Guide) mayColour() bool {
	return d.colouring < schedule.FreeColouring+d.Clock.Now()/schedule.ColouringShare
}

func (d *Guide) newGoal(key frontier.Key) *Goal {
	g := &Goal{Key: key, radius: subTargetRadius, Legs: make([]distance.Leg, 1)}
	switch key.Kind {
	case frontier.Step:
		d.describeStep(g, d.Frontier.Targets[key.A], int(key.B))
	case frontier.NullSuspects, frontier.ZeroSuspects, frontier.NegativeSuspects:
		if analysis := d.Flow(); analysis != nil {
			g.sources = sourcesAt(analysis.BlameHazard(key.A, key.B, flow.NullPointer+flow.Hazard(key.Kind-frontier.NullSuspects)))
		}
	case frontier.Block:
		g.sources = []distance.Source{{Block: key.A}}
	case frontier.OpenEdge:
		g.sources, g.radius = []distance.Source{{Block: key.A}}, nearRadius
	default:
		for _, suspect := range d.Blame(key.A, key.B) {
			if suspect.Certain || key.Kind == frontier.AllSuspects {
				g.sources = append(g.sources, distance.Source{Block: suspect.Block})
			}
		}
	}
	last := &g.Legs[len(g.Legs)-1]
	for _, source := range g.sources {
		last.Ends = append(last.Ends, source.Block)
	}
	return g
}

func (d *Guide) describeStep(g *Goal, t *frontier.Target, step int) {
	g.radius, g.sources = distance.Far-1, sourcesAt(t.Blocks[step])
	g.Legs = make([]distance.Leg, len(t.Steps[step].Calls)+1)
	for i, calls := range t.Steps[step].Calls {
		g.Legs[i].Ends = calls
	}
	var plain distance.Table
	d.colourPlain(&plain, g.sources, g.radius)
	g.Plain = plain.Local
}

func (d *Guide) colourPlain(table *distance.Table, sources []distance.Source, radius distance.Distance) {
	weights := d.EdgeWeight
	d.EdgeWeight = nil
	d.Colour(table, sources, radius)
	d.EdgeWeight = weights
}

func sourcesAt(blocks []int32) []distance.Source {
	sources := make([]distance.Source, len(blocks))
	for i, block := range blocks {
		sources[i].Block = block
	}
	return sources
}

// evict drops the older half of the goals when there is no room for another.
func (d *Guide) evict() {
	const bytesPerBlock, fewest, most = 4, 32, 2048
	if d.byKey == nil {
		d.byKey = map[frontier.Key]*Goal{}
	}
	if len(d.byKey) < min(most, max(fewest, schedule.TableBytes/bytesPerBlock/len(d.Blocks))) {
		return
	}
	var times []time.Duration
	for _, g := range d.byKey {
		times = append(times, g.usedAt)
	}
	slices.Sort(times)
	for key, g := range d.byKey {
		if g.usedAt <= times[len(times)/2] && g != d.Focus {
			delete(d.byKey, key)
		}
	}
}

// Recolour brings a goal's distances up to date with what runs have shown.
func (d *Guide) Recolour(g *Goal) {
	began := d.Clock.Now()
	if g.Key.Kind != frontier.Step {
		// A suspect that has already run is less likely to be what was missing.
		for i := range g.sources {
			g.sources[i].Handicap = 0
			if d.Corpus.HasRun(d.CFG, g.sources[i].Block) {
				g.sources[i].Handicap = distance.MaxHandicap
			}
		}
	}
	var rest distance.Distance
	for i := len(g.Legs) - 1; i >= 0; i-- {
		leg, sources := &g.Legs[i], g.sources
		if i < len(g.Legs)-1 {
			sources = sourcesAt(leg.Ends)
		}
		d.Colour(&leg.Table, sources, g.radius)
		leg.Rest = rest
		if len(leg.Ends) > 0 {
			rest = rest.Plus(min(leg.Local[d.FuncOf(leg.Ends[0]).Entry], subTargetRadius)).Plus(1)
		}
		d.Clock.Charge(len(leg.Blocks), schedule.CostPerBlock)
	}
	g.colouredAt, g.colouredOn, g.nearOn = d.Clock.Now(), len(d.Corpus.Entries), -1
	if g.Key.Kind != frontier.Step {
		d.colouring += g.colouredAt - began
	}
	d.ColouringTime = (3*d.ColouringTime + g.colouredAt - began) / 4
}

// LookAhead colours what lies shortly before any of several open targets. With one, the focus says more.
func (d *Guide) LookAhead(targets int, blocks []int32) {
	if targets < 2 {
		d.ahead = distance.Table{}
		return
	}
	d.colourPlain(&d.ahead, sourcesAt(blocks), nearRadius)
}

// Ahead returns the distance from a block to the nearest open target, or Far if that is not near or there is only one.
func (d *Guide) Ahead(block int32) distance.Distance {
	if d.ahead.Local == nil {
		return distance.Far
	}
	return d.ahead.Local[block]
}

// WeighEdge is the cost of a branch's edge, by how often runs have taken it, or have failed to.
func (d *Guide) WeighEdge(from, to int32) distance.Distance {
	if !d.Corpus.Covered[to] {
		return distance.Distance(frontier.Priority(distance.BranchCost, d.Frontier.Edge(to).Failures(), 2))
	}
	edges := d.Successors(from)
	sibling := edges[0].To
	if sibling == to {
		sibling = edges[len(edges)-1].To
	}
	rarity := bits.Len32(d.Frequency[sibling]) - bits.Len32(d.Frequency[to])
	return distance.Distance(1 + min(max(rarity, 0), 12)/3)
}

// SetFocus turns the job to a target.
func (d *Guide) SetFocus(t *frontier.Target) {
	const cheapestColouring = 50 * time.Microsecond
	g := d.Step(t, t.LastStep())
	if g == d.Focus && d.Clock.Now()-d.spreadAt < schedule.Recolouring(4*max(d.ColouringTime, d.spreading/2, cheapestColouring), d.spreadAt) {
		return
	}
	began := d.Clock.Now()
	d.Target, d.Focus = t, g
	spread := d.Colourer.Spread(g.table(), d.Spread, func(call int32) bool { return d.Corpus.HasRun(d.CFG, call) })
	attract := func(other *Goal, handicap distance.Distance) {
		table := other.table()
		for _, block := range table.Blocks {
			spread[block] = min(spread[block], table.Local[block].Plus(handicap))
		}
	}
	for _, sub := range t.SubTargets() {
		if other := d.byKey[sub.Key]; other != nil {
			attract(other, sub.Distance.Plus(distance.BranchCost))
		}
	}
	for step := range t.LastStep() {
		attract(d.Step(t, step), distance.BranchCost)
	}
	d.Spread, d.spreadAt = spread, d.Clock.Now()
	d.spreading = d.spreadAt - began
	d.Epoch++
}

// Release gives back the memory that the largest trace has taken.
func (d *Guide) Release() { d.along, d.finder.groups = distance.Along{}, nil }
