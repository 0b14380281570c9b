// Package explain says why a target was missed: where its closest input turns away, and what
// came of the attempts on that edge. It says only what a run, a query or the frontier has shown.
package explain

import (
	"slices"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/input"
	"github.com/colorgo/colorgo/internal/program/distance"
	"github.com/colorgo/colorgo/internal/program/flow"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/program/libc"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/search/frontier"
	"github.com/colorgo/colorgo/internal/search/goal"
	"github.com/colorgo/colorgo/internal/search/query"
	"github.com/colorgo/colorgo/internal/search/run"
)

// Obstacle says where the closest input turns away, and why.
type Obstacle struct {
	Cause report.Cause
	// Decision is where it turns away. It has no stack for NoRoute.
	Decision
	// Attempts counts the search's attempts on that edge, by how they ended.
	Attempts map[string]uint32
	// Probe is the line that was reached, if the input got there.
	Probe int32
	// Replay says what the replay did instead, for ReplayDiffers.
	Replay string
	// Conflict is an earlier branch that a Contradiction is with. It is nil if the condition can never hold.
	Conflict *Decision
	// SolverError is the failure, for SolverFailed.
	SolverError string
	// Lost is where tracking was lost, for TrackingLost, and Loss says how.
	Lost []int32
	Loss string
	// LostIn is the symbol of the outside function, if a call of one lost it.
	LostIn string
	// Suspects are the blocks that could change a condition which does not depend on the input.
	Suspects []int32
	// Setters says what the corpus shows of them. For SettersUnrun, Gate is the branch that the first lies behind.
	Setters report.Setters
	Gate    int32
	// Earlier is the branch on the input that leads toward them, for EarlierInput.
	Earlier *Decision
	// Settings are the options and variables that the condition tests.
	Settings []flow.Setting
	// Callee is the outside function, or the one that never returns, that the cause speaks of. Call is the block that calls it.
	Callee string
	Call   int32
	// Ahead lists the calls that remain to be made, outermost first, and ends with the target's block.
	// The first lies in a function on the stack, if there is a stack.
	Ahead []int32
	// If misses share the obstacle, Next is the first of them, and Hidden lists the functions with the most that it keeps from running.
	Next   string
	Hidden []string
}

// GotThere reports whether the closest input ran the target's line.
func (o *Obstacle) GotThere() bool {
	return o.Cause == report.NoFault || o.Cause == report.ReplayDiffers
}

// Decision is a branch in one run.
type Decision struct {
	// Stack lists blocks, innermost first.
	Stack []int32
	// Condition is in C's notation, over input[i] and length. It is empty if the input plays no part.
	Condition string
	Offsets   []int32
	// Part names the part that the offsets are in, if the input has several.
	Part string
}

// Miss is the account of one target.
type Miss struct {
	Closest *run.Case
	// Path leads to the obstacle, with only the calls that are then on the stack.
	Path []int32
	*Obstacle
	// lengthened, unless it is nil, may bring a label where the closest input has none.
	lengthened *run.Case
}

// Explainer works with one job's tools, after the search.
type Explainer struct {
	*goal.Guide
	Solver *query.Solver
	// Trace runs a test case to its end, or returns nil. The run is valid until the next.
	Trace func(*run.Case) *run.Run
	// Effort sets the solver's budget, as so many failures would.
	Effort uint32
	// Seed stands in for the corpus, if that is empty because no run has ended.
	Seed *run.Case
	// Prelude marks the blocks that run before the input is used, if traces lack them.
	Prelude map[int32]bool

	blockers *goal.Blockers // nil until it is needed
}

// Explain returns nil if the program could not be run. Nearest, which may be nil, is the closest input
// from while the target was in focus.
func (e *Explainer) Explain(t *frontier.Target, nearest *run.Case, away distance.Distance) *Miss {
	g := e.Step(t, t.LastStep())
	closest, least := e.Seed, distance.Far
	for _, entry := range e.Corpus.Entries {
		for _, fresh := range entry.Fresh {
			if g.Plain[fresh.Block] < least {
				closest, least = entry.Case, g.Plain[fresh.Block]
			}
		}
	}
	if nearest != nil && away/distance.BranchCost <= least/distance.BranchCost {
		closest = nearest
	}
	miss, hanging := e.explainInput(t, closest)
	// A run that is killed leaves no coverage, so the corpus lacks an input that gets further and then hangs.
	if hanging != nil {
		if further, _ := e.explainInput(t, hanging); further != nil {
			return further
		}
	}
	return miss
}

// Refusal tells of an input that got to the place in the search alone.
func (e *Explainer) Refusal(t *frontier.Target, refused *run.Case, replay string) *Miss {
	miss := &Miss{Closest: refused, Obstacle: &Obstacle{Cause: report.ReplayDiffers, Replay: replay, Probe: t.Place().Probes[0]}}
	miss.Stack = []int32{e.BlockOfProbe(miss.Probe)}
	if r := e.Trace(refused); r != nil {
		if step := e.Arrival(r, e.Step(t, t.LastStep()), 0); step != graph.None {
			miss.Stack, miss.Probe, miss.Path = r.Stack(step), e.probeIn(t, r.Path[step]), stackPath(r, step)
		}
	}
	return miss
}

