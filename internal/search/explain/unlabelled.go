package explain

import (
	"slices"

	"github.com/colorgo/colorgo/internal/program/distance"
	"github.com/colorgo/colorgo/internal/program/flow"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/program/libc"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/search/frontier"
	"github.com/colorgo/colorgo/internal/search/goal"
	"github.com/colorgo/colorgo/internal/search/query"
	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/trace"
)

func (e *Explainer) settings(r *run.Run, d *goal.Deviation) (settings []flow.Setting, alone bool) {
	if analysis := e.Flow(); analysis != nil {
		return analysis.Settings(r.Path[d.Step], d.Side())
	}
	return nil, false
}

// testsSetting reports whether only an option or a variable is known to change a branch.
func (e *Explainer) testsSetting(r *run.Run, d *goal.Deviation) bool {
	_, alone := e.settings(r, d)
	return alone
}

// explainUnlabelled explains a branch whose condition has no label.
func (e *Explainer) explainUnlabelled(obstacle *Obstacle, r *run.Run, d *goal.Deviation) {
	obstacle.Cause = report.NotFromInput
	settings, alone := e.settings(r, d)
	if alone {
		obstacle.Settings = settings
		return
	}
	from := r.Path[d.Step]
	if analysis := e.Flow(); analysis != nil {
		if setting, ok := analysis.LetterOfSetting(from); ok {
			obstacle.Settings = []flow.Setting{setting}
			return
		}
	}
	obstacle.Suspects = e.likeliest(from, d.Side())
	if e.followBlame(obstacle, r, *d); obstacle.Callee != "" || obstacle.Settings != nil || obstacle.Cause == report.TrackingLost {
		return
	}
	e.explainSetters(obstacle, from, d.Side())
	// Other inputs have got further toward the setters than this one.
	if obstacle.Earlier != nil && obstacle.Setters != "" && (obstacle.Setters != report.SettersUnrun || obstacle.Earlier.Stack[0] != obstacle.Gate) {
		obstacle.Cause, obstacle.Earlier = report.NotFromInput, nil
	}
	if obstacle.Cause == report.NotFromInput && obstacle.Settings == nil && settings != nil {
		obstacle.Settings, obstacle.Setters = settings, ""
	}
}

// labelledTurn returns a run that brings a label to an edge which none has taken, if the want of one is all that an obstacle tells of.
func (e *Explainer) labelledTurn(obstacle *Obstacle, r *run.Run, d *goal.Deviation) (*run.Run, *goal.Deviation) {
	b := goal.Blocker{From: r.Path[d.Step], To: d.To}
	input, kept := e.Frontier.Edge(d.Edge).Queried()
	isNamed := obstacle.Callee != "" || obstacle.Settings != nil || obstacle.Cause == report.TrackingLost
	if !kept || isNamed || !e.Decides(b.From) || e.Blockers().Ran(d.Edge) {
		return nil, nil
	}
	if r = e.Trace(r.Child(input, graph.None, graph.None)); r == nil {
		return nil, nil
	}
	if turn := turnAt(r, b, true); turn != nil && turn.Event != nil {
		return r, turn
	}
	return nil, nil
}

