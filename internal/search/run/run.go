// Package run holds a test case, and what one run of it showed.
//
// A [Run] is a value. It outlives untraced runs as it is, and traced ones once it is detached.
// Package runtest builds runs by hand.
package run

import (
	"bytes"
	"slices"
	"sort"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/trace"
)

// Case is an input and where it came from. Jobs share it.
type Case struct {
	Input  []byte
	Parent *Case
	// Branch is the block whose condition it was solved for, or None.
	Branch int32
	// Move is the position in the search's list of the move that made it, or None for a seed.
	Move int
	// Counted means that the corpus has counted its bytes. Only the corpus uses it, under its lock.
	Counted bool
	// RanWhole means that what lies beyond the end of its trace has had a look.
	RanWhole atomic.Bool
	// Steps is how long a trace it, or an ancestor, needs to show what it is wanted for, or zero if that is unknown.
	Steps atomic.Int32
	// StandIn, once it has been looked for, is the case to trace in its place, which may be itself.
	StandIn atomic.Pointer[Case]
	// Waits is how long it, or an ancestor, has been seen to make the program sleep. It is set before the case is shared.
	Waits time.Duration
}

// Seed returns a test case from outside the search.
func Seed(input []byte) *Case { return &Case{Input: input, Branch: graph.None, Move: graph.None} }

// Child returns a variation of c.
func (c *Case) Child(input []byte, branch int32, move int) *Case {
	child := &Case{Input: input, Parent: c, Branch: branch, Move: move, Waits: c.Waits}
	child.Steps.Store(c.Steps.Load())
	return child
}

// Ancestry lists the test cases from a seed to c.
func (c *Case) Ancestry() []*Case {
	var cases []*Case
	for ; c != nil; c = c.Parent {
		cases = append(cases, c)
	}
	slices.Reverse(cases)
	return cases
}

// Run is a guided or traced run of a test case.
type Run struct {
	*Case
	executor.Result
	Trace trace.Trace
	graph.Route
	// Serial differs for each run that this memory has held, so that what is derived from one can be kept.
	Serial uint64
}

// Outline is the little that is kept of each run in a batch.
type Outline struct {
	executor.Result
	// Mark is what a move has made of its trace.
	Mark uint64
}

// Detach copies what the trace still has in the memory that the next traced run overwrites.
func (r *Run) Detach() { r.Trace.Detach() }

// FirstEventAt returns the index of the first event at or after a step.
func (r *Run) FirstEventAt(step int32) int {
	return sort.Search(len(r.Trace.Events), func(i int) bool { return r.Trace.Events[i].Step >= step })
}

// IndexOf returns the position of one of the run's events. One of no kind stands for a value at its step, before any event there.
func (r *Run) IndexOf(event *trace.Event) int {
	if event.Kind == 0 {
		return r.FirstEventAt(event.Step)
	}
	for i := r.FirstEventAt(event.Step); i < len(r.Trace.Events); i++ {
		if &r.Trace.Events[i] == event {
			return i
		}
	}
	return 0 // threads have put the events out of order
}

// IsCondition reports whether an event must go as it did for the run to keep its path.
func IsCondition(event *trace.Event) bool {
	return event.Kind == trace.Branch || event.Kind == trace.Switch || event.Kind == trace.Pin
}

// IsDecision reports whether an event chose the next block.
func IsDecision(event *trace.Event) bool {
	return event.Kind == trace.Branch || event.Kind == trace.Switch || event.Kind == trace.Pin && event.Use == trace.Callee
}

// Decisions finds the event behind each step's choice, for steps asked in rising order.
type Decisions struct{ events []trace.Event }

// DecisionsFrom starts at a step.
func (r *Run) DecisionsFrom(step int32) Decisions {
	return Decisions{events: r.Trace.Events[r.FirstEventAt(step):]}
}

// At returns the event of a step's branch, switch or indirect call, or nil if it did not depend on the input.
func (d *Decisions) At(step int32) *trace.Event {
	for ; len(d.events) > 0 && d.events[0].Step <= step; d.events = d.events[1:] {
		if event := &d.events[0]; event.Step == step && IsDecision(event) {
			return event
		}
	}
	return nil
}

