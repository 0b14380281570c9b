package explain

import (
	"slices"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/search/frontier"
	"github.com/colorgo/colorgo/internal/search/goal"
	"github.com/colorgo/colorgo/internal/search/query"
	"github.com/colorgo/colorgo/internal/search/run"
)

// explainCondition finds out why a branch on the input did not go the other way. It may
// run the program on an input that does, which it returns if that run times out.
func (e *Explainer) explainCondition(obstacle *Obstacle, r *run.Run, d *goal.Deviation) (hanging *run.Case) {
	solver := e.Solver.On(r)
	wanted := solver.Toward(d.Event, d.To)
	wanted.Failures, wanted.MayShrink = e.Effort, true
	obstacle.Decision = describe(r, wanted)
	outcome, conflict := solver.Refute(wanted, obstacle.Offsets)
	if outcome == query.UnsatOnPath {
		if obstacle.Cause = report.Contradiction; conflict != nil {
			obstacle.Conflict = new(describe(r, solver.AsItWent(conflict)))
		}
		// A query cannot change the length of a word.
		if text := solver.ComparedText(d.Event); text != nil && d.To != graph.None {
			spliced := slices.Concat(r.Input[:text.Offset], text.Bytes, r.Input[text.Offset+text.Length:])
			if before, after := r.Times(d.To), e.Trace(r.Child(spliced, graph.None, graph.None)); after != nil && after.Times(d.To) > before {
				obstacle.Cause, obstacle.Conflict = report.BudgetSpent, nil
			}
		}
		return nil
	}
	if outcome == query.Sat {
		answer := solver.Solve(wanted)
		if answer.Input == nil {
			answer = solver.SolveWide(wanted)
		}
		if outcome = answer.Outcome; answer.Input != nil {
			return e.tryPassing(obstacle, r, d, r.Child(answer.Input, r.Path[d.Step], graph.None))
		}
	}
	// Once the solver has failed on a condition, nothing shows that it is hard.
	switch obstacle.SolverError = solver.Failures.At(r.Path[d.Step]); {
	case obstacle.SolverError != "":
		obstacle.Cause = report.SolverFailed
	case outcome == query.Undecided:
		obstacle.Cause = report.SolverGaveUp
	case outcome == query.TimedOut || e.Frontier.Edge(d.Edge).Count(frontier.SolverTimeOut) > 0:
		obstacle.Cause = report.SolverTimeOut
	default:
		obstacle.Cause = report.TooLarge
	}
	return nil
}

// tryPassing explains a branch whose condition can be met, by running an input that meets it.
func (e *Explainer) tryPassing(obstacle *Obstacle, r *run.Run, d *goal.Deviation, passing *run.Case) (hanging *run.Case) {
	diverged := *obstacle
	diverged.Cause = report.Diverges
	e.blameLoss(&diverged, r, d) // while the trace is still there
	before := r.Times(d.To)
	after := e.Trace(passing)
	if after != nil && d.To != graph.None && after.Times(d.To) <= before {
		*obstacle = diverged
		return nil
	}
	if obstacle.Cause = report.BudgetSpent; after != nil && after.Outcome == executor.TimedOut {
		return passing
	}
	return nil
}
