package explain

import (
	"slices"

	"github.com/colorgo/colorgo/internal/program/distance"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/search/corpus"
	"github.com/colorgo/colorgo/internal/search/frontier"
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
func (e *Explainer) holderAt(b goal.Blocker, holder func(block int32) *corpus.Entry) *run.Case {
	const mostBlocks = 32
	blocks := []int32{b.From}
	if witness := e.Corpus.Witness(e.CFG, b.From); witness != graph.None && !e.Decides(b.From) {
		blocks[0] = witness
	}
	// The edge that it took there shows it best, or else the next that is counted.
	for i := 0; i < min(len(blocks), mostBlocks); i++ {
		if e.Corpus.Covered[blocks[i]] {
			return holder(blocks[i]).Case
		}
		for _, edge := range e.Successors(blocks[i]) {
			blocks = append(blocks, edge.To)
		}
	}
	return e.Seed
}

// NameBlocker says what is known of a blocker without a run.
func (e *Explainer) NameBlocker(b goal.Blocker) *Miss {
	miss := &Miss{Closest: e.holderAt(b, e.Corpus.Finder), Obstacle: &Obstacle{Cause: report.Unknown, Attempts: e.Frontier.Edge(b.To).Outcomes()}}
	if miss.Stack = []int32{b.From}; e.NeverReturns(b.From) && e.Successors(b.From)[0].To == b.To {
		miss.Cause, miss.Callee, miss.Call = report.NeverReturns, e.CalleeName(b.From), b.From
	}
	return miss
}

// RecallBlocker adds to that what the search's attempts show, which costs no run either.
func (e *Explainer) RecallBlocker(b goal.Blocker) *Miss {
	miss := e.NameBlocker(b)
	unlabelled := len(miss.Attempts) == 1 && e.Frontier.Edge(b.To).Count(frontier.NoLabel) > 0
	if miss.Cause != report.Unknown || len(miss.Attempts) > 0 && !unlabelled {
		return miss
	}
	if e.explainSetters(miss.Obstacle, b.From, b.To); unlabelled || e.Prelude[b.From] {
		miss.Cause = report.NotFromInput
	} else if miss.Setters == report.SettersFixed || miss.Setters == "" { // the input may flow there in a way that names no setter
		miss.Suspects, miss.Setters = nil, ""
	}
	return miss
}

// ExplainBlocker explains all that lies behind a blocker at once. first is the nearest of those targets.
func (e *Explainer) ExplainBlocker(b goal.Blocker, first *frontier.Target) *Miss {
	b = e.preferSetting(b)
	named := e.NameBlocker(b)
	if named.Cause != report.Unknown {
		return named
	} else if !e.Decides(b.From) && (!e.IsEntry(b.To) || e.Blocks[b.From].Callee != graph.None) {
		if e.Blocks[b.From].Callee != graph.None && !e.IsEntry(b.To) { // a landing pad
			named.Cause, named.Callee, named.Call = report.CallMustFail, e.CalleeName(b.From), b.From
		}
		return named
	}
	const mostInputs = 3
	miss := e.explainAt(b, named.Closest)
	// A contradiction is with one path, and another input may come by another. Likewise only some may bring a label.
	isBare := func() bool {
		return miss.Cause == report.NotFromInput && (miss.Suspects == nil || miss.lengthened != nil) && miss.Setters == "" && miss.Callee == "" && miss.Settings == nil
	}
	for tried := []*run.Case{named.Closest}; len(tried) < mostInputs && (miss == nil || miss.Cause == report.Contradiction || isBare()); {
		other := e.holderAt(b, func(block int32) *corpus.Entry { return e.Corpus.Holder(block, e.Random) })
		if miss != nil && miss.lengthened != nil && !slices.Contains(tried, miss.lengthened) {
			other = miss.lengthened
		}
		if !slices.Contains(tried, other) {
			if second := e.explainAt(b, other); miss == nil || second != nil && (second.Cause == report.BudgetSpent || isBare() && second.Cause != report.NotFromInput) {
				miss = second
			}
		}
		tried = append(tried, other)
	}
	if miss == nil {
		miss = e.explainUnrun(b.From, first)
	}
	if miss == nil {
		return e.RecallBlocker(b)
	}
	return miss
}

// explainUnrun serves a branch that only seemed to have run, since a call before it has always thrown, jumped or exited.
// It returns nil for any other.
func (e *Explainer) explainUnrun(branch int32, behind *frontier.Target) *Miss {
	if e.Prelude[branch] || slices.ContainsFunc(e.Successors(branch), func(edge graph.Edge) bool { return e.Blockers().Ran(edge.To) }) {
		return nil
	}
	miss := e.Explain(behind, nil, distance.Far)
	if miss == nil || len(miss.Stack) == 0 || miss.Cause == report.RunTimedOut { // the limit is shorter here than in the search
		return nil
	}
	miss.Ahead = nil
	return miss
}

// alternatives returns a blocker, and the other tests that have run of an `a || b` which it is part of.
func (e *Explainer) alternatives(b goal.Blocker) []goal.Blocker {
	all, edges := []goal.Blocker{b}, e.Successors(b.To)
	if len(edges) != 1 || e.Blocks[b.To].End != graph.EndJump || e.Blockers().Ran(edges[0].To) {
		return all
	}
	for _, side := range e.Predecessors(edges[0].To) {
		if other := e.Blockers().Before(side); other != b && other.To == side && e.Decides(other.From) {
			all = append(all, other)
		}
	}
	return all
}

// preferSetting returns the alternative that an option or a variable would pass, if there is one.
func (e *Explainer) preferSetting(b goal.Blocker) goal.Blocker {
	if all := e.alternatives(b); len(all) > 1 && e.Flow() != nil {
		for _, other := range all {
			if _, alone := e.Flow().Settings(other.From, other.To); alone {
				return other
			}
		}
	}
	return b
}

// explainAt returns nil if an input's trace does not come to a blocker.
func (e *Explainer) explainAt(b goal.Blocker, c *run.Case) *Miss {
	r := e.Trace(c)
	if r == nil {
		return nil
	}
	turn := turnAt(r, b, e.Decides(b.From))
	if turn == nil {
		return nil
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
