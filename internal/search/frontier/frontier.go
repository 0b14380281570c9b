// Package frontier holds what is still open in a search: its targets, the sub-targets that serve them,
// and for each edge, the attempts to take it and how they ended. Jobs share it, and it is saved for --resume.
//
// An edge is named by the block that it leads to, which has no other predecessor. A call
// through a pointer, or a fault at a place, is named by its own block.
package frontier

import (
	"math/bits"
	"sync/atomic"

	"github.com/colorgo/colorgo/internal/program/distance"
	"github.com/colorgo/colorgo/internal/search/query"
)

// Outcome says how an attempt ended.
type Outcome uint8

// The outcomes. Those of queries come first.
const (
	TooLarge      = Outcome(query.TooLarge)
	Solved        = Outcome(query.Sat)
	UnsatInWindow = Outcome(query.UnsatInWindow)
	UnsatOnPath   = Outcome(query.UnsatOnPath)
	SolverTimeOut = Outcome(query.TimedOut)
	SolverGaveUp  = Outcome(query.Undecided)
	SolverError   = Outcome(query.Failed)
)

// The outcomes that a run shows.
const (
	// NoLabel means that the condition did not depend on the input.
	NoLabel = SolverError + 1 + iota
	// Diverged means that an input made for the edge left the path before it.
	Diverged
	// RunTimeOut means that such an input ran out of time.
	RunTimeOut
	numOutcomes
)

var outcomeNames = [numOutcomes]string{
	TooLarge: "too-large", Solved: "solved", UnsatInWindow: "unsat-in-window", UnsatOnPath: "unsat-on-path",
	SolverTimeOut: "solver-time-out", SolverGaveUp: "solver-gave-up", SolverError: "solver-error",
	NoLabel: "no-label", Diverged: "diverged", RunTimeOut: "run-time-out",
}

// String returns the name that stored files use.
func (o Outcome) String() string { return outcomeNames[o] }

// Edge is the record of one edge.
type Edge struct {
	// failures counts the attempts since one last found something.
	failures atomic.Uint32
	// picks counts how often an input was chosen for being at it.
	picks atomic.Uint32
	// most is how often a run has taken it after a move that was made for it.
	most     atomic.Uint32
	outcomes [numOutcomes]atomic.Uint32
	// queried is a short input on which its condition had a label. The corpus may keep none.
	queried atomic.Pointer[[]byte]
}

// Attempt counts an attempt as failed, until Succeed.
func (e *Edge) Attempt() { e.failures.Add(1) }

// Succeed notes that an attempt has found something new.
func (e *Edge) Succeed() { e.failures.Store(0) }

// Failures counts the attempts since one last found something.
func (e *Edge) Failures() uint32 { return e.failures.Load() }

// Note records how an attempt ended.
func (e *Edge) Note(o Outcome) { e.outcomes[o].Add(1) }

// NoteQuery records how a query about an input's run ended.
func (e *Edge) NoteQuery(input []byte, o query.Outcome) {
	const longest = 4 << 10
	if e.Note(Outcome(o)); len(input) <= longest && e.queried.Load() == nil {
		e.queried.Store(new(input))
	}
}

// Queried returns an input that such a query was about, if one is kept.
func (e *Edge) Queried() (input []byte, ok bool) {
	if kept := e.queried.Load(); kept != nil {
		return *kept, true
	}
	return nil, false
}

// Count returns how many attempts have ended so.
func (e *Edge) Count(o Outcome) uint32 { return e.outcomes[o].Load() }

// WasLabelled reports whether an attempt has ended in any way but for want of a label.
func (e *Edge) WasLabelled() bool {
	for o := range numOutcomes {
		if o != NoLabel && e.Count(o) > 0 {
			return true
		}
	}
	return false
}

// Outcomes returns the counts that are not zero, by name.
func (e *Edge) Outcomes() (counts map[string]uint32) {
	for o := range numOutcomes {
		if count := e.Count(o); count > 0 {
			if counts == nil {
				counts = map[string]uint32{}
			}
			counts[o.String()] = count
		}
	}
	return counts
}

// Further reports whether a run that took the edge so many times has gone further round its loop than any
// before. Coverage counts only in buckets, and so does not reward a check that passes once more.
func (e *Edge) Further(times int) bool {
	if uint32(times) <= e.most.Load() {
		return false
	}
	e.most.Store(uint32(times))
	return times > 1
}

// Pick notes that an input was chosen for being at the edge.
func (e *Edge) Pick() { e.picks.Add(1) }

// Picks counts those choices.
func (e *Edge) Picks() uint32 { return e.picks.Load() }

// Priority ranks work that is some distance from its goal and has had so many turns: lower is sooner.
// Each doubling of the turns counts as a further penalty, so nothing is given up for good.
func Priority(d distance.Distance, turns uint32, penalty distance.Distance) int {
	return int(d) + int(penalty)*bits.Len32(turns)
}

// Frontier is safe for concurrent use.
type Frontier struct {
	Targets  []*Target
	edges    []Edge
	settled  atomic.Int32
	partials partials
}

// Edge returns the record of the edge into a block.
func (f *Frontier) Edge(block int32) *Edge { return &f.edges[block] }

// Open counts the targets that are still sought.
func (f *Frontier) Open() int { return len(f.Targets) - int(f.settled.Load()) }

// Settle closes a target.
func (f *Frontier) Settle(t *Target) {
	if !t.settled.Swap(true) {
		f.settled.Add(1)
	}
}
