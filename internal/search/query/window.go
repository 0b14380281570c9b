package query

import (
	"slices"

	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/trace"
)

const (
	// maxWindow bounds the bytes that one query may change.
	maxWindow = 64
	// shallowWindow is used instead when a value depends on too much to list, as a
	// checksum or a bit reader does. The bytes nearest the result are then the ones to change.
	shallowWindow = 6
	// maxExplored bounds the records looked at to choose a window.
	maxExplored = 512
	// wideFactor multiplies these bounds, and the records lifted, for a wide query.
	wideFactor = 16
	// narrowSpan is the widest dependence that is indexed byte by byte.
	narrowSpan = 8
)

// dependence answers which bytes and conditions of a trace bear on each other.
type dependence struct {
	trace *trace.Trace

	visited  []uint32 // by label: equals stamp if the last exploration met it
	stamp    uint32
	queue    []trace.Label
	cutShort bool

	// The index of the conditions before event number indexed, built as far as queries need.
	indexed  int
	lastAt   []int32 // by offset: its newest link + 1
	links    []link
	wide     []wideCondition
	onLength []int32

	// firstOutcome holds, by block, where it first went in this trace plus one, or wavers.
	firstOutcome []int32
	decided      []int32 // the blocks that have an outcome
}

// wavers marks a branch that has gone more than one way, as a loop's does.
const wavers = -1

// link chains the conditions on one byte, newest first.
type link struct{ event, older int32 }

type wideCondition struct{ event, first, last int32 }

func (d *dependence) reset(t *trace.Trace) {
	d.trace, d.indexed = t, 0
	for _, block := range d.decided {
		d.firstOutcome[block] = 0
	}
	d.decided = d.decided[:0]
	d.lastAt, d.links, d.wide, d.onLength = d.lastAt[:0], d.links[:0], d.wide[:0], d.onLength[:0]
}

// window appends the input offsets to change in order to change a label, in no order.
// Scale multiplies its bounds, and it sets cutShort if they were too small.
func (d *dependence) window(offsets []int32, root trace.Label, scale int) []int32 {
	if missing := d.trace.NumLabels() - len(d.visited); missing > 0 {
		d.visited = append(d.visited, make([]uint32, missing)...)
	}
	d.stamp++
	d.visited[root] = d.stamp
	d.queue = append(d.queue[:0], root)
	start := len(offsets)
	for next := 0; next < len(d.queue); next++ {
		if next == scale*maxExplored || len(offsets)-start > scale*maxWindow {
			d.cutShort = true
			return offsets[:min(len(offsets), start+shallowWindow)]
		}
		label := d.queue[next]
		span := d.trace.Span(label)
		if span.First > span.Last {
			continue
		}
		a, b, c := d.trace.Operands(label)
		if span.First == span.Last || a|b|c == 0 {
			for offset := span.First; offset <= min(span.Last, span.First+narrowSpan); offset++ {
				if !slices.Contains(offsets[start:], offset) {
					offsets = append(offsets, offset)
				}
			}
			if span.Size > 128 {
				continue // small expressions are explored to the end, for met
			}
		}
		for _, operand := range [...]trace.Label{a, b, c} {
			if operand != 0 && d.visited[operand] != d.stamp {
				d.visited[operand] = d.stamp
				d.queue = append(d.queue, operand)
			}
		}
	}
	return offsets
}

// met reports whether the last call of window came across a label.
func (d *dependence) met(label trace.Label) bool {
	return int(label) < len(d.visited) && d.visited[label] == d.stamp
}

