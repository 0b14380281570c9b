package search

import (
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/trace"
)

// explainRecords bounds the records lifted to explain one branch.
const explainRecords = 1 << 16

// explainDeviation finds out why a branch did not go the other way. It may run the
// program on an input that does, which it returns if that run times out.
func (w *worker) explainDeviation(obstacle *Obstacle, d *deviation) (hanging []byte) {
	if d.event == nil {
		w.explainConcrete(obstacle, d)
		return nil
	}
	wanted := w.flipper.towards(d.event, d.side)
	wanted.failures = uint32(max(1<<9/len(w.aim.open), 1<<5)) // which sets the solver's budget
	wanted.mayShrink = true
	obstacle.Decision = w.describe(wanted)
	outcome, conflict := w.refute(wanted, obstacle.Offsets)
	switch outcome {
	case queryUnsat:
		obstacle.Cause = Contradiction
		if conflict != nil {
			obstacle.Conflict = new(w.describeHeld(conflict))
		}
	case querySat:
		return w.tryPassing(obstacle, d, wanted)
	default:
		w.explainUnsolved(obstacle, wanted, outcome)
	}
	return nil
}

// explainUnsolved explains a wish that got no input. Once the solver has failed on it, nothing shows that it is hard.
func (w *worker) explainUnsolved(obstacle *Obstacle, wanted wish, outcome queryOutcome) {
	switch obstacle.SolverError = w.solverFailures.at(w.flipper.blockOf(wanted)); {
	case obstacle.SolverError != "":
		obstacle.Cause = SolverFailed
	case outcome == queryUndecided:
		obstacle.Cause = SolverGaveUp
	default:
		obstacle.Cause = SolverTimeOut
	}
}

// refute asks whether a wish can hold on its path. Unlike the search's queries, it frees the
// whole input, so that Unsat is a true contradiction: with the event returned, or if that is nil, in itself.
func (w *worker) refute(wanted wish, offsets []int32) (queryOutcome, *trace.Event) {
	f := &w.flipper
	f.hasFocus = false
	f.lifter.FocusAll(true, explainRecords)
	value := f.lifter.Lift(wanted.event.Label)
	if value == 0 {
		return queryTooLarge, nil
	}
	goal := wanted.condition(f.pool, value)
	fits := f.pool.Binary(expr.Ule, f.lifter.Length(), f.pool.Const(uint64(w.options.MaxLength), 64))
	path, events := []expr.Node{fits}, []*trace.Event{nil}
	for _, event := range f.branchesBefore(wanted.event, offsets) {
		if condition := f.held(event); condition != 0 {
			path, events = append(path, condition), append(events, event)
		}
	}
	upTo := func(last int) queryOutcome { return f.query(wanted, path[:last+1:last+1], goal).outcome }
	outcome := upTo(len(path) - 1)
	if outcome != queryUnsat {
		return outcome, nil
	}
	conflict := sort.Search(len(path)-1, func(last int) bool {
		shorter := upTo(last)
		if shorter == queryFailed { // the bisection would blame the wrong branch
			outcome = queryFailed
		}
		return shorter == queryUnsat
	})
	return outcome, events[conflict]
}

// branchesBefore returns the earlier branches on an event's bytes, and on the bytes that those tie in.
func (f *flipper) branchesBefore(event *trace.Event, offsets []int32) []*trace.Event {
	const rounds, mostOffsets = 3, 4 * maxWindow
	var branches []*trace.Event
	for range rounds {
		branches = branches[:0]
		tied := slices.Clone(offsets)
		for _, id := range f.conditions(nil, f.indexOf(event), offsets, true) {
			if earlier := &f.trace.Events[id]; earlier.Kind != trace.Pin {
				branches = append(branches, earlier)
				if len(tied) < mostOffsets {
					tied, _ = f.trace.AppendBytes(tied, earlier.Label, maxExplored)
				}
			}
		}
		slices.Sort(tied)
		offsets = slices.Compact(tied)
	}
	return branches
}

