package search

import (
	"context"
	"slices"
	"time"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/colour"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/trace"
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
	// SolverFailed means that a back end broke on the condition, gave a wrong model or was contradicted.
	SolverFailed Cause = "solver-error"
	// SolverGaveUp means that it answered unknown with time to spare.
	SolverGaveUp Cause = "solver-gave-up"
	// EarlierInput means that the condition tests a value which a branch on earlier input chooses.
	EarlierInput Cause = "earlier-input"
	// NoFault means that the place was reached, but the fault did not happen there.
	NoFault Cause = "no-fault"
	// ReplayDiffers means that a run of the search got there, but the replay of its input did not.
	ReplayDiffers Cause = "replay-differs"
	// RunCrashed and RunTimedOut mean that the closest run ended while it was still on its way.
	RunCrashed  Cause = "run-crashed"
	RunTimedOut Cause = "run-timed-out"
	// NoRoute means that no call is known that leads from the program's start to the target.
	NoRoute Cause = "no-route"
	// Diverges means that an input made to meet the condition took another path.
	Diverges Cause = "diverges"
	// BudgetSpent means that the way was still open when the search ended.
	BudgetSpent Cause = "budget-spent"
)

// Obstacle says where the closest input turns away, and why.
type Obstacle struct {
	Cause Cause
	// Decision is where it turns away. It has no stack for NoRoute.
	Decision
	// Probe is the line that was reached, for NoFault and ReplayDiffers.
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
	// Earlier is the branch on the input that leads toward them, for EarlierInput.
	Earlier *Decision
	// Ahead lists the calls that remain to be made, outermost first, and ends with the target's block.
	// The first lies in a function on the stack, if there is a stack.
	Ahead []int32
}

// GotThere reports whether the closest input ran the target's line.
func (o *Obstacle) GotThere() bool { return o.Cause == NoFault || o.Cause == ReplayDiffers }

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
	w.exec.SetEarlyStop(false) // or a run that turns away early would seem never to read its input
	w.exec.SetTimeLimit(explainTime / 4 / executor.TracedSlowdown)
	for _, q := range w.aim.open {
		if ctx.Err() == nil && !q.Speculative {
			w.explain(q)
		}
	}
	s.spent.queries.Store(queries)
	s.spent.solveTime.Store(solveTime)
	if err := w.close(); err != nil {
		return err
	}
	return s.solverFailures.broken(1)
}

func (w *worker) explain(q *quest) {
	g := w.stepGoal(q, len(q.Steps)-1)
	if q.refused != nil {
		w.explainRefusal(q, g)
		return
	}
	// A run that is killed leaves no coverage, so the corpus lacks an input that gets further and then hangs.
	if hanging := w.explainInput(q, g, w.closestInput(q, g)); hanging != nil {
		w.explainInput(q, g, hanging)
	}
}

// explainRefusal tells of an input that got to the place in the search alone.
func (w *worker) explainRefusal(q *quest, g *goal) {
	obstacle := &Obstacle{Cause: ReplayDiffers, Replay: q.replay, Probe: q.Place().Probes[0]}
	obstacle.Stack = []int32{w.atlas.BlockOfProbe(obstacle.Probe)}
	if _, ok := w.run(q.refused.input, executor.Guided); ok {
		w.followTrace()
		if step := w.arrival(g, 0); step != graph.None {
			obstacle.Stack, obstacle.Probe, q.verdict.Path = w.route.Stack(step), w.probeAt(q, step), w.stackPath(step)
		}
	}
	q.verdict.Input, q.verdict.History, q.verdict.Obstacle = q.refused.input, q.refused.history(), obstacle
}

// probeAt returns the copy of a quest's line that a step runs.
func (w *worker) probeAt(q *quest, step int32) int32 {
	probes := q.Place().Probes
	return probes[max(0, slices.IndexFunc(probes, func(probe int32) bool { return w.atlas.BlockOfProbe(probe) == w.route.Path[step] }))]
}

