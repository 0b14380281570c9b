package search

import (
	"math/bits"
	"slices"
	"time"

	"github.com/colorgo/colorgo/internal/program/colour"
	"github.com/colorgo/colorgo/internal/program/flow"
)

const (
	// tableBytes bounds the distance tables that one worker keeps.
	tableBytes = 64 << 20
	// nearCount is how many of the covered blocks nearest a goal may be chosen to start from.
	nearCount = 128
	// errandRadius bounds the colouring for a blamed block; what is farther off is not worth a detour.
	errandRadius = 40 * colour.BranchCost
	maxErrands   = 24
	// repaintShare keeps colouring under this fraction of a worker's time.
	repaintShare = 25
)

// goal is a set of blocks to get to: one step of a quest, or an errand, which
// is the blocks blamed for a branch on the way.
type goal struct {
	legs    []colour.Leg
	sources []colour.Source // of the last leg
	radius  colour.Distance

	paintedAt time.Duration
	paintedOn int // the size of the corpus then
	usedAt    time.Duration
	// near lists covered blocks, nearest first.
	near    []int32
	nearOn  int // len(coveredList) when near was made
	closest colour.Distance

	// Only for the steps of a quest:
	quest *quest
	step  int
	// yardstick holds distances without weights, which stay comparable over time.
	yardstick []colour.Distance
	errands   []errand
	pledges   []pledge
}

// errand is a goal that serves another, where that one is still distance away.
type errand struct {
	key      goalKey
	distance colour.Distance
}

// goalKey names a goal.
type goalKey struct {
	kind goalKind
	a, b int32
}

type goalKind uint8

const (
	questStep       goalKind = iota // a is the quest, b the step
	oneBlock                        // a is the block
	certainSuspects                 // of the branch a, for its side b
	allSuspects
	nullSuspects // of the block a under the call b; these three are in the order of flow.Hazard
	zeroSuspects
	negativeSuspects
)

// goals is a worker's cache of colourings.
type goals struct {
	byKey  map[goalKey]*goal
	blamed map[[2]int32][]flow.Suspect
	// focus is the last step of the quest being worked on.
	focus *goal
	// spread holds, for every block, its distance to the focus or to one of its errands.
	spread   []colour.Distance
	spreadAt time.Duration
	epoch    int // changes with spread
	// picks counts, by block, how often it was chosen to start from.
	picks []uint32
	// paintTime is what the last colouring cost.
	paintTime time.Duration
}

func (w *worker) stepGoal(q *quest, step int) *goal {
	return w.goal(goalKey{kind: questStep, a: int32(q.index), b: int32(step)})
}

// goal returns a goal with a colouring that is not too stale.
func (w *worker) goal(key goalKey) *goal {
	now := w.clock.now()
	g := w.goals.byKey[key]
	if g == nil {
		g = w.newGoal(key)
		w.paint(g)
	} else if age := now - g.paintedAt; age > w.goals.paintTime*repaintShare*time.Duration(len(w.goals.byKey)) ||
		key.kind == questStep && g.paintedOn != len(w.entries) && age > w.goals.paintTime*repaintShare {
		w.paint(g)
	}
	g.usedAt = now
	return g
}

func (w *worker) newGoal(key goalKey) *goal {
	if w.goals.byKey == nil {
		w.goals.byKey, w.goals.blamed = map[goalKey]*goal{}, map[[2]int32][]flow.Suspect{}
		w.goals.picks = make([]uint32, len(w.atlas.Blocks))
	}
	w.evictGoals()
	g := &goal{radius: errandRadius, legs: make([]colour.Leg, 1)}
	switch key.kind {
	case questStep:
		w.describeStep(g, w.quests[key.a], int(key.b))
	case nullSuspects, zeroSuspects, negativeSuspects:
		g.sources = w.hazardSources(key)
	case oneBlock:
		g.sources = []colour.Source{{Block: key.a}}
	default:
		for _, suspect := range w.blame(key.a, key.b) {
			if suspect.Certain || key.kind == allSuspects {
				g.sources = append(g.sources, colour.Source{Block: suspect.Block})
			}
		}
	}
	last := &g.legs[len(g.legs)-1]
	for _, source := range g.sources {
		last.Ends = append(last.Ends, source.Block)
	}
	w.goals.byKey[key] = g
	return g
}

func (w *worker) describeStep(g *goal, q *quest, step int) {
	g.quest, g.step, g.radius = q, step, colour.Far-1
	g.legs = make([]colour.Leg, len(q.Steps[step].Calls)+1)
	for i, calls := range q.Steps[step].Calls {
		g.legs[i].Ends = calls
	}
	g.sources = sourcesAt(q.blocks[step])
	for _, hint := range q.Hints {
		for _, block := range w.blocksOf(hint.Probes) {
			g.errands = append(g.errands, errand{key: goalKey{kind: oneBlock, a: block}, distance: colour.BranchCost})
		}
	}
	var plain colour.Table
	weights := w.painter.SideCost
	w.painter.SideCost = nil
	w.painter.Paint(&plain, g.sources, g.radius)
	w.painter.SideCost = weights
	g.yardstick = plain.Local
}

func sourcesAt(blocks []int32) []colour.Source {
	sources := make([]colour.Source, len(blocks))
	for i, block := range blocks {
		sources[i].Block = block
	}
	return sources
}

