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
	"github.com/colorgo/colorgo/internal/trace"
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

// explainUnlabelled explains a branch whose condition has no label.
func (e *Explainer) explainUnlabelled(obstacle *Obstacle, r *run.Run, d *goal.Deviation) {
	obstacle.Cause = report.NotFromInput
	suspects := e.Blame(r.Path[d.Step], d.Side())
	for _, suspect := range suspects {
		if suspect.Certain || !suspects[0].Certain {
			obstacle.Suspects = append(obstacle.Suspects, suspect.Block)
		}
	}
	if e.blameLoss(obstacle, r, d); obstacle.Cause == report.TrackingLost {
		return
	}
	if earlier := e.earlierTurn(r, *d); earlier != nil {
		obstacle.Cause, obstacle.Earlier = report.EarlierInput, new(describe(r, e.Solver.On(r).Toward(earlier.Event, earlier.To)))
	}
}

// earlierTurn follows the blame for a branch without a label back through the run, to a branch on the input.
// That tells a parser's state from a program's option, for which it returns nil.
func (e *Explainer) earlierTurn(r *run.Run, d goal.Deviation) *goal.Deviation {
	const mostHops = 4
	for range mostHops {
		key := frontier.Key{Kind: frontier.AllSuspects, A: r.Path[d.Step], B: d.Side()}
		suspects := e.Blame(key.A, key.B)
		if len(suspects) == 0 {
			return nil
		} else if suspects[0].Certain {
			key.Kind = frontier.CertainSuspects
		}
		turns := e.Deviations(r, e.Goal(key), goal.Span{To: d.Step})
		if len(turns) == 0 {
			return nil
		}
		if i := slices.IndexFunc(turns, func(turn goal.Deviation) bool { return turn.Event != nil }); i >= 0 {
			return &turns[i]
		}
		d = turns[0]
	}
	return nil
}

// blameLoss makes the obstacle the last loss of tracking that may have fed a deviation, if there is one.
func (e *Explainer) blameLoss(obstacle *Obstacle, r *run.Run, d *goal.Deviation) {
	analysis := e.Flow()
	if analysis == nil {
		return
	}
	sources := analysis.Sources(r.Path[d.Step])
	for _, loss := range slices.Backward(r.Trace.Events[:r.FirstEventAt(d.Step+1)]) {
		if loss.Kind == trace.Loss && sources[r.Path[loss.Step]] {
			obstacle.Cause, obstacle.Lost, obstacle.Loss = report.TrackingLost, r.Stack(loss.Step), loss.Cause.String()
			if loss.Cause == trace.OutsideCall {
				obstacle.LostIn = e.CalleeName(obstacle.Lost[0])
			}
			return
		}
	}
}