// explainInput makes an input the verdict's. If one that passes its obstacle times out, it returns that one.
func (w *worker) explainInput(q *quest, g *goal, closest *version) (hanging *version) {
	result, ok := w.run(closest.input, executor.Traced)
	if !ok {
		return nil
	}
	w.route.Follow(w.painter, w.exec.Trace().Path)
	w.flipper.reset(w.exec.Trace())
	w.paint(g) // with the calls that this run has shown
	obstacle, turn := w.findTurn(q, result)
	if turn != nil {
		obstacle.Stack, q.verdict.Path = w.route.Stack(turn.step), w.stackPath(turn.step)
	}
	if obstacle.Cause != NoFault {
		obstacle.Ahead = w.callsAhead(q, turn)
	}
	if obstacle.Cause == "" {
		if input := w.explainDeviation(obstacle, turn); input != nil {
			hanging = closest.child(input, obstacle.Stack[0])
		}
	}
	q.verdict.Input, q.verdict.History, q.verdict.Obstacle = closest.input, closest.history(), obstacle
	return hanging
}

// closestInput looks beyond q.nearest, which is kept up only while a worker's focus is on q.
func (w *worker) closestInput(q *quest, g *goal) *version {
	closest, distance := w.entries[0].version, colour.Far
	for _, e := range w.entries {
		for _, fresh := range e.fresh {
			if g.yardstick[fresh.block] < distance {
				closest, distance = e.version, g.yardstick[fresh.block]
			}
		}
	}
	if q.nearest != nil && q.distance <= int(distance/colour.BranchCost) {
		return q.nearest
	}
	return closest
}

// findTurn returns where the traced run gave up the way to a quest, if it was ever on it.
// The obstacle has no cause yet if the cause lies in that branch's condition.
func (w *worker) findTurn(q *quest, result executor.Result) (*Obstacle, *deviation) {
	g, from := w.stage(q)
	if arrived := w.arrival(g, from); arrived != graph.None && q.Fault != nil && g.step == len(q.Steps)-1 {
		return &Obstacle{Cause: NoFault, Probe: w.probeAt(q, arrived)}, &deviation{step: arrived, side: graph.None}
	}
	var turn *deviation
	least, last := colour.Far, int32(len(w.route.Path)-1)
	if deviations := w.findDeviations(g, from, last+1, 0, nil); len(deviations) > 0 {
		turn, least = &deviations[0], deviations[0].distance
	}
	if last >= 0 && w.bearing.Distance(last, w.route.Path[last]) < least {
		end := &deviation{step: last, side: graph.None}
		switch {
		case w.flipper.trace.Cut:
			return &Obstacle{Cause: TrackingLost, Loss: "the trace is full", Lost: w.route.Stack(last)}, end
		case result.Outcome == executor.Crashed:
			return &Obstacle{Cause: RunCrashed}, end
		case result.Outcome == executor.TimedOut:
			return &Obstacle{Cause: RunTimedOut}, end
		}
	}
	switch t := w.flipper.trace; {
	case !t.InputRead() && len(t.Events) == 0 && (turn != nil || last < 0):
		return &Obstacle{Cause: InputNotRead}, turn
	case turn == nil:
		return &Obstacle{Cause: NoRoute}, nil
	}
	return &Obstacle{}, turn
}

// stackPath returns the path up to a step with only the calls then on the stack, and with no loops.
func (w *worker) stackPath(step int32) []int32 {
	route := &w.route
	ran := map[int32][]int32{}
	for frame := route.FrameAt[step]; frame != graph.None; frame = route.Frames[frame].Parent {
		ran[frame] = nil
	}
	seen := map[[2]int32]bool{}
	for i, block := range route.Path[:step+1] {
		key := [2]int32{route.FrameAt[i], block}
		if blocks, onStack := ran[key[0]]; onStack && !seen[key] {
			ran[key[0]], seen[key] = append(blocks, block), true
		}
	}
	var parts [][]int32
	for frame, at := route.FrameAt[step], route.Path[step]; frame != graph.None; {
		blocks := slices.DeleteFunc(ran[frame], func(block int32) bool { return block == at })
		parts = append(parts, append(blocks, at))
		frame, at = route.Frames[frame].Parent, route.Frames[frame].Call
	}
	slices.Reverse(parts)
	return slices.Concat(parts...)
}

