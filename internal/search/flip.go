package search

import (
	"slices"
	"sort"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/trace"
	"github.com/colorgo/colorgo/solvers"
)

const (
	// liftBudget bounds the records in one query.
	liftBudget = 3000
	// An input that must grow is given room to spare, since the program will want more soon.
	spareRoom  = 64
	modestRoom = 1024
	// maxPoolNodes is when a trace's expressions are dropped, to be lifted again if needed.
	maxPoolNodes = 1 << 18
	// firstBudget is a solver's work for a first attempt. It doubles as attempts on one side fail.
	firstBudget = solvers.DefaultBudget / 8
)

// wish is a condition on the value of an event, to be brought about at that point of the run.
type wish struct {
	event     *trace.Event
	condition func(pool *expr.Pool, value expr.Node) expr.Node
	// locked lists, sorted, bytes that must keep their values.
	locked []int32
	// relax allows an answer that ignores the path, if there is no other.
	relax bool
	// mayShrink allows the input to be cut short. That flips any read, and seldom gains anything.
	mayShrink bool
	// failures is how often this has been tried in vain.
	failures uint32
}

// flip is an input made for a wish.
type flip struct {
	input []byte // nil if none was found
	// relaxed means that the input may leave the path before it gets to the event.
	relaxed bool
	// outcome is the solver's last word on the wish with its path.
	outcome queryOutcome
}

// flipper makes inputs that change one decision of the current trace.
type flipper struct {
	w      *worker
	solver solvers.Solver
	trace  *trace.Trace
	pool   *expr.Pool
	lifter trace.Lifter
	dependence

	offsets, focused, events []int32
	focusedOnLength          bool
	hasFocus                 bool
	path                     []expr.Node
}

func (f *flipper) init(w *worker, solver solvers.Solver) {
	f.w, f.solver, f.pool = w, loggedSolver{solver, &w.solverFailures}, expr.NewPool()
	f.firstOutcome = make([]int32, len(w.atlas.Blocks))
}

func (f *flipper) reset(t *trace.Trace) {
	f.trace = t
	f.dependence.reset(t)
	f.dropExpressions()
}

func (f *flipper) dropExpressions() {
	f.pool.Reset()
	f.lifter.Reset(f.trace, f.pool)
	f.hasFocus = false
}

// decisions finds the event behind each step's choice, for steps asked in rising order.
type decisions struct{ events []trace.Event }

func (f *flipper) firstEventAt(step int32) int {
	return sort.Search(len(f.trace.Events), func(i int) bool { return f.trace.Events[i].Step >= step })
}

func (f *flipper) decisionsFrom(step int32) decisions {
	return decisions{events: f.trace.Events[f.firstEventAt(step):]}
}

func isDecision(event *trace.Event) bool {
	return event.Kind == trace.Branch || event.Kind == trace.Switch || event.Kind == trace.Pin && event.Use == trace.Callee
}

// at returns the event of a step's branch, switch or indirect call, or nil if it did not depend on the input.
func (d *decisions) at(step int32) *trace.Event {
	for ; len(d.events) > 0 && d.events[0].Step <= step; d.events = d.events[1:] {
		if event := &d.events[0]; event.Step == step && isDecision(event) {
			return event
		}
	}
	return nil
}

func (f *flipper) indexOf(event *trace.Event) int {
	for i := f.firstEventAt(event.Step); i < len(f.trace.Events); i++ {
		if &f.trace.Events[i] == event {
			return i
		}
	}
	return 0 // threads have put the events out of order
}

// towards is the wish that an event's block goes to side, or with None, anywhere else than it went.
func (f *flipper) towards(event *trace.Event, side int32) wish {
	wanted := wish{event: event}
	if event.Kind != trace.Switch || side == graph.None {
		wanted.condition = func(pool *expr.Pool, value expr.Node) expr.Node { return pool.Not(equals(pool, value, event.Value)) }
		return wanted
	}
	edges := f.w.atlas.Successors(f.trace.Path[event.Step])
	wanted.condition = func(pool *expr.Pool, value expr.Node) expr.Node { return switchesTo(pool, value, edges, side) }
	return wanted
}