// followBlame goes back through the run from one branch without a label to the next, until one shows a cause.
func (e *Explainer) followBlame(obstacle *Obstacle, r *run.Run, d goal.Deviation) {
	// Each hop follows one of several suspects, so a far cause counts only if there was no other.
	const mostHops, mostGuesses = 4, 1
	guesses := 0
	for hop := 0; hop < mostHops && guesses <= mostGuesses; hop++ {
		result, called := e.testedResult(r, &d)
		tested := called != graph.None
		if tested && result.MustFail && guesses == 0 {
			if turn := e.otherFailure(r, &d, called); turn != nil {
				obstacle.Cause, obstacle.Earlier = report.EarlierInput, new(describe(r, e.Solver.On(r).Toward(turn.Event, turn.To)))
				return
			}
			obstacle.Cause, obstacle.Callee, obstacle.Call = report.CallMustFail, result.Callee, result.Block
			return
		}
		if e.blameLoss(obstacle, r, &d); obstacle.Cause == report.TrackingLost {
			return
		}
		if settings, alone := e.settings(r, &d); alone && hop == 1 && len(obstacle.Suspects) == 1 {
			obstacle.Settings = settings
			return
		}
		if len(e.likeliest(r.Path[d.Step], d.Side())) > fewSuspects {
			return
		}
		turns := e.turnsToward(r, &d, 0)
		// A branch on the input that is much farther off than another explains nothing.
		i := slices.IndexFunc(turns, func(turn goal.Deviation) bool {
			return turn.Event != nil && turn.Distance <= turns[0].Distance.Plus(2*distance.BranchCost) && e.canTurn(r, &turn)
		})
		switch {
		case i >= 0:
			obstacle.Cause, obstacle.Earlier = report.EarlierInput, new(describe(r, e.Solver.On(r).Toward(turns[i].Event, turns[i].To)))
			return
		case tested && hop == 0 && len(turns) == 0 && !libc.OnlyComputes(result.Callee):
			obstacle.Callee, obstacle.Call = result.Callee, result.Block
			return
		case len(turns) == 0:
			return
		}
		if suspects := e.Blame(r.Path[d.Step], d.Side()); len(suspects) > 1 && (suspects[1].Certain || !suspects[0].Certain) {
			guesses++
		}
		d = turns[0]
	}
}

// canTurn reports whether a condition can hold at all, whatever the path before it.
func (e *Explainer) canTurn(r *run.Run, turn *goal.Deviation) bool {
	solver := e.Solver.On(r)
	wanted := solver.Toward(turn.Event, turn.To)
	outcome, conflict := solver.Refute(wanted, describe(r, wanted).Offsets)
	return outcome != query.UnsatOnPath || conflict != nil
}

// otherFailure returns a branch on the input that would make a helper fail just as its outside call, at a step, would.
func (e *Explainer) otherFailure(r *run.Run, d *goal.Deviation, step int32) *goal.Deviation {
	if suspects := e.Blame(r.Path[d.Step], d.Side()); len(suspects) == 0 || !suspects[0].Certain {
		return nil
	}
	for step > 0 && e.Blocks[r.Path[step]].Func != e.Blocks[r.Path[d.Step]].Func {
		step--
	}
	hasFailed := slices.ContainsFunc(e.likeliest(r.Path[d.Step], d.Side()), e.Blockers().Ran)
	for _, turn := range e.turnsToward(r, d, step) {
		if turn.Event != nil && (hasFailed || turn.Distance < distance.BranchCost) && e.canTurn(r, &turn) {
			return &turn
		}
	}
	return nil
}

// turnsToward returns where a run, between a step and a branch, turned away from the places that could change that branch.
func (e *Explainer) turnsToward(r *run.Run, d *goal.Deviation, from int32) []goal.Deviation {
	key := frontier.Key{Kind: frontier.AllSuspects, A: r.Path[d.Step], B: d.Side()}
	suspects := e.Blame(key.A, key.B)
	if len(suspects) == 0 {
		return nil
	} else if suspects[0].Certain {
		key.Kind = frontier.CertainSuspects
	}
	return e.Deviations(r, e.Goal(key), goal.Span{From: from, To: d.Step})
}

// testedResult returns the last outside call before a branch, if it is among those that the branch tests, and its step or None.
func (e *Explainer) testedResult(r *run.Run, d *goal.Deviation) (result flow.Result, step int32) {
	const mostSteps = 16
	analysis := e.Flow()
	if analysis == nil {
		return result, graph.None
	}
	results := analysis.Results(r.Path[d.Step], d.Side())
	for step = d.Step - 1; step >= max(0, d.Step-mostSteps); step-- {
		if i := slices.IndexFunc(results, func(result flow.Result) bool { return result.Block == r.Path[step] }); i >= 0 && results[i].Callee != "" {
			return results[i], step
		} else if i >= 0 {
			break
		}
	}
	return result, graph.None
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
