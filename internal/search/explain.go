package search

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/graph"
	"github.com/colorgo/colorgo/internal/trace"
	"github.com/colorgo/colorgo/solvers"
)

// Cause says what kind of thing kept the search from a target.
type Cause string

// The causes, as report.json spells them.
const (
	InputNotRead  Cause = "input-not-read"
	Contradiction Cause = "contradiction"
	SolverTimeOut Cause = "solver-time-out"
	TrackingLost  Cause = "tracking-lost"
	NotFromInput  Cause = "independent-of-input"
	// NoFault means that the place was reached, but the fault did not happen there.
	NoFault Cause = "no-fault"
	// RunCrashed and RunTimedOut mean that the closest run ended while it was still on its way.
	RunCrashed  Cause = "run-crashed"
	RunTimedOut Cause = "run-timed-out"
	// NoRoute means that no call is known that leads from the program's start to the target.
	NoRoute Cause = "no-route"
	// BudgetSpent means that the way was still open when the search ended.
	BudgetSpent Cause = "budget-spent"
)

// Obstacle says where the closest input turns away, and why.
type Obstacle struct {
	Cause Cause
	// Decision is where it turns away. It has no stack for InputNotRead and NoRoute.
	Decision
	// Conflict is an earlier branch that a Contradiction is with. It is nil if the condition can never hold.
	Conflict *Decision
	// Lost is where tracking was lost, for TrackingLost, and Loss says how.
	Lost []int32
	Loss string
	// Suspects are the blocks that could change a condition which does not depend on the input.
	Suspects []int32
	// Ahead lists the calls that remain to be made, outermost first, and ends with the target's block.
	// The first lies in a function on the stack, if there is a stack.
	Ahead []int32
}

// Decision is a branch in one run.
type Decision struct {
	// Stack lists blocks, innermost first.
	Stack []int32
	// Condition is in C's notation, over input[i] and length. It is empty if the input plays no part.
	Condition string
	Offsets   []int32
}

// explainTime bounds the explaining of all missed targets, which happens after the search's budget.
const explainTime = 2 * time.Second

// explainMisses traces the closest input of each target that was not reached.
func (s *Search) explainMisses() error {
	if s.open() == 0 || len(s.corpus.all()) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), explainTime)
	defer cancel()
	w, err := s.newWorker(ctx, 0)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, w.exec.Interrupt)()
	queries, solveTime := s.spent.queries.Load(), s.spent.solveTime.Load()
	w.takeAim()
	w.catchUp()
	w.exec.SetTimeLimit(explainTime / 4 / executor.TracedSlowdown)
	for _, q := range w.aim.open {
		if ctx.Err() == nil {
			w.explain(q)
		}
	}
	s.spent.queries.Store(queries)
	s.spent.solveTime.Store(solveTime)
	return w.close()
}

func (w *worker) explain(q *quest) {
	g := w.stepGoal(q, len(q.Steps)-1)
	closest := w.entries[0].version
	if q.nearest != nil {
		closest = q.nearest
	} else if block := w.nearBlock(g, 1); block != graph.None {
		closest = w.corpus.holder(block, w.random).version
	}
	result, ok := w.run(closest.input, executor.Traced)
	if !ok {
		return
	}
	w.route.Follow(w.painter, w.exec.Trace().Path)
	w.flipper.reset(w.exec.Trace())
	w.paint(g) // with the calls that this run has shown
	q.verdict.Input, q.verdict.History = closest.input, closest.history()
	for _, block := range w.route.Path {
		if w.aim.reach.Funcs[w.atlas.Blocks[block].Func] {
			q.verdict.Path = append(q.verdict.Path, block)
		}
	}
	q.verdict.Obstacle = w.obstacle(q, result)
}

