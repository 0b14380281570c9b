package search

import (
	"math"
	"math/bits"
	"time"

	"github.com/colorgo/colorgo/internal/program/colour"
)

const (
	// focusTime is how long a worker stays with one of several targets.
	focusTime = 20 * time.Millisecond
	// firstPatience is for an input's first visit; later pursuits may be far more stubborn.
	firstPatience = 4
	mostPatience  = 64
	// memory is how much of its own time an activity's yield is averaged over.
	memory = 150 * time.Millisecond
)

// activity is one way to spend time, with the record that decides how much it gets.
type activity struct {
	name string
	do   func()
	// ready reports whether there is anything to do. Nil means always.
	ready func() bool
	// floor is the weight that it keeps when it finds nothing.
	floor float64

	gain, time           float64 // both fade
	totalGain, totalTime float64
	// debt is the time it has had, over its weight. The activity with the least goes next.
	debt float64
}

// waiting is an entry that no worker had visited when this one learnt of it.
type waiting struct {
	*entry
	urgency int
	epoch   int // of the spread that urgency was measured on
}

func (w *worker) searchHybrid(warmedUp func()) {
	w.painter.SideCost = w.sideCost
	var turns focusTurns
	w.setFocus(turns.next(w))
	w.start()
	warmedUp()
	activities := []*activity{
		{name: "visiting", do: w.visitNew, ready: func() bool { return len(w.unvisited) > 0 }, floor: 0.3},
		{name: "pursuing", do: w.pursueNear, floor: 0.25},
		{name: "opening other ways", do: w.pursueFrontier, floor: 0.1},
		{name: "widening", do: w.widenAgain, floor: 0.1},
		{name: "mutating", do: w.mutateRound, ready: func() bool { return !w.options.NoMutation }, floor: 0.35},
	}
	for w.working() {
		w.rank(w.takeOffered())
		w.catchUp()
		if w.aim.settled != w.settled.Load() && turns.mayAimAgain(w) {
			w.takeAim()
		}
		if len(w.entries) == 0 || len(w.aim.open) == 0 {
			return
		}
		w.slim()
		w.retrySlow()
		w.setFocus(turns.next(w))
		w.perform(activities)
	}
	if logging {
		for _, a := range activities {
			w.log(nil, "%s gained %.0f in %.2f s", a.name, a.totalGain, a.totalTime)
		}
	}
}

// start gives the first job the seeds, and visits the closest.
func (w *worker) start() {
	if seeds := w.options.Seeds; w.job == 0 && len(seeds) > 1 {
		w.rank(seeds)
		w.visitNew()
	} else if w.job == 0 {
		seed := seedVersion(nil)
		if len(seeds) == 1 {
			seed.input = seeds[0]
		}
		w.pursue(seed, nil, firstPatience, false)
	}
	w.catchUp()
	if w.job == 0 && len(w.entries) > 0 && w.working() {
		w.measure(w.entries[0]) // its first run paid for the process's page faults
	}
	w.calibrate()
}

// perform gives a turn to the activity that is most behind its share.
// Half of the time follows the floors, and half the recent yield.
func (w *worker) perform(activities []*activity) {
	var next *activity
	var totalYield float64
	for _, a := range activities {
		if a.ready == nil || a.ready() {
			totalYield += a.yield()
			if next == nil || a.debt < next.debt {
				next = a
			}
		}
	}
	for _, a := range activities { // an idle activity earns no credit
		a.debt = max(a.debt, next.debt)
	}
	began, gain := w.clock.now(), w.gain
	next.do()
	w.clock.charge(1, time.Microsecond)
	took := (w.clock.now() - began).Seconds()
	next.debt += took / (next.floor + next.yield()/totalYield)
	fade := math.Exp(-took / memory.Seconds())
	next.gain, next.time = next.gain*fade+w.gain-gain, next.time*fade+took
	next.totalGain, next.totalTime = next.totalGain+w.gain-gain, next.totalTime+took
}

func (a *activity) yield() float64 {
	const priorGain, priorTime = 0.05, 0.005
	return (a.gain + priorGain) / (a.time + priorTime)
}

