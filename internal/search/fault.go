package search

import (
	"bytes"
	"slices"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/internal/program/colour"
	"github.com/colorgo/colorgo/internal/program/flow"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/target"
	"github.com/colorgo/colorgo/internal/trace"
)

const (
	// redZone is how far outside an object a sanitizer is sure to notice an access.
	redZone = 16
	// wildDistance is far enough from an object for nothing to be mapped there.
	wildDistance = 1 << 29
	nullPage     = 4096
)

// provoke finds a move that makes the run fault where it is at the goal.
func (p *pursuit) provoke(g *goal, from int32) (move, bool) {
	visits := p.visits(g, from)
	if len(visits) == 0 {
		return move{}, false
	}
	fault := p.quest.Fault
	if fault.Kind == target.DeepRecursion {
		return p.deepen(visits)
	}
	const mostVisits = 8
	p.random.Shuffle(len(visits), func(i, j int) { visits[i], visits[j] = visits[j], visits[i] })
	var narrow *trace.Event // depends on the input, yet cannot be made to fault
	for _, step := range visits[:min(len(visits), mostVisits)] {
		events := p.eventsOfVisit(step, fault.Beneath)
		for i := range events {
			for _, bounds := range faultyValues(&events[i], fault) {
				wanted := wish{event: &events[i], condition: bounds.contain, relax: p.bold && p.random.IntN(4) == 0, failures: p.failures[p.route.Path[step]]}
				if m, ok := p.attempt(wanted, graph.None); ok {
					return m, true
				}
				narrow = &events[i]
			}
		}
	}
	p.failures[p.route.Path[visits[0]]]++
	if narrow != nil {
		if m, ok := p.padNumber(narrow); ok {
			return m, true
		}
	}
	// The input cannot cause the fault on this path, so something earlier must differ.
	if !p.bold || p.random.IntN(2) == 0 {
		if m, ok := p.hazardErrand(visits[0]); ok {
			return m, true
		}
	}
	if p.bold && p.random.IntN(2) == 0 {
		return p.flipRecent(visits[0])
	}
	return move{}, false
}

// visits returns the steps, from a given one on, at which the run is at a goal.
func (p *pursuit) visits(g *goal, from int32) []int32 {
	p.bearing.Orient(&p.route, g.legs)
	var steps []int32
	for step := from; step < int32(len(p.route.Path)); step++ {
		if p.bearing.Arrives(step) {
			steps = append(steps, step)
		}
	}
	return steps
}

// eventsOfVisit returns the events of a step, and if beneath is set, the first few of the call that it makes.
func (p *pursuit) eventsOfVisit(step int32, beneath bool) []trace.Event {
	const mostSteps = 256
	end := step + 1
	for beneath && end < min(step+mostSteps, int32(len(p.route.Path))) && p.route.FrameAt[end] > p.route.FrameAt[step] {
		end++
	}
	first := p.flipper.firstEventAt(step)
	return p.flipper.trace.Events[first:max(first, p.flipper.firstEventAt(end))]
}

// hazardErrand makes a move toward a block that stores or returns a constant at which the given step may fault.
func (p *pursuit) hazardErrand(step int32) (move, bool) {
	key := goalKey{a: p.route.Path[step], b: p.route.Frames[p.route.FrameAt[step]].Call}
	switch p.quest.Fault.Kind {
	case target.NullAccess:
		key.kind = nullSuspects
	case target.ZeroDivisor:
		key.kind = zeroSuspects
	case target.OutOfBounds, target.WildAccess, target.LargeAllocation:
		key.kind = negativeSuspects
	case target.AnyFault:
		key.kind = nullSuspects + goalKind(p.random.IntN(3))
	default:
		return move{}, false
	}
	errand := p.goal(key)
	if len(errand.sources) == 0 {
		return move{}, false
	}
	p.noteErrand(key, colour.BranchCost)
	p.errands = append(p.errands, errand)
	m, ok := p.mend(errand, 0, step, colour.BranchCost)
	if !ok {
		p.errands = p.errands[:len(p.errands)-1]
	}
	return m, ok
}

// hazardSources returns the blocks of a goal that hazardErrand has named.
func (w *worker) hazardSources(key goalKey) []colour.Source {
	analysis := w.atlas.Flow()
	if analysis == nil {
		return nil
	}
	return sourcesAt(analysis.BlameHazard(key.a, key.b, flow.NullPointer+flow.Hazard(key.kind-nullSuspects)))
}

