package move

import (
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/query"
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

// fault solves for an address, a size or a divisor at which the target's place fails.
func fault(r *Request, p *Proposal) {
	r.eachRisk(func(event *trace.Event, values []query.Range) bool {
		place := r.From.Path[event.Step]
		for _, bounds := range values {
			wanted := query.Goal{Event: event, Condition: bounds.Contains, MayShrink: r.MayShrink, Failures: r.Frontier.Edge(place).Failures()}
			input := r.anyInput(wanted, r.Bold && r.oneIn(4))
			r.note(place, query.Answer{Outcome: r.Last})
			if r.add(p, input, Origin{Step: event.Step, To: graph.None, OffPath: r.Last != query.Sat}) {
				return false
			}
		}
		return true
	})
}

// eachRisk visits the events at the place that could fault as the target asks, until visit returns false.
func (r *Request) eachRisk(visit func(event *trace.Event, values []query.Range) bool) {
	const mostVisits = 8
	for _, step := range r.Visits[:min(len(r.Visits), mostVisits)] {
		events := r.eventsOfVisit(step)
		for i := range events {
			if values := faultyValues(&events[i], r.Target.Fault); len(values) > 0 && !visit(&events[i], values) {
				return
			}
		}
	}
}

// eventsOfVisit returns the events of a step, and if the fault may lie beneath it, the first few of the call that it makes.
func (r *Request) eventsOfVisit(step int32) []trace.Event {
	const mostSteps = 256
	from, end := r.From, step+1
	for r.Target.Fault.Beneath && end < min(step+mostSteps, int32(len(from.Path))) && from.FrameAt[end] > from.FrameAt[step] {
		end++
	}
	first := from.FirstEventAt(step)
	return from.Trace.Events[first:max(first, from.FirstEventAt(end))]
}

func between(low, high uint64) query.Range { return query.Range{Low: low, High: high} }

const negative, largest = 1 << 63, 1<<64 - 1

// faultyValues returns the values that would make an event fault, the most telling first.
func faultyValues(event *trace.Event, fault *target.Fault) []query.Range {
	var ranges []query.Range
	add := func(kind target.FaultKind, more ...query.Range) {
		if fault.Kind == kind || fault.Kind == target.AnyFault {
			ranges = append(ranges, more...)
		}
	}
	switch {
	case event.Kind == trace.Divisor:
		add(target.ZeroDivisor, between(0, 0))
	case event.Kind != trace.Pin && event.Kind != trace.Access:
	case event.Use == trace.Allocation && fault.Size != 0:
		add(fault.Kind, between(fault.Size, fault.Size+min(fault.Size/8, largest-fault.Size)), between(fault.Size, largest))
	case event.Use == trace.Size:
		add(target.OutOfBounds, overlongSizes(event)...)
		add(target.WildAccess, between(negative, largest), between(wildDistance, negative))
	case event.Use == trace.Load, event.Use == trace.Store, event.Use == trace.Callee:
		add(target.OutOfBounds, addressesOutside(event, fault.Before)...)
		add(target.NullAccess, between(0, nullPage-1))
		add(target.WildAccess, between(event.Value+wildDistance, event.Value-wildDistance))
	}
	return ranges
}

func overlongSizes(event *trace.Event) []query.Range {
	if room := event.Limit - event.Base; event.Limit != 0 {
		return []query.Range{between(room+1, room+1), between(room+1, room+redZone), between(room+1, negative-1)}
	}
	doubled := 2*event.Value + redZone
	return []query.Range{between(doubled, 2*doubled), between(doubled, negative-1)}
}

// addressesOutside prefers the nearest, since a far one may land in another object and go unnoticed.
func addressesOutside(event *trace.Event, before bool) []query.Range {
	size := uint64(max(event.Size, 1))
	if event.Limit == 0 { // creep on until the sanitizer objects
		return []query.Range{between(event.Value+redZone/2, event.Value+redZone+size), between(event.Value+size, event.Value+nullPage)}
	}
	after := []query.Range{between(event.Limit-size+1, event.Limit), between(event.Limit, event.Limit+redZone-1), between(event.Limit, event.Limit+nullPage)}
	ahead := []query.Range{between(event.Base-size, event.Base-1), between(event.Base-redZone-size, event.Base-1)}
	if before {
		return append(ahead, after...)
	}
	return append(after, ahead...)
}
