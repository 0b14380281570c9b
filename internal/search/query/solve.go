package query

import (
	"slices"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/internal/search/schedule"
	"github.com/colorgo/colorgo/internal/trace"
)

// An input that must grow is given room to spare, since the program will want more soon.
const spareRoom, modestRoom = 64, 1024

// scope says what a query may change and must keep.
type scope struct {
	length bool // the length of a part is free
	part   int  // that part, which refocus fills in
	scale  int  // multiplies the bounds on its size
	keep   keeping
}

// keeping says which of the earlier conditions must still hold.
type keeping uint8

const (
	nothing keeping = iota
	// onlyChecks keeps the branches that always went one way, and so not those of loops.
	onlyChecks
	allBranches
	allConditions
)

// open frees a goal's own bytes, and reports whether the length must be free too.
func (s *Solver) open(wanted Goal, scale int) (needsLength bool) {
	if s.pool.Len() > maxPoolNodes {
		s.dropExpressions()
	}
	s.cutShort, s.growing = false, s.trace.PartToGrow(wanted.Event.Label, int(wanted.Failures))
	s.offsets = s.window(s.offsets[:0], wanted.Event.Label, scale)
	s.settleWindow(wanted.Locked)
	return s.trace.Span(wanted.Event.Label).Length && (len(s.offsets) == 0 || int(s.offsets[0]) >= len(s.trace.Input))
}

// Solve keeps the run on its path. It frees the goal's own bytes, and then also the length
// and the bytes that earlier conditions tie to those.
func (s *Solver) Solve(wanted Goal) Answer { return s.solve(wanted, 1, 1) }

// SolveWide is Solve with a far larger window, which follows ties through several conditions.
func (s *Solver) SolveWide(wanted Goal) Answer {
	const rounds = 4
	return s.solve(wanted, wideFactor, rounds)
}

func (s *Solver) solve(wanted Goal, scale, rounds int) Answer {
	within := scope{length: s.open(wanted, scale), scale: scale, keep: allConditions}
	answer := s.ask(wanted, within)
	for round := 0; answer.Input == nil && !wanted.Quick; round++ {
		wider, length := s.tieIn(wanted.Locked, within)
		if length = length || within.length || s.trace.Span(wanted.Event.Label).Length; !wider && length == within.length {
			if answer.Outcome == UnsatInWindow && !s.cutShort {
				answer.Outcome = UnsatOnPath
			}
			break
		} else if round == rounds {
			break
		}
		within.length, within.keep = length, allBranches
		answer = s.ask(wanted, within)
	}
	return answer
}

// Relax keeps only the checks of the path, or if they contradict the goal, none of it.
func (s *Solver) Relax(wanted Goal) Answer {
	within := scope{length: s.open(wanted, 1), scale: 1, keep: onlyChecks}
	answer := s.ask(wanted, within)
	if answer.Input == nil && len(s.path) > 0 {
		within.keep = nothing
		answer = s.ask(wanted, within)
	}
	return answer
}

func (s *Solver) settleWindow(locked []int32) {
	slices.Sort(s.offsets)
	s.offsets = slices.DeleteFunc(slices.Compact(s.offsets), func(offset int32) bool {
		_, isLocked := slices.BinarySearch(locked, offset)
		return isLocked
	})
}

// mergeWindow is settleWindow for when the first so many offsets are settled. Most of the others are among them.
func (s *Solver) mergeWindow(settled int, locked []int32) {
	added := slices.DeleteFunc(s.offsets[settled:], func(offset int32) bool {
		_, known := slices.BinarySearch(s.offsets[:settled], offset)
		return known
	})
	if s.offsets = s.offsets[:settled+len(added)]; len(added) > 0 {
		s.settleWindow(locked)
	}
}

// tieIn adds the bytes of the last query's conditions. It reports whether a query that lets
// concretised values move would now be a different one, and whether the length is involved.
func (s *Solver) tieIn(locked []int32, last scope) (wider, length bool) {
	before := len(s.offsets)
	for _, id := range slices.Backward(s.events) {
		event := &s.trace.Events[id]
		if event.Kind == trace.Pin {
			wider = wider || last.keep == allConditions
			continue
		}
		// A byte that was merely read in bounds does not tie the goal to the length.
		span := s.trace.Span(event.Label)
		length = length || span.Length && (span.First != span.Last || span.Size > 8)
		switch settled := len(s.offsets); {
		case span.First >= span.Last:
		case len(s.offsets) >= last.scale*maxWindow:
			s.cutShort = true
		default:
			s.offsets = s.window(s.offsets, event.Label, 1)
			s.mergeWindow(settled, locked)
		}
	}
	return wider || len(s.offsets) > before, length
}