func equals(pool *expr.Pool, value expr.Node, constant uint64) expr.Node {
	return pool.Binary(expr.Eq, value, pool.Const(constant, pool.Width(value)))
}

func switchesTo(pool *expr.Pool, value expr.Node, edges []graph.Edge, side int32) expr.Node {
	if len(edges) == 0 { // the program has written over its trace
		return pool.Bool(false)
	}
	isDefault := edges[0].To == side
	listed := pool.Bool(false)
	for _, edge := range edges[1:] {
		if (edge.To == side) != isDefault {
			listed = pool.Binary(expr.Or, listed, equals(pool, value, edge.Case))
		}
	}
	if isDefault {
		return pool.Not(listed)
	}
	return listed
}

// held returns the condition that an event goes as it did, or zero if it is too costly to lift.
func (f *flipper) held(event *trace.Event) expr.Node {
	value := f.lifter.Lift(event.Label)
	if value == 0 {
		return 0
	}
	if _, constant := f.pool.ConstValue(value); constant {
		return 0
	}
	if next := int(event.Step) + 1; event.Kind == trace.Switch && next < len(f.trace.Path) {
		return switchesTo(f.pool, value, f.w.atlas.Successors(f.trace.Path[event.Step]), f.trace.Path[next])
	}
	return equals(f.pool, value, event.Value)
}

// scope says what a query may change and must keep.
type scope struct {
	length bool // the input's length is free
	keep   keeping
}

// keeping says which of the earlier conditions must still hold.
type keeping uint8

const (
	nothing keeping = iota
	onlyGuards
	allBranches
	branchesAndPins
)

// solve tries ever wider scopes: the wish's own bytes; then also the length and the bytes
// tied to those by earlier conditions; then a splice of compared text; and last, only the
// guards of the path, or none of it.
func (f *flipper) solve(wanted wish) flip {
	if f.pool.Len() > maxPoolNodes {
		f.dropExpressions()
	}
	span := f.trace.Span(wanted.event.Label)
	f.offsets = f.window(f.offsets[:0], wanted.event.Label)
	text := f.comparedText(wanted.event)
	f.settleWindow(wanted.locked)
	own := slices.Clone(f.offsets)
	needsLength := span.Length && (len(own) == 0 || int(own[0]) >= len(f.trace.Input))

	result := f.ask(wanted, scope{length: needsLength, keep: branchesAndPins})
	if result.input != nil {
		return result
	}
	if wider, length := f.widenWindow(wanted.locked); wider || (length || span.Length) != needsLength {
		if result = f.ask(wanted, scope{length: length || span.Length, keep: allBranches}); result.input != nil {
			return result
		}
	}
	if text != nil {
		return flip{input: splice(f.trace.Input, text), relaxed: true, outcome: result.outcome}
	}
	if wanted.relax && len(f.path) > 0 {
		f.offsets = append(f.offsets[:0], own...)
		relaxed := f.ask(wanted, scope{length: needsLength, keep: onlyGuards})
		if relaxed.input == nil && len(f.path) > 0 {
			relaxed = f.ask(wanted, scope{length: needsLength, keep: nothing})
		}
		return flip{input: relaxed.input, relaxed: true, outcome: result.outcome}
	}
	return result
}

func (f *flipper) settleWindow(locked []int32) {
	slices.Sort(f.offsets)
	f.offsets = slices.DeleteFunc(slices.Compact(f.offsets), func(offset int32) bool {
		_, isLocked := slices.BinarySearch(locked, offset)
		return isLocked
	})
}

// widenWindow adds the bytes of the last query's conditions. It reports whether a
// query without pins would now be a different one, and whether the length is involved.
func (f *flipper) widenWindow(locked []int32) (wider, length bool) {
	before := len(f.offsets)
	for _, id := range slices.Backward(f.events) {
		event := &f.trace.Events[id]
		if event.Kind == trace.Pin {
			wider = true
			continue
		}
		// A byte that was merely read in bounds does not tie the wish to the length.
		span := f.trace.Span(event.Label)
		length = length || span.Length && (span.First != span.Last || span.Size > 8)
		if span.First < span.Last && len(f.offsets) < maxWindow {
			f.offsets = f.window(f.offsets, event.Label)
			f.settleWindow(locked)
		}
	}
	return wider || len(f.offsets) > before, length
}

