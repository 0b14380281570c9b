package search

import (
	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/internal/graph"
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
	const mostVisits = 8
	p.route.Orient(g.legs)
	var visits []int32
	for step := from; step < int32(len(p.route.Path)); step++ {
		if p.route.Arrives(step) {
			visits = append(visits, step)
		}
	}
	if len(visits) == 0 {
		return move{}, false
	}
	p.random.Shuffle(len(visits), func(i, j int) { visits[i], visits[j] = visits[j], visits[i] })
	visits = visits[:min(len(visits), mostVisits)]
	events := p.flipper.trace.Events
	for _, step := range visits {
		for i := p.flipper.firstEventAt(step); i < len(events) && events[i].Step == step; i++ {
			for _, bounds := range faultyValues(&events[i], p.quest.Fault) {
				wanted := wish{event: &events[i], condition: bounds.contain, relax: p.bold, failures: p.failures[p.route.Path[step]]}
				if m, ok := p.attempt(wanted, graph.None); ok {
					return m, true
				}
			}
		}
	}
	p.failures[p.route.Path[visits[0]]]++
	// The fault's operands do not depend on the input here, so something earlier must differ.
	if p.bold && p.random.IntN(2) == 0 {
		return p.flipRecent(visits[0])
	}
	return move{}, false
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

// faultyValues returns the values that would make an event fault, the most telling first.
func faultyValues(event *trace.Event, fault *target.Fault) []valueRange {
	wants := func(kind target.FaultKind) bool { return fault.Kind == kind || fault.Kind == target.AnyFault }
	var ranges []valueRange
	add := func(kind target.FaultKind, more ...valueRange) {
		if wants(kind) {
			ranges = append(ranges, more...)
		}
	}
	const negative, largest = 1 << 63, 1<<64 - 1
	known := event.Limit != 0
	switch {
	case event.Kind == trace.Divisor:
		add(target.ZeroDivisor, valueRange{0, 0})
	case event.Kind != trace.Pin && event.Kind != trace.Access:
	case event.Use == trace.Allocation && fault.Size != 0:
		add(target.LargeAllocation, valueRange{fault.Size, largest})
	case event.Use == trace.Size:
		if room := event.Limit - event.Base; known {
			add(target.OutOfBounds, valueRange{room + 1, room + redZone})
		}
		add(target.OutOfBounds, valueRange{2*event.Value + redZone, negative - 1})
		add(target.WildAccess, valueRange{negative, largest}, valueRange{wildDistance, negative})
	case event.Use == trace.Load, event.Use == trace.Store, event.Use == trace.Callee:
		if known {
			add(target.OutOfBounds, valueRange{event.Limit, event.Limit + redZone - 1}, valueRange{event.Base - redZone, event.Base - 1})
		}
		add(target.OutOfBounds, valueRange{event.Value + uint64(event.Size), event.Value + redZone})
		add(target.NullAccess, valueRange{0, nullPage - 1})
		add(target.WildAccess,
			valueRange{event.Value + wildDistance, event.Value + negative}, valueRange{event.Value + negative, event.Value - wildDistance})
	}
	return ranges
}
