package chunk

import (
	"slices"

	"github.com/colorgo/colorgo/internal/trace"
	"github.com/colorgo/colorgo/rt"
)

// Region is a part of the input that the program went to by an offset in it.
type Region struct {
	Start, End int
	// Pointer holds the offset. Length, unless it is none, holds the number of bytes.
	Pointer, Length Number
	// Shared means that some of its bytes have another meaning too, so that to solve for one spoils the other.
	Shared bool
}

// Layout is what one trace shows of the offsets and lengths in its input.
type Layout struct {
	Input   []byte
	Regions []Region
	// lengths stand before what they measure.
	lengths []Number
}

// mostRegions and mostLengths keep an edit cheap.
const mostRegions, mostLengths = 64, 256

// RegionsOf returns a layout that lacks the lengths, which cost far more to find.
func RegionsOf(t *trace.Trace) Layout {
	l := Layout{Input: t.Input}
	if len(t.Layout) > 0 { // a seek does not say in which part
		return l
	}
	header := 0 // the end of what is tested before the first region
	for i := range t.Events {
		if start, ok := positionOf(t, &t.Events[i]); ok && len(l.Regions) < mostRegions {
			if len(l.Regions) == 0 {
				header = testedEnd(t, t.Events[:i])
			}
			l.addRegion(t, i, start)
		}
	}
	for i := range l.Regions {
		r := &l.Regions[i]
		r.Shared = r.Start < header && r.Start <= r.Pointer.Offset || r.Start < r.Pointer.End() && r.Pointer.Offset < r.End ||
			slices.ContainsFunc(l.Regions[:i], func(other Region) bool { return !other.Shared && r.Start < other.End && other.Start < r.End })
	}
	return l
}

// positionOf returns where in the input a seek goes, or a load from a buffer that holds all of it.
func positionOf(t *trace.Trace, event *trace.Event) (int, bool) {
	switch {
	case event.Kind != trace.Pin:
		return 0, false
	case event.Use == trace.Seek:
		return int(event.Value), event.Value <= uint64(len(t.Input))
	}
	return int(event.Value - event.Base), event.Use == trace.Load && event.Limit-event.Base == uint64(len(t.Input)) && event.Value < event.Limit && event.Value >= event.Base
}

func testedEnd(t *trace.Trace, events []trace.Event) (end int) {
	for i := range events {
		if span := t.Span(events[i].Label); span.Last-span.First < widestNumber {
			end = max(end, int(span.Last)+1)
		}
	}
	return end
}

// addRegion takes the size of a region from the read that goes with its seek.
func (l *Layout) addRegion(t *trace.Trace, seek, start int) {
	const lookAhead, lookBack, usualSize = 6, 2, 16
	event := &t.Events[seek]
	pointer := numberOf(t, event.Label)
	// With a base, a number may as well be a length that is skipped, and what follows is not free to move.
	if pointer.Size == 0 || pointer.In(t.Input) != uint64(start) || event.Use == trace.Load && pointer.Size == 1 {
		return
	}
	r := Region{Start: start, End: start + max(int(event.Size), usualSize), Pointer: pointer}
	near := t.Events[seek+1 : min(len(t.Events), seek+1+lookAhead)]
	if event.Use == trace.Load {
		near = t.Events[max(0, seek-lookBack):seek]
	}
	for i := range near {
		if size := &near[i]; size.Kind == trace.Pin && size.Use == trace.Seek {
			break
		} else if size.Kind == trace.Pin && size.Use == trace.Size && size.Value <= uint64(len(t.Input)) {
			if r.End = start + int(size.Value); numberOf(t, size.Label).In(t.Input) == size.Value {
				r.Length = numberOf(t, size.Label)
			}
			break
		}
	}
	if known := slices.IndexFunc(l.Regions, func(other Region) bool { return other.Pointer.Offset == pointer.Offset }); known < 0 {
		l.Regions = append(l.Regions, r)
	} else if r.End > l.Regions[known].End || l.Regions[known].Length.Size == 0 && r.Length.Size > 0 {
		l.Regions[known] = r
	}
}

// LayoutOf returns the whole layout.
func LayoutOf(t *trace.Trace) Layout {
	l := RegionsOf(t)
	if len(t.Layout) > 0 {
		return l
	}
	listed := make([]bool, len(t.Input))
	for _, r := range l.Regions {
		listed[r.Pointer.Offset] = true
		if r.Length.Size > 0 {
			listed[r.Length.Offset] = true
		}
	}
	for i := 0; i < len(t.Events) && len(l.lengths) < mostLengths; i++ {
		for _, label := range measures(t, &t.Events[i]) {
			if n := numberOf(t, label); n.Size > 0 && !listed[n.Offset] && n.In(t.Input) <= uint64(len(t.Input)) {
				listed[n.Offset], l.lengths = true, append(l.lengths, n)
			}
		}
	}
	return l
}

// measures returns the labels that an event uses as a size or a bound. A byte that is only compared may be anything.
func measures(t *trace.Trace, event *trace.Event) (labels [2]trace.Label) {
	if event.Kind == trace.Pin && event.Use != trace.Callee {
		labels[0] = event.Label
	} else if op := t.Op(event.Label); event.Kind == trace.Branch && op > rt.OpNe && op <= rt.OpSLe {
		a, b, _ := t.Operands(event.Label)
		for i, operand := range [...]trace.Label{a, b} {
			if span := t.Span(operand); span.First < span.Last {
				labels[i] = operand
			}
		}
	}
	return labels
}