func (w *worker) obstacle(q *quest, result executor.Result) *Obstacle {
	g, from := w.stage(q)
	end := int32(len(w.route.Path))
	if arrived := w.arrival(g, from); arrived != graph.None && q.Fault != nil {
		return &Obstacle{Cause: NoFault, Decision: Decision{Stack: w.route.Stack(arrived)}}
	}
	deviations := w.findDeviations(g, from, end, 0)
	if end > 0 && (result.Outcome == executor.Crashed || result.Outcome == executor.TimedOut) &&
		(len(deviations) == 0 || w.route.Distance(end-1, w.route.Path[end-1]) < deviations[0].distance) {
		cause := RunCrashed
		if result.Outcome == executor.TimedOut {
			cause = RunTimedOut
		}
		return &Obstacle{Cause: cause, Decision: Decision{Stack: w.route.Stack(end - 1)}}
	}
	obstacle := &Obstacle{Cause: NoRoute}
	if len(deviations) > 0 {
		obstacle = w.explainDeviation(&deviations[0])
	}
	if obstacle.Cause != NoRoute && !w.flipper.trace.InputRead() && w.exec.Trace().NumLabels() <= 1 {
		obstacle.Cause = InputNotRead
	}
	return obstacle
}

func (w *worker) explainDeviation(d *deviation) *Obstacle {
	obstacle := &Obstacle{Decision: Decision{Stack: w.route.Stack(d.step)}}
	if d.event == nil {
		w.explainConcrete(obstacle, d)
		return obstacle
	}
	f := &w.flipper
	wanted := f.towards(d.event, d.side)
	wanted.failures = 1 << 6 // for a fair budget
	obstacle.Decision = w.describe(wanted)
	switch result := f.solve(wanted); result.status {
	case solvers.Sat:
		obstacle.Cause = BudgetSpent
	case solvers.Unsat:
		obstacle.Cause, obstacle.Conflict = Contradiction, w.conflict(wanted)
	default:
		obstacle.Cause = SolverTimeOut
	}
	return obstacle
}

// explainConcrete blames a loss of tracking if one came shortly before the branch, in its function or a callee.
func (w *worker) explainConcrete(obstacle *Obstacle, d *deviation) {
	obstacle.Cause = NotFromInput
	for _, suspect := range w.blame(w.route.Path[d.step], d.side) {
		obstacle.Suspects = append(obstacle.Suspects, suspect.Block)
	}
	analysis := w.atlas.Flow()
	if analysis == nil {
		return
	}
	sources := analysis.Sources(w.route.Path[d.step])
	events := w.flipper.trace.Events[:w.flipper.firstEventAt(d.step+1)]
	for i := len(events) - 1; i >= 0; i-- {
		if loss := &events[i]; loss.Kind == trace.Loss && sources[w.route.Path[loss.Step]] {
			obstacle.Cause, obstacle.Lost, obstacle.Loss = TrackingLost, w.route.Stack(loss.Step), loss.Cause.String()
			return
		}
	}
}

// describe spells a wish over all of the input.
func (w *worker) describe(wanted wish) Decision {
	const mostRecords, mostOffsets = 1 << 16, 64
	f := &w.flipper
	decision := Decision{Stack: w.route.Stack(wanted.event.Step), Condition: "(too large to show)"}
	decision.Offsets, _ = f.trace.AppendBytes(nil, wanted.event.Label, mostRecords)
	decision.Offsets = decision.Offsets[:min(len(decision.Offsets), mostOffsets)]
	f.hasFocus = false
	free := len(decision.Offsets) == 0 || int(slices.Max(decision.Offsets)) >= len(f.trace.Input)
	f.lifter.FocusAll(free, mostRecords)
	if value := f.lifter.Lift(wanted.event.Label); value != 0 {
		decision.Condition = f.pool.Format(wanted.condition(f.pool, value), variableName)
	}
	return decision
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

// conflict returns the earliest condition at which the last query's path, taken so far, rules the wish out.
func (w *worker) conflict(wanted wish) *Decision {
	f := &w.flipper
	value := f.lifter.Lift(wanted.event.Label)
	if value == 0 {
		return nil
	}
	goal := wanted.condition(f.pool, value)
	var path []expr.Node
	if f.query(wanted, path, goal).status == solvers.Unsat {
		return nil
	}
	for _, id := range f.events {
		event := &f.trace.Events[id]
		condition := f.held(event)
		if condition == 0 || event.Kind == trace.Pin {
			continue
		}
		if path = append(path, condition); f.query(wanted, path, goal).status == solvers.Unsat {
			decision := w.describe(wish{event: event, condition: func(*expr.Pool, expr.Node) expr.Node { return f.held(event) }})
			return &decision
		}
	}
	return nil
}