// deepen repeats the part of the input that one round of a recursion has read, as often as there is room for.
func (p *pursuit) deepen(visits []int32) (move, bool) {
	outer := visits[p.random.IntN(len(visits))]
	nested := slices.IndexFunc(visits, func(step int32) bool { return step > outer && p.runsWithin(step, outer) })
	if nested < 0 {
		return move{}, false
	}
	input, start, end := p.current.input, p.readSoFar(outer), p.readSoFar(visits[nested])
	if start >= end || len(input) >= p.options.MaxLength/2 {
		return move{}, false
	}
	rounds := (p.options.MaxLength - len(input)) / (end - start)
	deeper := slices.Concat(input[:start], bytes.Repeat(input[start:end], rounds), input[start:])
	return move{flip: flip{input: deeper}, step: outer, side: graph.None}, true
}

// runsWithin reports whether a step lies beneath the call that an earlier one made.
func (p *pursuit) runsWithin(step, call int32) bool {
	frame := p.route.Frames[p.route.FrameAt[step]].Parent
	for frame > p.route.FrameAt[call] {
		frame = p.route.Frames[frame].Parent
	}
	return frame == p.route.FrameAt[call]
}

// readSoFar returns the offset after the input that the last decision before a step looked at.
func (p *pursuit) readSoFar(step int32) int {
	t := p.flipper.trace
	for _, event := range slices.Backward(t.Events[:p.flipper.firstEventAt(step)]) {
		if span := t.Span(event.Label); isDecision(&event) && span.First <= span.Last && int(span.Last) < len(t.Input) {
			return int(span.Last) + 1
		}
	}
	return 0
}

// valueRange is the values from low to high, going round through zero if need be.
type valueRange struct{ low, high uint64 }

func (r valueRange) contain(pool *expr.Pool, value expr.Node) expr.Node {
	const wordWidth = 64
	if pool.Width(value) < wordWidth {
		value = pool.ZeroExtend(value, wordWidth)
	}
	width := pool.Width(value)
	return pool.Binary(expr.Ule, pool.Binary(expr.Sub, value, pool.Const(r.low, width)), pool.Const(r.high-r.low, width))
}

const negative, largest = 1 << 63, 1<<64 - 1

// faultyValues returns the values that would make an event fault, the most telling first.
func faultyValues(event *trace.Event, fault *target.Fault) []valueRange {
	var ranges []valueRange
	add := func(kind target.FaultKind, more ...valueRange) {
		if fault.Kind == kind || fault.Kind == target.AnyFault {
			ranges = append(ranges, more...)
		}
	}
	switch {
	case event.Kind == trace.Divisor:
		add(target.ZeroDivisor, valueRange{0, 0})
	case event.Kind != trace.Pin && event.Kind != trace.Access:
	case event.Use == trace.Allocation && fault.Size != 0:
		add(fault.Kind, valueRange{fault.Size, fault.Size + min(fault.Size/8, largest-fault.Size)}, valueRange{fault.Size, largest})
	case event.Use == trace.Size:
		add(target.OutOfBounds, overlongSizes(event)...)
		add(target.WildAccess, valueRange{negative, largest}, valueRange{wildDistance, negative})
	case event.Use == trace.Load, event.Use == trace.Store, event.Use == trace.Callee:
		add(target.OutOfBounds, addressesOutside(event, fault.Before)...)
		add(target.NullAccess, valueRange{0, nullPage - 1})
		add(target.WildAccess, valueRange{event.Value + wildDistance, event.Value - wildDistance})
	}
	return ranges
}

func overlongSizes(event *trace.Event) []valueRange {
	if room := event.Limit - event.Base; event.Limit != 0 {
		return []valueRange{{room + 1, room + 1}, {room + 1, room + redZone}, {room + 1, negative - 1}}
	}
	doubled := 2*event.Value + redZone
	return []valueRange{{doubled, 2 * doubled}, {doubled, negative - 1}}
}

// addressesOutside prefers the nearest, since a far one may land in another object and go unnoticed.
func addressesOutside(event *trace.Event, before bool) []valueRange {
	size := uint64(max(event.Size, 1))
	if event.Limit == 0 { // creep on until the sanitizer objects
		return []valueRange{{event.Value + redZone/2, event.Value + redZone + size}, {event.Value + size, event.Value + nullPage}}
	}
	after := []valueRange{{event.Limit - size + 1, event.Limit}, {event.Limit, event.Limit + redZone - 1}, {event.Limit, event.Limit + nullPage}}
	ahead := []valueRange{{event.Base - size, event.Base - 1}, {event.Base - redZone - size, event.Base - 1}}
	if before {
		return append(ahead, after...)
	}
	return append(after, ahead...)
}