// tryPassing explains a branch whose condition can be met, by running an input that meets it.
func (w *worker) tryPassing(obstacle *Obstacle, d *deviation, wanted wish) (hanging []byte) {
	solved := w.flipper.solve(wanted)
	input := solved.input
	if input == nil { // most often, it takes more of the input at once than the search's queries may change
		w.explainUnsolved(obstacle, wanted, solved.outcome)
		return nil
	}
	diverged := *obstacle
	diverged.Cause = Diverges
	w.blameLoss(&diverged, d) // while the trace is still there
	before := timesEntered(w.route.Path, d.side)
	result, ran := w.run(input, executor.Traced)
	if ran && d.side != graph.None && timesEntered(w.exec.Trace().Path, d.side) <= before {
		*obstacle = diverged
		return nil
	}
	obstacle.Cause = BudgetSpent
	if result.Outcome == executor.TimedOut {
		return input
	}
	return nil
}

func timesEntered(path []int32, block int32) int {
	times := 0
	for _, entered := range path {
		if entered == block {
			times++
		}
	}
	return times
}

// describeHeld spells the condition that an event went as it did.
func (w *worker) describeHeld(event *trace.Event) Decision {
	if next := int(event.Step) + 1; event.Kind == trace.Switch && next < len(w.route.Path) {
		return w.describe(w.flipper.towards(event, w.route.Path[next]))
	}
	held := func(pool *expr.Pool, value expr.Node) expr.Node { return equals(pool, value, event.Value) }
	return w.describe(wish{event: event, condition: held})
}

// describe spells a wish over all of the input.
func (w *worker) describe(wanted wish) Decision {
	const mostOffsets = 256
	t := w.flipper.trace
	offsets, _ := t.AppendBytes(nil, wanted.event.Label, explainRecords)
	// A free length shows each byte with its test for the input's end, so it is left fixed if it can be.
	pastEnd := len(offsets) == 0 || int(offsets[len(offsets)-1]) >= len(t.Input)
	condition := spell(t, wanted, expr.NewPool(), pastEnd)
	if condition == "" {
		condition = spell(t, wanted, expr.NewPool(), true)
	}
	if condition == "" { // simplifying has already decided it
		condition = spell(t, wanted, expr.NewLiteralPool(), pastEnd)
	}
	return Decision{Stack: w.route.Stack(wanted.event.Step), Condition: condition, Offsets: offsets[:min(len(offsets), mostOffsets)]}
}

// spell returns "" for a condition that comes out as a constant.
func spell(t *trace.Trace, wanted wish, pool *expr.Pool, freeLength bool) string {
	var lifter trace.Lifter
	lifter.Reset(t, pool)
	lifter.FocusAll(freeLength, explainRecords)
	value := lifter.Lift(wanted.event.Label)
	if value == 0 {
		return "(too large to show)"
	}
	condition := wanted.condition(pool, value)
	if _, constant := pool.ConstValue(condition); constant {
		return ""
	}
	return joinFields(pool.Format(condition, variableName))
}

func variableName(id uint32) string {
	if offset, ok := trace.VarOffset(id); ok {
		return fmt.Sprintf("input[%d]", offset)
	}
	if id == trace.LengthVar {
		return "length"
	}
	return "number"
}

var joinedBytes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{(input\[\d+\], )+input\[\d+\]\}`) })

// joinFields rewrites {input[5], input[4]} as le16(input+4), and the other order as be16.
func joinFields(condition string) string {
	return joinedBytes().ReplaceAllStringFunc(condition, func(joined string) string {
		var offsets []int
		for _, digits := range strings.FieldsFunc(joined, func(r rune) bool { return r < '0' || r > '9' }) {
			offset, _ := strconv.Atoi(digits)
			offsets = append(offsets, offset)
		}
		order := "be"
		if offsets[0] > offsets[1] {
			order = "le"
			slices.Reverse(offsets)
		}
		for i, offset := range offsets {
			if offset != offsets[0]+i {
				return joined
			}
		}
		return fmt.Sprintf("%s%d(input+%d)", order, 8*len(offsets), offsets[0])
	})
}