// comparedText returns the comparison with constant text that the last window came across, if it failed.
func (f *flipper) comparedText(event *trace.Event) *trace.Event {
	const lookBack = 16
	end := f.indexOf(event)
	for i := end - 1; i >= max(0, end-lookBack); i-- {
		text := &f.trace.Events[i]
		if text.Kind == trace.Text && f.met(text.Label) && int(text.Offset+text.Length) <= len(f.trace.Input) {
			if string(f.trace.Input[text.Offset:text.Offset+text.Length]) != string(text.Bytes) {
				return text
			}
		}
	}
	return nil
}

func splice(input []byte, text *trace.Event) []byte {
	return slices.Concat(input[:text.Offset], text.Bytes, input[text.Offset+text.Length:])
}

func (f *flipper) focus(length bool) {
	if f.hasFocus && length == f.focusedOnLength && slices.Equal(f.focused, f.offsets) && f.lifter.Lifted() < liftBudget/2 {
		return // the same bytes are often tested many times in a row
	}
	f.focused, f.focusedOnLength, f.hasFocus = append(f.focused[:0], f.offsets...), length, true
	f.lifter.Focus(f.focused, length, liftBudget)
}

// ask makes one query of a wish, with the bytes in f.offsets free.
func (f *flipper) ask(wanted wish, s scope) flip {
	f.path, f.events = f.path[:0], f.events[:0]
	f.focus(s.length)
	lifted := f.lifter.Lifted()
	defer func() { f.w.clock.charge(f.lifter.Lifted()-lifted, costPerRecord) }()
	value := f.lifter.Lift(wanted.event.Label)
	if value == 0 {
		return flip{outcome: queryTooLarge}
	}
	goal := wanted.condition(f.pool, value)
	if holds, constant := f.pool.ConstValue(goal); constant && holds == 0 {
		return flip{outcome: queryUnsat}
	}
	f.liftPath(wanted.event, s)
	if s.length {
		return f.queryLengths(wanted, goal)
	}
	return f.query(wanted, f.path, goal)
}

// liftPath fills f.events and f.path with the conditions before an event that a scope keeps.
func (f *flipper) liftPath(before *trace.Event, s scope) {
	switch s.keep {
	case nothing:
	case onlyGuards:
		f.events = f.guards(f.events, f.indexOf(before), f.offsets)
	default:
		f.events = f.conditions(f.events, f.indexOf(before), f.offsets, s.length)
	}
	for _, id := range slices.Backward(f.events) { // the newest first, in case the budget runs out
		if event := &f.trace.Events[id]; event.Kind != trace.Pin || s.keep == branchesAndPins {
			if condition := f.held(event); condition != 0 {
				f.path = append(f.path, condition)
			}
		}
	}
	slices.Reverse(f.path)
}

// queryLengths looks for a length in ranges of falling preference.
func (f *flipper) queryLengths(wanted wish, goal expr.Node) flip {
	now, longest := len(f.trace.Input), f.w.options.MaxLength
	shortest := now
	if wanted.mayShrink {
		shortest = 0
	}
	ranges := [][2]int{{now + spareRoom, now + modestRoom}, {shortest, now + modestRoom}, {now + modestRoom, longest}}
	if f.trace.Wanted() <= now {
		ranges = ranges[1:]
	}
	var result flip
	for _, bounds := range ranges {
		length := f.lifter.Length()
		atLeast := f.pool.Binary(expr.Ule, f.pool.Const(uint64(bounds[0]), 64), length)
		atMost := f.pool.Binary(expr.Ule, length, f.pool.Const(uint64(min(bounds[1], longest)), 64))
		if result = f.query(wanted, append(f.path, atMost), f.pool.Binary(expr.And, goal, atLeast)); result.input != nil {
			break
		}
	}
	return result
}

// changedBytes appends the offsets at which two inputs differ, as far as both go.
func changedBytes(offsets []int32, before, after []byte) []int32 {
	for i := range min(len(before), len(after)) {
		if before[i] != after[i] {
			offsets = append(offsets, int32(i))
		}
	}
	return offsets
}