func (d *dependence) indexUpTo(end int) {
	for ; d.indexed < end; d.indexed++ {
		event := &d.trace.Events[d.indexed]
		if !run.IsCondition(event) {
			continue
		}
		d.noteOutcome(event)
		span, id := d.trace.Span(event.Label), int32(d.indexed)
		if span.Length {
			d.onLength = append(d.onLength, id)
		}
		if span.First > span.Last {
			continue
		}
		if span.Last-span.First >= narrowSpan {
			d.wide = append(d.wide, wideCondition{event: id, first: span.First, last: span.Last})
			continue
		}
		if missing := int(span.Last) + 1 - len(d.lastAt); missing > 0 {
			d.lastAt = append(d.lastAt, make([]int32, missing)...)
		}
		for offset := span.First; offset <= span.Last; offset++ {
			d.links = append(d.links, link{event: id, older: d.lastAt[offset]})
			d.lastAt[offset] = int32(len(d.links))
		}
	}
}

func (d *dependence) noteOutcome(event *trace.Event) {
	path := d.trace.Path
	if event.Kind == trace.Pin || int(event.Step)+1 >= len(path) {
		return
	}
	block, outcome := path[event.Step], path[event.Step+1]+1
	if first := d.firstOutcome[block]; first == 0 {
		d.firstOutcome[block], d.decided = outcome, append(d.decided, block)
	} else if first != outcome {
		d.firstOutcome[block] = wavers
	}
}

// isCheck reports whether an event is a branch that always went the same way, as a check of validity does.
func (d *dependence) isCheck(id int32) bool {
	event := &d.trace.Events[id]
	return event.Kind != trace.Pin && d.firstOutcome[d.trace.Path[event.Step]] != wavers
}

// checks is like conditions, for the checks alone on single fields.
func (d *dependence) checks(events []int32, end int, offsets []int32) []int32 {
	for _, offset := range offsets {
		events = d.conditionsOn(events, end, offset, d.isCheck)
	}
	slices.Sort(events)
	return slices.Compact(events)
}

func (d *dependence) conditionsOn(events []int32, end int, offset int32, keep func(id int32) bool) []int32 {
	d.indexUpTo(end)
	if int(offset) >= len(d.lastAt) {
		return events
	}
	start := len(events)
	for at := d.lastAt[offset]; at != 0; at = d.links[at-1].older {
		if event := d.links[at-1].event; int(event) < end && (keep == nil || keep(event)) {
			events = append(events, event)
		}
	}
	if len(events)-start > maxPerByte {
		events = slices.Delete(events, start+maxPerByte-oldestOnByte, len(events)-oldestOnByte)
	}
	return events
}

// Bounds on the earlier conditions that go into a query. Those left out can only
// make a run turn off earlier than planned, which repair then sees.
const (
	maxPerByte   = 96
	maxWide      = 48
	maxWideScan  = 4096
	maxOnLength  = 48
	oldestOnByte = 16 // a byte's first tests matter as much as its latest
)

// conditions appends the events before end that may depend on the sorted offsets or on the length, in order.
func (d *dependence) conditions(events []int32, end int, offsets []int32, length bool) []int32 {
	d.indexUpTo(end)
	for _, offset := range offsets {
		events = d.conditionsOn(events, end, offset, nil)
	}
	if len(offsets) > 0 {
		events = d.wideConditions(events, end, offsets)
	}
	if length {
		before, _ := slices.BinarySearch(d.onLength, int32(end))
		events = append(events, d.onLength[:min(before, maxOnLength/4)]...)
		events = append(events, d.onLength[max(0, before-maxOnLength):before]...)
	}
	slices.Sort(events)
	return slices.Compact(events)
}

func (d *dependence) wideConditions(events []int32, end int, offsets []int32) []int32 {
	before, _ := slices.BinarySearchFunc(d.wide, int32(end), func(c wideCondition, end int32) int { return int(c.event - end) })
	room := maxWide
	for i := before - 1; i >= max(0, before-maxWideScan) && room > 0; i-- {
		c := d.wide[i]
		if c.last < offsets[0] || c.first > offsets[len(offsets)-1] {
			continue
		}
		if at, _ := slices.BinarySearch(offsets, c.first); offsets[at] <= c.last {
			events = append(events, c.event)
			room--
		}
	}
	return events
}
