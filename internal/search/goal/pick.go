package goal

import (
	"math/bits"
	"slices"

	"github.com/colorgo/colorgo/internal/program/distance"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/corpus"
	"github.com/colorgo/colorgo/internal/search/frontier"
	"github.com/colorgo/colorgo/internal/search/schedule"
)

// nearCount is how many of the covered blocks nearest a goal may be chosen to start from.
const nearCount = 128

// Pick is an input to go on from.
type Pick struct {
	*corpus.Entry
	// Near means that it was picked for being near the focus, or near Via.
	Near bool
	// Via, unless it is zero, is the sub-target or the edge that it was picked for.
	Via frontier.Key
	// Blocks lists those of its run that it was picked for.
	Blocks []int32
}

// Affordable draws inputs until one is worth its price, and returns the cheapest drawn if none is.
// So a slow input gets about as much time as a quick one, and not as many turns.
func (d *Guide) Affordable(draw func(*Guide) Pick) (cheapest Pick) {
	const draws = 6
	for range draws {
		next := draw(d)
		if next.Entry == nil || d.Random.Int64N(next.Price()) < int64(schedule.FairPrice) {
			return next
		}
		if cheapest.Entry == nil || next.Price() < cheapest.Price() {
			cheapest = next
		}
	}
	return cheapest
}

// nearBlock picks a covered block near a goal. The higher the temperature, the less nearness counts.
func (d *Guide) nearBlock(g *Goal, temperature int) int32 {
	table := g.table()
	if g.nearOn != len(d.Corpus.CoveredList) {
		g.near, g.nearOn, g.Closest = g.near[:0], len(d.Corpus.CoveredList), distance.Far
		for _, block := range table.Blocks {
			if d.Corpus.Covered[block] {
				g.Closest = min(g.Closest, table.Local[block])
				if g.near = append(g.near, block); len(g.near) == nearCount {
					break
				}
			}
		}
	}
	best, first := int32(graph.None), 0
	for _, block := range g.near {
		priority := frontier.Priority(table.Local[block], d.Frontier.Edge(block).Picks(), 3) + d.Random.IntN(temperature)
		if best == graph.None || priority < first {
			best, first = block, priority
		}
	}
	if best != graph.None {
		d.Frontier.Edge(best).Pick()
	}
	return best
}

// PickNear picks an input near the focus, or near one of its steps or sub-targets.
func (d *Guide) PickNear() Pick {
	g, pick := d.Focus, Pick{Near: true}
	if steps := len(d.Target.Steps); steps > 1 {
		g = d.Step(d.Target, d.Random.IntN(steps))
	}
	if subs := d.Target.SubTargets(); len(subs) > 0 && d.Random.IntN(5) < 2 {
		sub := subs[d.Random.IntN(len(subs))]
		if other := subs[d.Random.IntN(len(subs))]; other.Distance < sub.Distance {
			sub = other
		}
		if d.Affords(sub.Key) {
			g, pick.Via = d.Goal(sub.Key), sub.Key
		}
	}
	if block := d.nearBlock(g, 4<<(2*d.Random.IntN(3))); block != graph.None {
		pick.Entry, pick.Blocks = d.Corpus.Holder(block, d.Random), []int32{block}
	}
	if pick.Entry == nil {
		pick.Entry = d.Corpus.Entries[d.Random.IntN(len(d.Corpus.Entries))]
	}
	return pick
}

// PickAfresh picks an input for the focus however far it is, the older the likelier. Those that are
// near often share an ancestor, and with it a path that contradicts the goal.
func (d *Guide) PickAfresh() Pick {
	entries := d.Corpus.Entries
	return Pick{Entry: entries[d.Random.IntN(min(len(entries), 2<<d.Random.IntN(bits.Len(uint(len(entries))))))], Near: true}
}