// Times returns how often the run entered a block.
func (r *Run) Times(block int32) (times int) {
	for _, entered := range r.Path {
		if entered == block {
			times++
		}
	}
	return times
}

// Breadth counts the calls, told apart by their context, in which the input decided something during the call that holds a step.
// It grows as a run gets further through the helpers that a parser has used before, which coverage does not show.
func (r *Run) Breadth(step int32) int {
	const mostEvents = 1 << 10
	frame := &r.Frames[r.FrameAt[step]]
	events := r.Trace.Events[r.FirstEventAt(frame.Start):]
	var seen [64]uint64
	breadth := 0
	for i := range events[:min(len(events), mostEvents)] {
		event := &events[i]
		if frame.Return != graph.None && event.Step > frame.Return {
			break
		}
		// Its own callees count, and theirs. Deeper ones mostly word an error.
		if at := &r.Frames[r.FrameAt[event.Step]]; IsDecision(event) {
			for at.Parent != graph.None && at != frame && &r.Frames[at.Parent] != frame && (r.Frames[at.Parent].Parent == graph.None || &r.Frames[r.Frames[at.Parent].Parent] != frame) {
				at = &r.Frames[at.Parent]
			}
			if bit := at.Context * 0x9e3779b1 >> 20; seen[bit/64]>>(bit%64)&1 == 0 {
				seen[bit/64] |= 1 << (bit % 64)
				breadth++
			}
		}
	}
	return breadth
}

// SharedSteps returns how far the run follows a path.
func (r *Run) SharedSteps(path []int32) int { return graph.SharedSteps(r.Path, path) }

// FirstUse returns the step at which the run first depends on its input, or zero if it never does.
// No input changes what comes before, which in an interpreter is most of the run.
func (r *Run) FirstUse() int32 {
	if len(r.Trace.Events) == 0 {
		return 0
	}
	return r.Trace.Events[0].Step
}

// FirstRead returns the step at which the run first depends on a byte of its input, or the length of its path.
func (r *Run) FirstRead() int {
	for i := range r.Trace.Events {
		if span := r.Trace.Span(r.Trace.Events[i].Label); span.First <= span.Last {
			return int(r.Trace.Events[i].Step)
		}
	}
	return len(r.Trace.Path)
}

// ReadBefore returns the offset after the input that the last decision before a step looked at.
func (r *Run) ReadBefore(step int32) int {
	t := &r.Trace
	for _, event := range slices.Backward(t.Events[:r.FirstEventAt(step)]) {
		if span := t.Span(event.Label); IsDecision(&event) && span.First <= span.Last && int(span.Last) < len(t.Input) {
			return int(span.Last) + 1
		}
	}
	return 0
}

// Lengthened returns the input with more letters after the one that a scanner has tested just before a step, or nil if letters follow already.
// What a scanner meets after its copy of a text is a terminator, which has no label.
func (r *Run) Lengthened(step int32) []byte {
	const mostSteps, letters = 8, 8
	t, last := &r.Trace, r.FirstEventAt(step)-1
	if last < 0 || !IsDecision(&t.Events[last]) || t.Events[last].Step+mostSteps < step || t.Filler() == 0 {
		return nil
	}
	span := t.Span(t.Events[last].Label)
	end := int(span.Last) + 1
	if span.First != span.Last || end > len(t.Input) || end < len(t.Input) && unicode.IsLetter(rune(t.Input[end])) {
		return nil
	}
	return slices.Concat(t.Input[:end], bytes.Repeat([]byte{t.Filler()}, letters), t.Input[end:])
}

// ChangedBytes appends the offsets at which two inputs differ, as far as both go.
func ChangedBytes(offsets []int32, before, after []byte) []int32 {
	for i := range min(len(before), len(after)) {
		if before[i] != after[i] {
			offsets = append(offsets, int32(i))
		}
	}
	return offsets
}
