package search

import (
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/colour"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/mutate"
	"github.com/colorgo/colorgo/internal/trace"
	"github.com/colorgo/colorgo/rt"
)

const (
	// widenTime bounds the solving for one visit, so that a long trace cannot starve the rest.
	widenTime = 4 * time.Millisecond
	// situationBits sizes the table of situations. A collision only skips a flip.
	situationBits = 23
	maxCallees    = 32
	maxFields     = 512
)

// widener holds what widening remembers between traces, and its scratch memory.
type widener struct {
	// situations has a bit for each side that has been taken or tried, in each
	// calling context and for each bucket of times round its loop.
	situations []uint64
	rounds     []uint32 // by block: how often it has decided in this trace
	openings   []opening
	branches   []int32 // by input in the batch
}

// opening is a side that a run passed over, and that may lead somewhere new.
type opening struct {
	event     *trace.Event
	side      int32
	situation uint32
	rank      int
}

func situation(side int32, context, round uint32) uint32 {
	hash := (uint64(side)<<32 | uint64(context)) * 0x9e3779b97f4a7c15
	bucket := min(round, 3) + uint32(bits.Len32(round/4))
	return uint32((hash + uint64(bucket)*0xd6e8feb86659fd93) >> (64 - situationBits))
}

func (v *widener) knows(situation uint32) bool {
	return v.situations[situation/64]>>(situation%64)&1 != 0
}
func (v *widener) learn(situation uint32) { v.situations[situation/64] |= 1 << (situation % 64) }

// widen flips those branches of the current trace, which is e's, that may lead to new coverage.
// With again it also flips a sample of the others, since what follows them may differ this time.
func (w *worker) widen(e *entry, again bool) {
	v := &w.widener
	if v.situations == nil {
		v.situations, v.rounds = make([]uint64, 1<<situationBits/64), make([]uint32, len(w.atlas.Blocks))
	}
	e.widenings.Add(1)
	if e.shape.Load() == nil {
		e.shape.Store(w.shapeOfTrace())
	}
	w.findOpenings(again)
	v.branches = v.branches[:0]
	deadline, mostFlips := w.clock.now()+widenTime, min(max(16, int(int64(4*widenTime)/e.price())), 1024)
	for i := range v.openings {
		if w.clock.now() > deadline || w.batch.Len() >= w.executionsLeft(mostFlips) {
			break
		}
		w.openUp(&v.openings[i], again)
	}
	w.runBatch(w.untracedMode(), e, func(i int, input []byte) *version { return e.child(input, v.branches[i]) })
}

func (w *worker) findOpenings(again bool) {
	v, t := &w.widener, w.flipper.trace
	v.openings = v.openings[:0]
	const sampled = 96
	w.clock.charge(len(t.Events), 4*costPerStep)
	for i := range t.Events {
		event := &t.Events[i]
		if event.Kind == trace.Text {
			w.mutator.Tokens.Add(event.Bytes)
		}
		if !isCondition(event) || int(event.Step)+1 >= len(t.Path) {
			continue
		}
		v.rounds[t.Path[event.Step]]++
		w.findOpeningsAt(event, again && w.random.IntN(len(t.Events)) < sampled)
	}
	for i := range t.Events {
		v.rounds[t.Path[t.Events[i].Step]] = 0
	}
	slices.SortStableFunc(v.openings, func(a, b opening) int { return a.rank - b.rank })
}

// Ranks are distances plus these.
const (
	rankKnownSide = 12 * int(colour.BranchCost)
	rankPin       = 16 * int(colour.BranchCost)
	rankSampled   = 24 * int(colour.BranchCost)
	farthestRank  = 32 * colour.BranchCost
)

func (w *worker) findOpeningsAt(event *trace.Event, sampled bool) {
	v, path := &w.widener, w.flipper.trace.Path
	block, taken := path[event.Step], path[event.Step+1]
	context, round := w.route.Context(event.Step), v.rounds[block]
	offer := func(side, key int32, rank int) {
		now := situation(key, context, round)
		if v.knows(now) {
			// A side that nothing has taken is tried again, ever less often.
			retry := side != graph.None && !w.covered[side] && w.random.Uint32N(round*(1+w.failures[side]/4)) == 0
			if !retry && !sampled {
				return
			}
			if !retry {
				rank = rankSampled + w.random.IntN(int(farthestRank))
			}
		} else if round > 4 && round&(round-1) != 0 && !sampled {
			return // one opening for each bucket of rounds
		}
		v.openings = append(v.openings, opening{event: event, side: side, situation: now, rank: rank + int(min(w.goals.spread[key], farthestRank))})
	}
	if event.Kind == trace.Pin {
		if w.aim.relevant[block] {
			offer(graph.None, block, rankPin)
		}
		return
	}
	v.learn(situation(taken, context, round))
	previous := taken
	for _, edge := range w.atlas.Successors(block) {
		side := edge.To
		if side == taken || side == previous || !w.aim.relevant[side] || w.leadsNowhere(side) {
			continue
		}
		previous = side
		if w.covered[side] {
			offer(side, side, rankKnownSide)
		} else {
			offer(side, side, 2*bits.Len32(w.failures[side]))
		}
	}
}