// PickOpenEdge picks an edge that no input has taken, and an input that comes to its branch, if it finds one.
// The nearest way may be closed for reasons that the graph does not show, and this opens others.
func (d *Guide) PickOpenEdge() Pick {
	const samples = 48
	covered := d.Corpus.CoveredList
	anywhere := d.Random.IntN(2) == 0 // what a parser must accept first is far from what is done with it
	best, sibling, first := int32(graph.None), int32(graph.None), 0
	for range min(samples, 2*len(covered)) {
		taken := covered[d.Random.IntN(len(covered))]
		before := d.Predecessors(taken)
		if len(before) != 1 || !d.Decides(before[0]) {
			continue
		}
		edges := d.Successors(before[0])
		to := edges[d.Random.IntN(len(edges))].To
		if len(edges) == 2 && to == taken {
			to = edges[0].To + edges[1].To - taken
		}
		if d.Corpus.Covered[to] || d.Spread[to] == distance.Far {
			continue
		}
		away := d.Spread[to]
		if anywhere {
			away = 0
		}
		if d.Hidden != nil && anywhere {
			away = distance.BranchCost * distance.Distance(16-min(16, bits.Len32(uint32(d.Hidden[to])))) / 2
		}
		if priority := frontier.Priority(away, d.Frontier.Edge(to).Picks(), distance.BranchCost); best == graph.None || priority < first {
			best, sibling, first = to, taken, priority
		}
	}
	if best == graph.None {
		return Pick{}
	}
	d.Frontier.Edge(best).Pick()
	return Pick{Entry: d.Corpus.Holder(sibling, d.Random), Near: true, Via: frontier.Key{Kind: frontier.OpenEdge, A: best}, Blocks: []int32{sibling}}
}

// PickYoung holds a tournament for an input that has had few turns and is near, cheap and recent.
func (d *Guide) PickYoung(turns func(*corpus.Entry) int32) Pick {
	const contestants = 12
	entries := d.Corpus.Entries
	var best *corpus.Entry
	first := 0
	for i := range contestants {
		pool := len(entries)
		if i%2 == 0 {
			pool = min(pool, 4<<(i/2))
		}
		e := entries[len(entries)-1-d.Random.IntN(pool)]
		if priority := d.Urgency(e) + frontier.Priority(0, uint32(turns(e)), 3*distance.BranchCost); best == nil || priority < first {
			best, first = e, priority
		}
	}
	return Pick{Entry: best}
}

// PickRare picks an input that runs a block which few runs do.
func (d *Guide) PickRare() Pick {
	const contestants = 24
	covered := d.Corpus.CoveredList
	if len(covered) == 0 {
		return Pick{Entry: d.Corpus.Entries[0]}
	}
	rarest := covered[d.Random.IntN(len(covered))]
	for range contestants {
		if block := covered[d.Random.IntN(len(covered))]; d.Frequency[block] < d.Frequency[rarest] && d.Relevant[block] {
			rarest = block
		}
	}
	return Pick{Entry: d.Corpus.Holder(rarest, d.Random), Blocks: []int32{rarest}}
}

// Approach finds out cheaply whether the corpus has come within a few branches of a target's place. It returns
// the covered block nearest to it and that block's distance, or None. The goal is valid until the next call.
func (d *Guide) Approach(t *frontier.Target) (g *Goal, block int32, away distance.Distance) {
	g = &d.approach
	g.Legs = append(g.Legs[:0], distance.Leg{Table: d.approachTable, Ends: t.Blocks[t.LastStep()]})
	d.colourPlain(g.table(), sourcesAt(g.Blocks()), nearRadius)
	d.approachTable = *g.table()
	d.Clock.Charge(len(g.table().Blocks), schedule.CostPerBlock)
	for _, coloured := range g.table().Blocks {
		if d.Corpus.Covered[coloured] {
			return g, coloured, g.table().Local[coloured]
		}
		// What comes to a branch is known by the edge that it took.
		for _, edge := range d.Successors(coloured) {
			if d.Corpus.Covered[edge.To] && d.Decides(coloured) {
				return g, edge.To, g.table().Local[coloured]
			}
		}
	}
	return g, graph.None, distance.Far
}

