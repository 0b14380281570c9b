package explain

import (
	"slices"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/search/goal"
	"github.com/colorgo/colorgo/internal/search/run"
)

// Blockers returns what each block that has not run lies behind.
func (e *Explainer) Blockers() *goal.Blockers {
	if e.blockers == nil {
		e.blockers = e.FindBlockers()
	}
	return e.blockers
}

// holderAt returns an input that comes to a blocker, or failing that, any.
func (e *Explainer) holderAt(b goal.Blocker) *run.Case {
	blocks := []int32{e.Corpus.Witness(e.CFG, b.From)}
	for _, edge := range e.Successors(b.From) {
		blocks = append(blocks, edge.To)
	}
	for _, block := range slices.Backward(blocks) {
		if block != graph.None && e.Corpus.Covered[block] {
			return e.Corpus.Finder(block).Case
		}
	}
	return e.Seed
}

// NameBlocker says what is known of a blocker without a run.
func (e *Explainer) NameBlocker(b goal.Blocker) *Miss {
	miss := &Miss{Closest: e.holderAt(b), Obstacle: &Obstacle{Cause: report.Unknown, Attempts: e.Frontier.Edge(b.To).Outcomes()}}
	if miss.Stack = []int32{b.From}; e.NeverReturns(b.From) && e.Successors(b.From)[0].To == b.To {
		miss.Cause, miss.Callee, miss.Call = report.NeverReturns, e.CalleeName(b.From), b.From
	}
	return miss
}

// ExplainBlocker explains all that lies behind a blocker at once.
func (e *Explainer) ExplainBlocker(b goal.Blocker) *Miss {
	named := e.NameBlocker(b)
	if named.Cause != report.Unknown {
		return named
	} else if !e.Decides(b.From) && (!e.IsEntry(b.To) || e.Blocks[b.From].Callee != graph.None) {
		if e.Blocks[b.From].Callee != graph.None && !e.IsEntry(b.To) { // a landing pad
			named.Cause, named.Callee, named.Call = report.CallMustFail, e.CalleeName(b.From), b.From
		}
		return named
	}
	r := e.Trace(named.Closest)
	if r == nil {
		return named
	}
	turn := turnAt(r, b, e.Decides(b.From))
	if turn == nil {
		return named
	}
	obstacle := &Obstacle{}
	if turn.Event == nil && !r.Trace.InputRead() && len(r.Trace.Events) == 0 && !e.testsSetting(r, turn) {
		obstacle.Cause = report.InputNotRead
	}
	miss, _ := e.explainTurn(r, obstacle, turn)
	return miss
}

// turnAt returns a run's last time at a blocker, but prefers one at which the input had a say. It is nil if the run does not come there.
func turnAt(r *run.Run, b goal.Blocker, decides bool) (turn *goal.Deviation) {
	decisions := r.DecisionsFrom(0)
	for step, block := range r.Path {
		if block != b.From {
			continue
		}
		if event := decisions.At(int32(step)); event != nil || turn == nil || turn.Event == nil {
			turn = &goal.Deviation{Step: int32(step), To: b.To, Enters: graph.None, Edge: b.To, Event: event}
		}
	}
	if turn != nil && !decides {
		turn.To, turn.Enters, turn.Edge = graph.None, b.To, b.From
	}
	return turn
}