// probeIn returns the copy of a target's line that a block has.
func (e *Explainer) probeIn(t *frontier.Target, block int32) int32 {
	probes := t.Place().Probes
	return probes[max(0, slices.IndexFunc(probes, func(probe int32) bool { return e.BlockOfProbe(probe) == block }))]
}

// explainInput also returns an input that passes the obstacle, if that one times out.
func (e *Explainer) explainInput(t *frontier.Target, closest *run.Case) (miss *Miss, hanging *run.Case) {
	r := e.Trace(closest)
	if r == nil {
		return nil, nil
	}
	e.Recolour(e.Step(t, t.LastStep())) // with the calls that this run has shown
	g, from := e.Stage(r, t)
	if arrived := e.Arrival(r, g, from); arrived != graph.None && t.Fault != nil && g.Key == t.StepKey(t.LastStep()) {
		return e.explainTurn(r, &Obstacle{Cause: report.NoFault, Probe: e.probeIn(t, r.Path[arrived])}, &goal.Deviation{Step: arrived})
	}
	obstacle, turn := e.findTurn(r, g, from)
	if b := e.Blockers().Of(t); obstacle.Cause == report.NoRoute && b.From != graph.None && e.NeverReturns(b.From) {
		return e.NameBlocker(b), nil
	}
	miss, hanging = e.explainTurn(r, obstacle, turn)
	miss.Ahead = e.callsAhead(t, miss.Stack)
	return miss, hanging
}

// explainTurn completes an obstacle. The turn may be nil if it has its cause already.
func (e *Explainer) explainTurn(r *run.Run, obstacle *Obstacle, turn *goal.Deviation) (miss *Miss, hanging *run.Case) {
	miss = &Miss{Closest: r.Case, Obstacle: obstacle}
	if turn != nil {
		miss.Stack, miss.Path = r.Stack(turn.Step), stackPath(r, turn.Step)
	}
	if obstacle.Cause != "" {
		return miss, nil
	}
	miss.Attempts = e.Frontier.Edge(turn.Edge).Outcomes()
	if turn.Event == nil {
		if input := r.Lengthened(turn.Step); input != nil {
			miss.lengthened = r.Child(input, graph.None, graph.None)
		}
		e.explainUnlabelled(obstacle, r, turn)
		if other, labelled := e.labelledTurn(obstacle, r, turn); labelled != nil {
			return e.explainTurn(other, &Obstacle{}, labelled)
		}
		return miss, nil
	}
	return miss, e.explainCondition(obstacle, r, turn)
}

// findTurn finds the point at which a run is nearest to a goal and does not go on.
// It leaves the cause empty if that is a branch or a call that remains to be explained.
func (e *Explainer) findTurn(r *run.Run, g *goal.Goal, from int32) (*Obstacle, *goal.Deviation) {
	var turn *goal.Deviation
	least, last := distance.Far, int32(len(r.Path)-1)
	if deviations := e.Deviations(r, g, goal.Span{From: from, To: last + 1}); len(deviations) > 0 {
		turn, least = &deviations[0], deviations[0].Distance
	}
	if step := e.waitForSocket(r); step != graph.None {
		return &Obstacle{Cause: report.AwaitsSocket, Callee: e.CalleeName(r.Path[step]), Call: r.Path[step]}, &goal.Deviation{Step: step}
	}
	if last >= 0 && e.Along(r, g).Distance(last, r.Path[last]) < least {
		switch end := (&goal.Deviation{Step: last}); {
		case r.Trace.Cut:
			return &Obstacle{Cause: report.TrackingLost, Loss: "the trace is full", Lost: r.Stack(last)}, end
		case r.Outcome == executor.Crashed:
			return &Obstacle{Cause: report.RunCrashed}, end
		case r.Outcome == executor.TimedOut:
			return &Obstacle{Cause: report.RunTimedOut}, end
		}
	}
	switch {
	case turn != nil && turn.Event == nil && e.testsSetting(r, turn):
	case !r.Trace.InputRead() && len(r.Trace.Events) == 0 && (turn != nil || last < 0):
		return &Obstacle{Cause: report.InputNotRead}, turn
	case turn == nil:
		return &Obstacle{Cause: report.NoRoute}, nil
	}
	return &Obstacle{}, turn
}

// waitForSocket returns the step at which a run that was ended had begun to wait for the real network, or None.
func (e *Explainer) waitForSocket(r *run.Run) int32 {
	const mostSteps = 64 // another thread may have gone on a little
	if r.Outcome != executor.TimedOut || r.Trace.Layout.Has(input.Message) || e.Lookup("socket") == nil {
		return graph.None
	}
	for step := len(r.Path) - 1; step >= max(0, len(r.Path)-mostSteps); step-- {
		if libc.AwaitsNetwork(e.CalleeName(r.Path[step])) {
			return int32(step)
		}
	}
	return graph.None
}