// FreshDistance is how near to the focus, or to a goal that serves it, an entry's new coverage lies.
func (d *Guide) FreshDistance(e *corpus.Entry) distance.Distance {
	nearest := distance.Far
	for _, fresh := range e.Fresh {
		nearest = min(nearest, d.Spread[fresh.Block])
	}
	return nearest
}

// Promise is how near to the focus an entry is, by its new coverage or by a mask that it fits.
func (d *Guide) Promise(e *corpus.Entry) distance.Distance {
	nearest, masks := d.FreshDistance(e), d.Target.Masks()
	for i := range masks {
		if masks[i].Distance < nearest && masks[i].Fits(e.Input) {
			nearest = masks[i].Distance
		}
	}
	return nearest
}

// Urgency ranks an entry for attention: lower is sooner.
func (d *Guide) Urgency(e *corpus.Entry) int {
	// Far from the nearest point, distances are rough guesses, so there only their doublings count.
	const trusted, farthest = 3 * distance.BranchCost, 128 * distance.BranchCost
	beyond := max(0, int(min(d.Promise(e), farthest))-int(min(d.Focus.Closest, farthest)))
	if doublings := bits.Len(uint(beyond / int(trusted))); doublings > 0 {
		beyond = int(trusted) + int(distance.BranchCost)*(doublings-1)
	}
	if d.leadsOn(e) {
		beyond = min(beyond, int(distance.BranchCost))
	}
	urgency := beyond + 4*bits.Len64(uint64(e.Price()))
	if e.NewBlocks == 0 {
		urgency += 6 * int(distance.BranchCost)
	} else if d.isLeaf(e) {
		urgency += 4 * int(distance.BranchCost)
	}
	return urgency
}

// Worth says how much a new entry advances the search: mostly by new blocks, and more the nearer they are.
func (d *Guide) Worth(e *corpus.Entry) float64 {
	worth := 0.03
	if e.NewBlocks > 0 {
		worth = 1
	}
	if d.FreshDistance(e) <= d.Focus.Closest.Plus(2*distance.BranchCost) {
		worth *= 3
	} else if d.ahead.Local != nil && !d.leadsOn(e) {
		worth /= 4
	}
	return worth
}

// leadsOn reports whether an entry's new coverage lies shortly before one of several open targets.
func (d *Guide) leadsOn(e *corpus.Entry) bool {
	return slices.ContainsFunc(e.Fresh, func(fresh corpus.Fresh) bool { return d.Ahead(fresh.Block) != distance.Far })
}

// isLeaf reports whether an entry's new blocks have brought the search to no new branch, as a case that returns a name does.
func (d *Guide) isLeaf(e *corpus.Entry) bool {
	return d.Hidden != nil && e.NewBlocks == 1 && !slices.ContainsFunc(e.Fresh, func(fresh corpus.Fresh) bool {
		block := fresh.Block
		for fresh.First && !d.Decides(block) {
			edges := d.Successors(block)
			if len(edges) == 0 || len(d.Predecessors(edges[0].To)) != 1 {
				return false
			}
			block = edges[0].To
		}
		return fresh.First
	})
}

// AtSolvableEdge reports whether one of the last few edges before the focus depends on the input, and has yet to resist for long.
func (d *Guide) AtSolvableEdge() bool {
	const mostBlocks, mostFailures = 32, 1 << 10
	blocks := d.Focus.table().Blocks
	for _, block := range blocks[:min(len(blocks), mostBlocks)] {
		edge := d.Frontier.Edge(block)
		if d.Corpus.Covered[block] {
			return false
		} else if edge.Count(frontier.UnsatOnPath)+edge.Count(frontier.UnsatInWindow)+edge.Count(frontier.SolverTimeOut) > 0 {
			return edge.Failures() < mostFailures
		}
	}
	return false
}