// leadsNowhere reports whether a side is one that turns away from every target, and has been seen to.
func (w *worker) leadsNowhere(side int32) bool {
	return w.covered[side] && w.goals.spread[side] == colour.Far && len(w.aim.open) == 1 && w.aim.reach.Funcs[w.atlas.Blocks[side].Func]
}

func (w *worker) openUp(o *opening, again bool) {
	w.widener.learn(o.situation)
	t := w.flipper.trace
	block := t.Path[o.event.Step]
	if o.event.Kind == trace.Pin && o.event.Use == trace.Callee {
		w.enumerate(o.event)
		return
	}
	wanted := w.flipper.towards(o.event, o.side)
	if o.side != graph.None && !w.covered[o.side] {
		wanted.relax, wanted.mayShrink, wanted.failures = true, true, w.failures[o.side]/4
		w.failures[o.side]++
	}
	input := w.flipper.solve(wanted).input
	if input == nil {
		return
	}
	w.queueFlip(input, block)
	first, last := w.learnToken(t.Input, input)
	if first == last && len(input) == len(t.Input) && input[first] == t.Input[first]+1 && comparesOrder(t, o.event) {
		w.queueFlip(overshoot(input, first), block)
	}
	// In text, what was there may still be needed after the new token.
	if first <= last && len(input) == len(t.Input) && t.Filler() != 0 && (again || wanted.relax) {
		w.queueFlip(slices.Concat(input[:last+1], t.Input[first:]), block)
	}
}

func comparesOrder(t *trace.Trace, event *trace.Event) bool {
	op := t.Op(event.Label)
	return event.Kind == trace.Branch && op != rt.OpEq && op != rt.OpNe
}

// overshoot raises a count well beyond the solver's least change, which gains a loop only one round.
func overshoot(input []byte, offset int) []byte {
	further := slices.Clone(input)
	further[offset] = byte(min(3*int(input[offset])+8, math.MaxUint8))
	return further
}

func (w *worker) queueFlip(input []byte, block int32) {
	if len(input) <= w.options.MaxLength && w.batch.Add(input) {
		w.widener.branches = append(w.widener.branches, block)
	}
}

// enumerate asks for one input after another, each calling a function that none of the others did.
func (w *worker) enumerate(event *trace.Event) {
	f := &w.flipper
	values := []uint64{event.Value}
	var last expr.Node
	wanted := wish{event: event, condition: func(pool *expr.Pool, value expr.Node) expr.Node {
		last = value
		differs := pool.Bool(true)
		for _, known := range values {
			differs = pool.Binary(expr.And, differs, pool.Not(equals(pool, value, known)))
		}
		return differs
	}}
	for len(values) < maxCallees {
		input := f.solve(wanted).input
		if input == nil {
			return
		}
		w.queueFlip(input, f.trace.Path[event.Step])
		model := f.lifter.Current().Clone()
		for _, offset := range changedBytes(nil, f.trace.Input, input) {
			model.Set(trace.ByteVar(int(offset)), uint64(input[offset]))
		}
		value := f.pool.Eval(last, model)
		if slices.Contains(values, value) {
			return
		}
		values = append(values, value)
	}
}

// learnToken keeps the bytes that the solver wrote, for mutation, and returns where they lie.
func (w *worker) learnToken(before, after []byte) (first, last int) {
	const longest = 16
	shared := min(len(before), len(after))
	for first < shared && before[first] == after[first] {
		first++
	}
	for last = shared - 1; last >= first && before[last] == after[last]; {
		last--
	}
	if first <= last && last-first < longest {
		w.mutator.Tokens.Add(after[first : last+1])
	}
	return first, last
}

// shapeOfTrace notes the fields that the current trace tests, and the bytes whose change would end the run's chances.
func (w *worker) shapeOfTrace() *mutate.Shape {
	t := w.flipper.trace
	shape := &mutate.Shape{Held: make([]bool, len(t.Input)), Read: t.BytesRead()}
	listed := make([]int8, len(t.Input)) // by offset: the size of the last field there
	for i := range t.Events {
		event := &t.Events[i]
		if event.Label == 0 {
			continue
		}
		span := t.Span(event.Label)
		size := span.Last - span.First + 1
		if size < 1 || size > narrowSpan || int(span.Last) >= len(t.Input) {
			continue
		}
		if listed[span.First] != int8(size) && len(shape.Fields) < maxFields {
			listed[span.First] = int8(size)
			shape.Fields = append(shape.Fields, mutate.Field{Offset: span.First, Size: int8(size)})
		}
		if demandsEquality(t, event) {
			for offset := span.First; offset <= span.Last; offset++ {
				shape.Held[offset] = true
			}
		}
	}
	return shape
}

// demandsEquality reports whether an event is a branch that went as it did because two values were equal.
func demandsEquality(t *trace.Trace, event *trace.Event) bool {
	op := t.Op(event.Label)
	return event.Kind == trace.Branch && (op == rt.OpEq && event.Value == 1 || op == rt.OpNe && event.Value == 0)
}

// untracedMode is the cheaper way to run an input that still notices a target.
func (w *worker) untracedMode() executor.Mode {
	if w.havoc.guidedIsCheaper() {
		return executor.Guided
	}
	for _, q := range w.aim.open {
		// New coverage will not announce a line in a block that has already been entered.
		if q.Fault == nil && slices.ContainsFunc(q.blocks[len(q.blocks)-1], w.hasRun) {
			return executor.Guided
		}
	}
	return executor.Lean
}