// evictGoals drops the older half of the cache when it is full.
func (w *worker) evictGoals() {
	const bytesPerBlock, fewest, most = 4, 32, 2048
	if len(w.goals.byKey) < min(most, max(fewest, tableBytes/bytesPerBlock/len(w.atlas.Blocks))) {
		return
	}
	var times []time.Duration
	for _, g := range w.goals.byKey {
		times = append(times, g.usedAt)
	}
	slices.Sort(times)
	for key, g := range w.goals.byKey {
		if g.usedAt <= times[len(times)/2] && g != w.goals.focus {
			delete(w.goals.byKey, key)
		}
	}
}

func (w *worker) paint(g *goal) {
	began := w.clock.now()
	if g.quest == nil {
		// A suspect that has already run is less likely to be what was missing.
		for i := range g.sources {
			g.sources[i].Handicap = 0
			if w.hasRun(g.sources[i].Block) {
				g.sources[i].Handicap = colour.MaxHandicap
			}
		}
	}
	var rest colour.Distance
	for i := len(g.legs) - 1; i >= 0; i-- {
		leg, sources := &g.legs[i], g.sources
		if i < len(g.legs)-1 {
			sources = sourcesAt(leg.Ends)
		}
		w.painter.Paint(&leg.Table, sources, g.radius)
		leg.Rest = rest
		if len(leg.Ends) > 0 {
			rest = rest.Plus(min(leg.Local[w.atlas.FuncOf(leg.Ends[0]).Entry], errandRadius)).Plus(1)
		}
		w.clock.charge(len(leg.Blocks), costPerBlock)
	}
	g.paintedAt, g.paintedOn, g.nearOn = w.clock.now(), len(w.entries), -1
	w.goals.paintTime = (3*w.goals.paintTime + g.paintedAt - began) / 4
}

// hasRun guesses whether a block has run, from the nearest counted block before it.
func (w *worker) hasRun(block int32) bool {
	for !w.covered[block] {
		before := w.atlas.Predecessors(block)
		if len(before) != 1 || w.atlas.Decides(before[0]) {
			return len(before) > 1 && slices.ContainsFunc(before, func(b int32) bool { return w.covered[b] })
		}
		block = before[0]
	}
	return true
}

// sideCost weighs a branch's side by how often runs have taken it, or have failed to.
func (w *worker) sideCost(block, side int32) colour.Distance {
	frequency := w.exec.Frequency()
	edges := w.atlas.Successors(block)
	sibling := edges[0].To
	if sibling == side {
		sibling = edges[len(edges)-1].To
	}
	if !w.covered[side] {
		return colour.BranchCost + 2*colour.Distance(bits.Len32(w.failures[side]))
	}
	rarity := bits.Len32(frequency[sibling]) - bits.Len32(frequency[side])
	return colour.Distance(1 + min(max(rarity, 0), 12)/3)
}

// blame returns the blocks that could send a branch to side.
func (w *worker) blame(block, side int32) []flow.Suspect {
	key := [2]int32{block, side}
	suspects, known := w.goals.blamed[key]
	if !known {
		if analysis := w.atlas.Flow(); analysis != nil {
			suspects = analysis.Blame(block, side)
		}
		w.goals.blamed[key] = suspects
	}
	return suspects
}

// chooseErrand picks a goal that could mend a deviation, or reports that there is none.
func (w *worker) chooseErrand(d *deviation, bold bool) (goalKey, bool) {
	block := w.route.Path[d.step]
	suspects := w.blame(block, d.side)
	if len(suspects) == 0 {
		return goalKey{}, false
	}
	key := goalKey{kind: allSuspects, a: block, b: d.side}
	draw := 0
	if bold {
		draw = w.random.IntN(4)
	}
	switch {
	case len(suspects) == 1 || draw == 3:
		// Favour the front of the list.
		key = goalKey{kind: oneBlock, a: suspects[w.random.IntN(1+w.random.IntN(len(suspects)))].Block}
	case suspects[0].Certain && draw < 2:
		key.kind = certainSuspects
	}
	return key, true
}

// noteErrand remembers that an errand serves the focus, so that inputs near it get attention too.
func (w *worker) noteErrand(key goalKey, distance colour.Distance) {
	focus := w.goals.focus
	if i := slices.IndexFunc(focus.errands, func(e errand) bool { return e.key == key }); i >= 0 {
		focus.errands[i].distance = distance
		return
	}
	if len(focus.errands) == maxErrands {
		focus.errands = slices.Delete(focus.errands, 0, 1)
	}
	focus.errands = append(focus.errands, errand{key: key, distance: distance})
}

// setFocus turns the worker to a quest.
func (w *worker) setFocus(q *quest) {
	g := w.stepGoal(q, len(q.Steps)-1)
	if g == w.goals.focus && w.clock.now()-w.goals.spreadAt < 4*repaintShare*max(w.goals.paintTime, 50*time.Microsecond) {
		return
	}
	w.goals.focus = g
	spread := w.painter.Spread(&g.legs[len(g.legs)-1].Table, w.goals.spread)
	attract := func(other *goal, handicap colour.Distance) {
		table := &other.legs[len(other.legs)-1].Table
		for _, block := range table.Blocks {
			spread[block] = min(spread[block], table.Local[block].Plus(handicap))
		}
	}
	for _, e := range g.errands {
		if other := w.goals.byKey[e.key]; other != nil {
			attract(other, e.distance.Plus(colour.BranchCost))
		}
	}
	for step := range len(q.Steps) - 1 {
		attract(w.stepGoal(q, step), colour.BranchCost)
	}
	w.goals.spread, w.goals.spreadAt = spread, w.clock.now()
	w.goals.epoch++
}
