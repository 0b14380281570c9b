// Package watch finds progress toward an edge where coverage shows none.
//
// A watched run logs what its branches compare. A [Watch] reads those logs for one edge that has resisted, and keeps
// the inputs that bring the operands nearer than any before, or the program into a new state. In
//
//	if (maze[y][x] == '#') ...
//
// each address that the operand comes from is a new state. IJON and FuzzFactory have the user mark such values.
package watch

import (
	"math/rand/v2"
	"slices"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/search/schedule"
)

// State is a point of a run to go on from.
type State struct {
	*run.Case
	Step int32
	// Nearest means that its operands were nearer than any before.
	Nearest bool
	// Turns counts the times that moves have been asked about it.
	Turns int
	// Changed is an offset at which its input differs from its parent's, or -1.
	Changed int
}

// Watch is one job's work on one edge.
type Watch struct {
	// Branch is the block that decides, and To its successor that no run has entered.
	Branch, To int32
	// Latest and Shortest are of the inputs that pursuits have had at the branch.
	Latest, Shortest *run.Case
	// Labelled means that the condition depended on the input there.
	Labelled bool
	// Helpful lists the edges whose taking has brought the operands nearer, the latest last.
	Helpful []int32
	// NeedsEnd means that an input which was cut short has missed the branch.
	NeedsEnd bool
	// Turns counts its turns since it last came nearer than ever.
	Turns uint32
	// Starts counts the times that it has begun anew.
	Starts int

	program  *graph.Program
	patience int
	record   [numMeasures]uint64
	*attempt
}

// attempt is what has been seen since the watch last started.
type attempt struct {
	// related holds the functions whose comparisons make up a state.
	related map[int32]bool
	nearest [numMeasures]struct {
		*State
		gap uint64
	}
	// queues hold the new states of the branch itself, and of the code around it.
	queues      [2][]*State
	seen, tried map[uint64]bool
	blocks      map[int32]*history
	bytes       int
	// lead is how many more runs the nearest states have had than the new ones.
	lead int
	// stale counts the runs since the branch last had a nearer or a new operand.
	stale int
}

// New returns a watch that has yet to start.
func New(program *graph.Program, branch, to int32) *Watch {
	return &Watch{Branch: branch, To: to, program: program, patience: schedule.RunsBeforeRestart, record: [numMeasures]uint64{noGap, noGap, noGap}}
}

// Start begins anew from a run. Funcs are those that write what the branch reads.
func (w *Watch) Start(r *run.Run, funcs []int32) {
	w.Starts++
	w.attempt = &attempt{related: map[int32]bool{}, seen: map[uint64]bool{}, tried: map[uint64]bool{}, blocks: map[int32]*history{}}
	for _, fn := range append(funcs, w.program.Blocks[w.Branch].Func) {
		w.related[fn] = true
	}
	var callees []int32
	for _, frame := range r.Frames {
		if frame.Parent != graph.None && w.related[r.Frames[frame.Parent].Func] && !slices.Contains(callees, frame.Func) {
			callees = append(callees, frame.Func)
		}
	}
	for _, fn := range callees {
		w.related[fn] = true
	}
	w.Observe(r, graph.None, true)
	for _, best := range w.nearest {
		if best.State != nil {
			best.Changed = -1 // its parent was no state of the watch
		}
	}
	if step := w.VisitFrom(r, int32(len(r.Path))); step != graph.None && w.nearest[fromBelow].State == nil && w.nearest[fromAbove].State == nil {
		w.nearest[fromBelow].State, w.nearest[fromBelow].gap = &State{Case: r.Case, Step: step, Nearest: true, Changed: -1}, noGap
	}
}

// Stop gives up its states.
func (w *Watch) Stop() { w.attempt = nil }

// VisitFrom returns the run's first visit to the branch from a step on, or else its last, or None.
func (w *Watch) VisitFrom(r *run.Run, step int32) int32 {
	step = min(step, int32(len(r.Path)))
	if i := slices.Index(r.Path[step:], w.Branch); i >= 0 {
		return step + int32(i)
	}
	for step--; step >= 0 && r.Path[step] != w.Branch; {
		step--
	}
	return step
}

// Next returns the state to go on from, or nil if it is time to start again.
// One that has just come nearest goes first. Then the nearest states and the new ones share the runs.
func (w *Watch) Next(random *rand.Rand) *State {
	if w.attempt == nil {
		return nil
	} else if w.stale > w.patience {
		w.patience *= 2
		return nil
	}
	var near *State
	for _, best := range w.nearest {
		if best.State != nil && best.Turns < schedule.NearestStateTurns && (near == nil || best.Turns < near.Turns) {
			near = best.State
		}
	}
	if near != nil && (near.Turns == 0 || w.lead <= 0) {
		return near
	}
	first := random.IntN(8) / 7
	for _, queue := range [...]*[]*State{&w.queues[first], &w.queues[1-first]} {
		for len(*queue) > 0 {
			// Depth first gets through a maze soonest, and breadth first keeps that from being all.
			s := (*queue)[len(*queue)-1]
			if random.IntN(4) == 0 {
				s, *queue = (*queue)[0], (*queue)[1:]
			} else {
				*queue = (*queue)[:len(*queue)-1]
			}
			if w.bytes -= len(s.Input); s.Turns == 0 {
				return s
			}
		}
	}
	return near
}

// Charge ends a state's turn, which took so many runs.
func (w *Watch) Charge(s *State, runs int) {
	const mostLead = 1024
	if s.Turns++; !s.Nearest {
		runs = -runs
	}
	w.lead = min(max(w.lead+runs, -mostLead), mostLead)
}
