// Package move holds the ways to make new inputs, one to a file.
//
// A move looks at a run and proposes inputs, or a sub-target to get to first. It never runs the program,
// so its test builds a run by hand. To add one, write its file, and give it a line in list.go.
package move

import (
	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/corpus"
	"github.com/colorgo/colorgo/internal/search/frontier"
	"github.com/colorgo/colorgo/internal/search/goal"
	"github.com/colorgo/colorgo/internal/search/mutate"
	"github.com/colorgo/colorgo/internal/search/query"
	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/search/watch"
	"github.com/colorgo/colorgo/internal/trace"
)

// Move is one way to make inputs. Each job has its own, so it may keep state without a lock.
type Move interface {
	Propose(r *Request, p *Proposal)
}

// Chooser is a move for [InTurn] that picks its own inputs, and sets the proposal's Parent.
type Chooser interface {
	// Ready reports whether it has anything to propose.
	Ready(t *Tools) bool
}

// Learner is a [Chooser] that is told after each turn how its inputs ran. The last may be missing.
type Learner interface {
	Learn(t *Tools, runs []run.Outline)
}

// Func is a move that keeps no state.
type Func func(r *Request, p *Proposal)

// Propose implements Move.
func (f Func) Propose(r *Request, p *Proposal) { f(r, p) }

// Tools are a job's, and the same in each of its requests.
type Tools struct {
	*goal.Guide
	Solver    *query.Solver
	Mutator   *mutate.Mutator
	Texts     *Texts
	MaxLength int
	// LeadsNowhere reports whether an edge is known to turn away from every open target.
	LeadsNowhere func(to int32) bool
	// Hunting means that any fault is welcome. AllocationLimit, if not zero, is the size that counts as one.
	Hunting         bool
	AllocationLimit uint64
	// Crashed marks the blocks at which a run has died.
	Crashed map[int32]bool
	// Changed lists, sorted, the blocks that a patch has changed.
	Changed []int32
}

// Request is what a move is asked about. Which fields are set depends on its [Stage].
type Request struct {
	*Tools
	// From is the run to start from. It is nil for a move that asked for no trace.
	From *run.Run

	// Pick is the corpus entry whose turn it is, and MostInputs how many runs are left.
	Pick       goal.Pick
	MostInputs int

	// Edge is where From deviates, and Visits are its steps at the place of Target.
	Edge   *goal.Deviation
	Target *frontier.Target
	Visits []int32
	// State is the point of From that a Watch goes on from.
	Watch *watch.Watch
	State *watch.State
	// Locked lists, sorted, the bytes that earlier moves have set for this edge.
	Locked []int32
	// Bold allows chance and dear attempts. A first attempt changes as little as it can.
	Bold bool
	// MayShrink allows the input to be cut short.
	MayShrink bool
	// MayRetrace allows a proposal to trace From again.
	MayRetrace bool
	// Last is the outcome of the last query that a move made for this request.
	Last query.Outcome
	// Tried reports whether the pursuit has had an input, and Flipped whether it has changed an event's decision.
	Tried   func(input []byte) bool
	Flipped func(event *trace.Event) bool

	numerals [][]numeral // of From, once patch has looked
}

// Origin says what an input was made for.
type Origin struct {
	// Step is the step of the run up to which the path should stay the same, and To the block to enter then. Either may be None.
	Step, To int32
	// OffPath means that the input may well leave the path before Step.
	OffPath bool
	// Keep asks for a place in the corpus even if the input covers nothing new. In a watch, the place is for its new states.
	Keep bool
	// FollowUp asks, in a watch, for the moves of that stage.
	FollowUp bool
}

// Proposal is a move's answer. The zero value proposes nothing.
type Proposal struct {
	Inputs  executor.Batch
	Origins []Origin
	// SubTarget, unless it is zero, is what the run should get to between steps Since and Before.
	SubTarget     frontier.Key
	Since, Before int32
	// Retrace, unless it is zero, asks for another trace of the same input, for the sake of step Before.
	Retrace executor.Thinning
	// BlocksOnly has new counts of blocks passed over. A move that adds and drops rounds of loops would fill the corpus with them.
	BlocksOnly bool
	// Parent is the entry that a [Chooser] has varied.
	Parent *corpus.Entry
	// Mutations stand in for inputs that the harness is to make of Parent.
	Mutations []executor.Mutation
	// Mark, unless it is nil, has a [Learner]'s inputs traced, and says what to keep of the n-th trace.
	Mark func(n int, traced *run.Run) uint64
}

// Reset empties the proposal and keeps its memory.
func (p *Proposal) Reset() {
	p.Inputs.Reset()
	p.Retrace, p.Parent, p.Mark, p.BlocksOnly = executor.Thinning{}, nil, nil, false
	p.Origins, p.Mutations, p.SubTarget = p.Origins[:0], p.Mutations[:0], frontier.Key{}
}

// add copies an input in, and reports whether it did. Nil is no input.
func (r *Request) add(p *Proposal, input []byte, origin Origin) bool {
	if input == nil || len(input) > r.MaxLength || r.Tried != nil && r.Tried(input) || !p.Inputs.Add(input) {
		return false
	}
	p.Origins = append(p.Origins, origin)
	return true
}

// oneIn reports true once in n times.
func (r *Request) oneIn(n int) bool { return r.Random.IntN(n) == 0 }

func (r *Request) solver() *query.Solver { return r.Solver.On(r.From) }

// toward is the goal that an event's block goes to a successor, with the effort that the edge has earned.
func (r *Request) toward(event *trace.Event, to int32) query.Goal {
	wanted := r.solver().Toward(event, to)
	wanted.MayShrink, wanted.Locked = r.MayShrink, r.Locked
	if to != graph.None {
		wanted.Failures = r.Frontier.Edge(to).Failures()
	}
	if r.Watch != nil { // it makes many queries, most of them unsatisfiable
		wanted.Failures = 0
	}
	return wanted
}

// note records an answer for an edge on the frontier, and returns its input.
func (r *Request) note(edge int32, answer query.Answer) []byte {
	r.Last = answer.Outcome
	r.Frontier.Edge(edge).NoteQuery(r.From.Input, answer.Outcome)
	return answer.Input
}

// mayFlip reports whether an event can be changed without undoing an earlier move.
func (r *Request) mayFlip(event *trace.Event) bool {
	return event != nil && (event.Kind != trace.Branch || r.Flipped == nil || !r.Flipped(event))
}
