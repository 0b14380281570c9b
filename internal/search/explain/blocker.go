package explain

import (
	"slices"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/search/frontier"
	"github.com/colorgo/colorgo/internal/search/goal"
	"github.com/colorgo/colorgo/internal/search/run"
)

// Blocker is an edge, or a call through a pointer, from a block that has run to one that has not.
type Blocker struct{ From, To int32 }

var noBlocker = Blocker{graph.None, graph.None}

// BlockerOf returns the nearest blocker that a target's place lies behind. From is None if there is none.
func (e *Explainer) BlockerOf(t *frontier.Target) Blocker {
	if e.blockers == nil {
		e.findBlockers()
	}
	for _, block := range t.Blocks[t.LastStep()] {
		if e.blockers[block] != noBlocker {
			return e.blockers[block]
		}
	}
	return noBlocker
}

// HasRun reports, after BlockerOf, whether a run seems to have come to a target's place.
func (e *Explainer) HasRun(t *frontier.Target) bool {
	return slices.ContainsFunc(t.Blocks[t.LastStep()], func(block int32) bool { return e.ran[block] })
}

// findBlockers spreads from all blockers at once: first from branches and pointers, then from exceptions that were never
// thrown, and last from calls that cannot return.
func (e *Explainer) findBlockers() {
	e.ran = e.blocksRun()
	ran := e.ran
	callees := graph.NewIndex(len(e.Blocks), func(add func(key, item int32)) {
		for fn := range int32(len(e.Funcs)) {
			for _, call := range e.Callers(fn) {
				add(call, e.Funcs[fn].Entry)
			}
		}
	})
	e.blockers = slices.Repeat([]Blocker{noBlocker}, len(e.Blocks))
	var queue []int32
	offer := func(block int32, b Blocker) {
		if !ran[block] && e.blockers[block] == noBlocker {
			e.blockers[block], queue = b, append(queue, block)
		}
	}
	const ordinary, thrown, cut = 0, 1, 2
	leave := func(from int32, worst int, blockerTo func(to int32) Blocker) {
		for _, entry := range callees.At(from) {
			offer(entry, blockerTo(entry))
		}
		for i, edge := range e.Successors(from) {
			if e.Decides(from) || i == 0 && (worst == cut || !e.NeverReturns(from)) || i > 0 && worst >= thrown {
				offer(edge.To, blockerTo(edge.To))
			}
		}
	}
	for worst := ordinary; worst <= cut; worst++ {
		for from := range int32(len(ran)) {
			if b := e.blockers[from]; ran[from] || b != noBlocker && worst == cut && e.NeverReturns(from) {
				leave(from, worst, func(to int32) Blocker { return Blocker{from, to} })
			} else if b != noBlocker {
				leave(from, worst, func(int32) Blocker { return b })
			}
		}
		for ; len(queue) > 0; queue = queue[1:] {
			from := queue[0]
			leave(from, worst, func(int32) Blocker { return e.blockers[from] })
		}
	}
}

// blocksRun adds to the covered blocks those that come before and after them with no choice made.
func (e *Explainer) blocksRun() []bool {
	ran, queue := slices.Clone(e.Corpus.Covered), slices.Clone(e.Corpus.CoveredList)
	mark := func(block int32) {
		if !ran[block] {
			ran[block], queue = true, append(queue, block)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		block := queue[0]
		if before := e.Predecessors(block); len(before) == 1 {
			mark(before[0])
		}
		if edges := e.Successors(block); len(edges) > 0 && !e.Decides(block) && !e.NeverReturns(block) {
			mark(edges[0].To)
		}
		if callee := e.Blocks[block].Callee; callee != graph.None {
			for _, fn := range e.Names[callee].Funcs {
				mark(e.Funcs[fn].Entry)
			}
		}
	}
	return ran
}

// holderAt returns an input that comes to a blocker, or failing that, any.
func (e *Explainer) holderAt(b Blocker) *run.Case {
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
func (e *Explainer) NameBlocker(b Blocker) *Miss {
	miss := &Miss{Closest: e.holderAt(b), Obstacle: &Obstacle{Cause: report.Unknown, Attempts: e.Frontier.Edge(b.To).Outcomes()}}
	if miss.Stack = []int32{b.From}; e.NeverReturns(b.From) && e.Successors(b.From)[0].To == b.To {
		miss.Cause, miss.Callee, miss.Call = report.NeverReturns, e.CalleeName(b.From), b.From
	}
	return miss
}

// ExplainBlocker explains all that lies behind a blocker at once.
func (e *Explainer) ExplainBlocker(b Blocker) *Miss {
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
func turnAt(r *run.Run, b Blocker, decides bool) (turn *goal.Deviation) {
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