// callsAhead returns the fewest calls that lead from the stack at a turn to a quest's place.
func (w *worker) callsAhead(q *quest, turn *deviation) []int32 {
	place := q.blocks[len(q.blocks)-1]
	if turn == nil {
		return place[:1]
	}
	onStack := map[int32]bool{}
	for _, block := range w.route.Stack(turn.step) {
		onStack[w.atlas.Blocks[block].Func] = true
	}
	queue, next, visited := slices.Clone(place), map[int32]int32{}, map[int32]bool{}
	for i := 0; i < len(queue); i++ {
		fn := w.atlas.Blocks[queue[i]].Func
		if onStack[fn] {
			calls := []int32{queue[i]}
			for block, ok := next[queue[i]]; ok; block, ok = next[block] {
				calls = append(calls, block)
			}
			return calls
		}
		if !visited[fn] {
			visited[fn] = true
			for _, call := range w.atlas.Callers(fn) {
				if _, known := next[call]; !known && !slices.Contains(place, call) {
					queue, next[call] = append(queue, call), queue[i]
				}
			}
		}
	}
	return place[:1]
}

// explainConcrete explains a branch whose condition has no label.
func (w *worker) explainConcrete(obstacle *Obstacle, d *deviation) {
	obstacle.Cause = NotFromInput
	suspects := w.blame(w.route.Path[d.step], d.side)
	for _, suspect := range suspects {
		if suspect.Certain || !suspects[0].Certain {
			obstacle.Suspects = append(obstacle.Suspects, suspect.Block)
		}
	}
	if w.blameLoss(obstacle, d); obstacle.Cause == TrackingLost {
		return
	}
	if earlier := w.earlierTurn(*d); earlier != nil {
		obstacle.Cause, obstacle.Earlier = EarlierInput, new(w.describe(w.flipper.towards(earlier.event, earlier.side)))
	}
}

// earlierTurn follows the blame for a concrete branch back through the run, to a branch on the input.
// That tells a parser's state from a program's option, for which it returns nil.
func (w *worker) earlierTurn(d deviation) *deviation {
	const mostHops = 4
	for range mostHops {
		block := w.route.Path[d.step]
		suspects := w.blame(block, d.side)
		if len(suspects) == 0 {
			return nil
		}
		key := goalKey{kind: allSuspects, a: block, b: d.side}
		if suspects[0].Certain {
			key.kind = certainSuspects
		}
		turns := w.findDeviations(w.goal(key), 0, d.step, 0, nil)
		if len(turns) == 0 {
			return nil
		}
		if i := slices.IndexFunc(turns, func(turn deviation) bool { return turn.event != nil }); i >= 0 {
			return &turns[i]
		}
		d = turns[0]
	}
	return nil
}

// blameLoss makes the obstacle the last loss of tracking that may have fed a deviation, if there is one.
func (w *worker) blameLoss(obstacle *Obstacle, d *deviation) {
	analysis := w.atlas.Flow()
	if analysis == nil {
		return
	}
	sources := analysis.Sources(w.route.Path[d.step])
	for _, loss := range slices.Backward(w.flipper.trace.Events[:w.flipper.firstEventAt(d.step+1)]) {
		if loss.Kind == trace.Loss && sources[w.route.Path[loss.Step]] {
			obstacle.Cause, obstacle.Lost, obstacle.Loss = TrackingLost, w.route.Stack(loss.Step), loss.Cause.String()
			if loss.Cause == trace.OutsideCall {
				obstacle.LostIn = w.atlas.CalleeName(obstacle.Lost[0])
			}
			return
		}
	}
}