// Window returns the bytes that Solve would free first for an event, sorted. The slice is reused.
func (s *Solver) Window(event *trace.Event) []int32 {
	s.open(Goal{Event: event}, 1)
	return s.offsets
}

// ComparedText returns the comparison with constant text that an event's value comes from, if that failed.
func (s *Solver) ComparedText(event *trace.Event) *trace.Event {
	const lookBack = 16
	end, explored := s.run.IndexOf(event), false
	for i := end - 1; i >= max(0, end-lookBack); i-- {
		text := &s.trace.Events[i]
		if text.Kind != trace.Text || s.trace.BeginsAlike(text) || int(text.Offset+text.Length) > len(s.trace.Input) {
			continue
		}
		if !explored {
			s.offsets, explored = s.window(s.offsets[:0], event.Label, 1), true
		}
		if s.met(text.Label) && string(s.trace.Input[text.Offset:text.Offset+text.Length]) != string(text.Bytes) {
			return text
		}
	}
	return nil
}

func (s *Solver) refocus(within scope) {
	within.keep, within.part = nothing, s.growing
	if within == s.focus && slices.Equal(s.focused, s.offsets) && s.lifter.Lifted() < within.scale*liftBudget/2 {
		return // the same bytes are often tested many times in a row
	}
	s.focused, s.focus = append(s.focused[:0], s.offsets...), within
	s.lifter.Grow(within.part)
	s.lifter.Focus(s.focused, within.length, within.scale*liftBudget)
}

// ask makes one query of a goal, with the bytes in s.offsets free.
func (s *Solver) ask(wanted Goal, within scope) Answer {
	s.path, s.events = s.path[:0], s.events[:0]
	s.refocus(within)
	lifted := s.lifter.Lifted()
	defer func() { s.Clock.Charge(s.lifter.Lifted()-lifted, schedule.CostPerRecord) }()
	value := s.lifter.Lift(wanted.Event.Label)
	if value == 0 {
		return Answer{Outcome: TooLarge}
	}
	goal := wanted.Condition(s.pool, value)
	if holds, constant := s.pool.ConstValue(goal); constant && holds == 0 {
		return Answer{Outcome: UnsatInWindow}
	}
	s.liftPath(wanted.Event, within)
	if within.length {
		return s.queryLengths(wanted, goal)
	}
	return s.query(wanted, s.path, goal)
}

// liftPath fills s.events and s.path with the conditions before an event that a scope keeps.
func (s *Solver) liftPath(before *trace.Event, within scope) {
	switch within.keep {
	case nothing:
	case onlyChecks:
		s.events = s.checks(s.events, s.run.IndexOf(before), s.offsets)
	default:
		s.events = s.conditions(s.events, s.run.IndexOf(before), s.offsets, within.length)
	}
	for _, id := range slices.Backward(s.events) { // the newest first, in case the budget runs out
		if event := &s.trace.Events[id]; event.Kind != trace.Pin || within.keep == allConditions {
			if condition := s.held(event); condition != 0 {
				s.path = append(s.path, condition)
			}
		}
	}
	slices.Reverse(s.path)
}

// queryLengths looks for a length in ranges of falling preference.
func (s *Solver) queryLengths(wanted Goal, goal expr.Node) Answer {
	now, longest := s.lifter.Lengths(s.MaxLength)
	shortest := now
	if wanted.MayShrink {
		shortest = 0
	}
	ranges := [][2]int{{now + spareRoom, now + modestRoom}, {shortest, now + modestRoom}, {now + modestRoom, longest}}
	if s.trace.Wanted() <= len(s.trace.Input) {
		ranges = ranges[1:]
	}
	var answer Answer
	for _, bounds := range ranges {
		length := s.lifter.Length()
		atLeast := s.pool.Binary(expr.Ule, s.pool.Const(uint64(bounds[0]), 64), length)
		atMost := s.pool.Binary(expr.Ule, length, s.pool.Const(uint64(min(bounds[1], longest)), 64))
		if answer = s.query(wanted, append(s.path, atMost), s.pool.Binary(expr.And, goal, atLeast)); answer.Input != nil {
			break
		}
	}
	return answer
}

// HadPath reports whether earlier conditions bear on an event's own bytes, so that Relax may do what Solve could not.
func (s *Solver) HadPath(event *trace.Event) bool {
	length := s.open(Goal{Event: event}, 1)
	s.events = s.conditions(s.events[:0], s.run.IndexOf(event), s.offsets, length)
	return len(s.events) > 0
}

// SolveMoving is Solve for a caller that will see to the addresses that the answer moves.
func (s *Solver) SolveMoving(wanted Goal) Answer {
	within := scope{length: s.open(wanted, 1), scale: 1, keep: allBranches}
	return s.ask(wanted, within)
}