// urgency ranks an entry for attention: lower is sooner.
func (w *worker) urgency(e *entry) int {
	// Far from the nearest point, distances are rough guesses, so there only their doublings count.
	const trusted, farthest = 3 * colour.BranchCost, 128 * colour.BranchCost
	beyond := max(0, int(min(w.promise(e), farthest))-int(min(w.goals.focus.closest, farthest)))
	if doublings := bits.Len(uint(beyond / int(trusted))); doublings > 0 {
		beyond = int(trusted) + int(colour.BranchCost)*(doublings-1)
	}
	urgency := beyond + 4*bits.Len64(uint64(e.price()))
	if e.newBlocks == 0 {
		urgency += 6 * int(colour.BranchCost)
	}
	return urgency
}

// visitNew makes the first visit to the most urgent entry that has had none.
func (w *worker) visitNew() {
	best := -1
	for i := range w.unvisited {
		candidate := &w.unvisited[i]
		if candidate.epoch != w.goals.epoch {
			candidate.urgency, candidate.epoch = w.urgency(candidate.entry), w.goals.epoch
		}
		if best < 0 || candidate.urgency <= w.unvisited[best].urgency {
			best = i
		}
	}
	if best < 0 {
		return
	}
	e := w.unvisited[best].entry
	w.unvisited = append(w.unvisited[:best], w.unvisited[best+1:]...)
	if e.claimed.Swap(true) {
		return
	}
	w.measure(e)
	if _, ok := w.traceRun(e.version); !ok {
		return
	}
	defer w.tryProvoked(w.sweep(e.version))
	w.widen(e, false)
	if e.newBlocks > 0 && w.freshDistance(e) <= w.goals.focus.closest.Plus(colour.BranchCost) {
		w.pursue(e.version, nil, firstPatience, false)
	}
}

func (w *worker) pursueNear() {
	e, errand := affordable(w, w.nearEntry)
	w.pursue(e.version, errand, w.patience(), true)
}

func (w *worker) pursueFrontier() {
	if e, side := affordable(w, w.frontierEntry); e != nil {
		w.pursue(e.version, w.goal(goalKey{kind: oneBlock, a: side}), w.patience(), true)
	}
}

// patience makes most pursuits short, and a few very long.
func (w *worker) patience() int {
	return min(mostPatience, firstPatience<<bits.TrailingZeros32(w.random.Uint32()))
}

func (w *worker) widenAgain() {
	e, _ := affordable(w, w.pickForWidening)
	if _, ok := w.traceRun(e.version); ok {
		w.widen(e, true)
	}
}

// pickForWidening chooses an input for being near the target, for running a rare block, or for being new.
func (w *worker) pickForWidening() (*entry, *goal) {
	switch w.random.IntN(3) {
	case 0:
		return w.nearEntry()
	case 1:
		return w.rareEntry(), nil
	default:
		return w.youngEntry(func(e *entry) int32 { return e.widenings.Load() }), nil
	}
}

// focusTurns shares a worker's time among the open targets, by their weights.
type focusTurns struct {
	current *quest
	since   time.Duration
	had     map[*quest]float64
	aimedAt time.Duration
}

func (t *focusTurns) next(w *worker) *quest {
	now := w.clock.now()
	if t.current != nil && !t.current.done.Load() && now-t.since < max(focusTime, 4*repaintShare*w.goals.paintTime) {
		return t.current
	}
	if t.had == nil {
		t.had = map[*quest]float64{}
	}
	if t.current != nil {
		weight := t.current.Weight
		if weight <= 0 {
			weight = 1
		}
		t.had[t.current] += (now - t.since).Seconds() / weight
	}
	open := w.aim.open
	first := w.job * len(open) / w.options.Jobs // so that jobs begin on different targets
	for i := range open {
		q := open[(first+i)%len(open)]
		if t.current == nil || !q.done.Load() && (t.current.done.Load() || t.had[q] < t.had[t.current]) {
			t.current = q
		}
	}
	t.since = now
	return t.current
}

// mayAimAgain keeps recolouring from taking over when targets fall in quick succession.
func (t *focusTurns) mayAimAgain(w *worker) bool {
	now := w.clock.now()
	if now-t.aimedAt < time.Duration(len(w.atlas.Blocks))*costPerBlock*repaintShare {
		return false
	}
	t.aimedAt = now
	return true
}
