package query

import (
	"slices"
	"sort"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/internal/trace"
)

// RefuteRecords bounds the records lifted to explain one branch.
const RefuteRecords = 1 << 16

// Refute asks whether a goal on these offsets can hold on its path. It frees the whole input, so
// UnsatOnPath is a true contradiction: with the event returned, or if that is nil, in itself.
func (s *Solver) Refute(wanted Goal, offsets []int32) (Outcome, *trace.Event) {
	s.focus = scope{}
	s.lifter.Grow(s.trace.PartToGrow(wanted.Event.Label, 0))
	s.lifter.FocusAll(true, RefuteRecords)
	value := s.lifter.Lift(wanted.Event.Label)
	if value == 0 {
		return TooLarge, nil
	}
	goal := wanted.Condition(s.pool, value)
	fits := s.pool.Binary(expr.Ule, s.lifter.Length(), s.pool.Const(uint64(s.MaxLength), 64))
	path, events := []expr.Node{fits}, []*trace.Event{nil}
	for _, event := range s.branchesBefore(wanted.Event, offsets) {
		if condition := s.held(event); condition != 0 {
			path, events = append(path, condition), append(events, event)
		}
	}
	upTo := func(last int) Outcome { return s.query(wanted, path[:last+1:last+1], goal).Outcome }
	if outcome := upTo(len(path) - 1); outcome != UnsatInWindow {
		return outcome, nil
	}
	outcome := UnsatOnPath
	conflict := sort.Search(len(path)-1, func(last int) bool {
		shorter := upTo(last)
		if shorter == Failed { // the bisection would blame the wrong branch
			outcome = Failed
		}
		return shorter == UnsatInWindow
	})
	return outcome, events[conflict]
}

// branchesBefore returns the earlier branches on an event's bytes, and on the bytes that those tie in.
func (s *Solver) branchesBefore(event *trace.Event, offsets []int32) []*trace.Event {
	const rounds, mostOffsets = 3, 4 * maxWindow
	var branches []*trace.Event
	for range rounds {
		branches = branches[:0]
		tied := slices.Clone(offsets)
		for _, id := range s.conditions(nil, s.run.IndexOf(event), offsets, true) {
			if earlier := &s.trace.Events[id]; earlier.Kind != trace.Pin {
				branches = append(branches, earlier)
				if len(tied) < mostOffsets {
					tied, _ = s.trace.AppendBytes(tied, earlier.Label, maxExplored)
				}
			}
		}
		slices.Sort(tied)
		offsets = slices.Compact(tied)
	}
	return branches
}
