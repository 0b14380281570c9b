package move

import (
	"fmt"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/internal/search/goal"
	"github.com/colorgo/colorgo/internal/search/query"
	"github.com/colorgo/colorgo/internal/search/schedule"
)

// Stage says when a move is asked.
type Stage uint8

// The stages, as bits. At the first three, moves are asked in order until one proposes something.
const (
	// AtEdge is in a pursuit, where the run deviates from its goal.
	AtEdge Stage = 1 << iota
	// AtPlace is in a pursuit, where the run is at the target's place but does not fault.
	AtPlace
	// OnDivergence is in a pursuit, where a move's input has left the path too early.
	OnDivergence
	// OnVisit is at an input's first visit.
	OnVisit
	// InTurn gives the move a share of the time, for the inputs that it picks.
	InTurn
	// Watched is at a state of a watch, and FollowUp on the run of an input that asks for it there. All such moves are asked.
	Watched
	FollowUp
	// BeforeUse is at an input's first trace. What is proposed stands in for the input, if it runs the same blocks.
	BeforeUse
)

// Spec is a line in a list of moves.
type Spec struct {
	// Name is for statistics and for switching the move off. A move may be listed twice.
	Name  string
	Stage Stage
	New   func() Move
	// If, unless it is nil, says whether to ask the move this time.
	If func(r *Request) bool

	// For InTurn: Floor is the weight that it keeps when it finds nothing, and Untraced means that it needs no run.
	Floor    float64
	Pick     func(*goal.Guide) goal.Pick
	Untraced bool
	// NeedsSamples marks the moves for text.
	NeedsSamples bool
	// Traced has its inputs run with tracing, which a fault that does not crash needs.
	Traced bool
}

func stateless(f Func) func() Move { return func() Move { return f } }

// Trim names the shortening of samples. The job does that itself, since each step depends on the last one's run.
const Trim = "trim"

// Hybrid is all that a search can do.
var Hybrid = []Spec{
	{Name: Retrace, Stage: AtEdge | AtPlace | OnDivergence, New: newRetrace},

	{Name: "provide", Stage: AtEdge, New: stateless(provide), If: usually},
	{Name: "splice", Stage: AtEdge, New: stateless(complete)},
	{Name: "sibling", Stage: AtEdge, New: stateless(sibling), If: func(r *Request) bool { return r.Edge.Event == nil && usually(r) || r.Bold && r.oneIn(4) }},
	{Name: "precede", Stage: AtEdge, New: newPrecede, If: func(r *Request) bool { return r.Edge.Event == nil && !usually(r) }},
	{Name: "double", Stage: AtEdge, New: stateless(double)},
	{Name: "relocate", Stage: AtEdge, New: stateless(relocate), If: func(r *Request) bool { return r.Bold && r.oneIn(2) }},
	{Name: "solve", Stage: AtEdge, New: stateless(solve)},
	{Name: "solve-wide", Stage: AtEdge, New: stateless(solveWide)},
	{Name: "splice", Stage: AtEdge, New: stateless(splice), If: usually},
	{Name: "separate", Stage: AtEdge, New: stateless(separate), If: func(r *Request) bool { return r.Last == query.UnsatOnPath }},
	{Name: "relax", Stage: AtEdge, New: stateless(relax), If: usually},
	{Name: "flip-recent", Stage: AtEdge, New: stateless(flipRecent), If: func(r *Request) bool { return r.Bold && r.oneIn(4) }},
	{Name: "blame", Stage: AtEdge, New: stateless(blame)},
	{Name: "splice", Stage: AtEdge, New: stateless(splice), If: bold},
	{Name: "relax", Stage: AtEdge, New: stateless(relax), If: bold},
	{Name: "flip-recent", Stage: AtEdge, New: stateless(flipRecent), If: func(r *Request) bool { return r.Edge.Event == nil && r.oneIn(2) }},

	{Name: "recurse", Stage: AtPlace, New: stateless(recurse)},
	{Name: "fault", Stage: AtPlace, New: stateless(fault)},
	{Name: "pad-number", Stage: AtPlace, New: stateless(padNumber)},
	{Name: "hazard", Stage: AtPlace, New: stateless(hazard), If: usually},
	{Name: "flip-recent", Stage: AtPlace, New: stateless(flipRecent), If: func(r *Request) bool { return r.Bold && r.oneIn(2) }},

	{Name: "repair", Stage: OnDivergence, New: stateless(repair)},

	{Name: "solve", Stage: Watched, New: stateless(solve), If: newAtLabel},
	{Name: "patch", Stage: Watched, New: stateless(patch), If: newAtBranch},
	{Name: "aim-store", Stage: Watched, New: stateless(aimStore), If: newAtBranch},
	{Name: "resize", Stage: Watched, New: stateless(resize), If: newAtLabel},
	{Name: "extrapolate", Stage: Watched, New: stateless(extrapolate), If: nearest},
	{Name: "walk", Stage: Watched, New: stateless(walk)},
	{Name: "climb", Stage: Watched, New: stateless(climb), If: nearest},
	{Name: "descend", Stage: Watched, New: stateless(descend), If: nearest},
	{Name: "solve", Stage: FollowUp, New: stateless(solve), If: atLabel},
	{Name: "walk", Stage: FollowUp, New: stateless(walkOn)},

	{Name: "separate", Stage: BeforeUse, New: stateless(separate)},

	{Name: "sweep", Stage: OnVisit, New: newSweep, Traced: true},
	{Name: "boundary", Stage: OnVisit, New: newBoundary, If: func(r *Request) bool { return len(r.Changed) > 0 }},
	{Name: "toggle", Stage: OnVisit, New: stateless(toggle), If: func(r *Request) bool { return len(r.From.Trace.Layout) > 0 }},
	{Name: "keys", Stage: OnVisit, New: newKeys},
	{Name: "callees", Stage: OnVisit, New: newCallees},
	{Name: "generational", Stage: OnVisit | InTurn, New: newGenerational, Floor: schedule.GenerationalFloor, Pick: pickForGenerational},
	{Name: "havoc", Stage: InTurn, New: newHavoc, Floor: schedule.HavocFloor, Pick: pickForHavoc, Untraced: true},
	{Name: "chunks", Stage: InTurn, New: newChunks, Floor: schedule.ChunksFloor, Pick: pickForHavoc},
	{Name: "pair", Stage: InTurn, New: newPair, Floor: schedule.PairFloor},
	{Name: "custom", Stage: InTurn, New: newCustom, Floor: schedule.CustomFloor},

	{Name: Trim, New: stateless(nil)},
	{Name: "words", Stage: InTurn, New: newWords, Floor: schedule.WordsFloor, NeedsSamples: true},
	{Name: "rewrite", Stage: InTurn, New: newRewrite, Floor: schedule.RewriteFloor, NeedsSamples: true},
	{Name: "extend", Stage: InTurn, New: newExtend, Floor: schedule.ExtendFloor, NeedsSamples: true},
	{Name: "append", Stage: InTurn, New: newAppender, Floor: schedule.AppendFloor, NeedsSamples: true},
	{Name: "spell", Stage: OnVisit | InTurn, New: newSpell, Floor: schedule.SpellFloor, NeedsSamples: true},
}

// The ColorGo paper's search, and its baseline.
var (
	FastDepthFirst = []Spec{{Name: "fdfs", Stage: OnVisit, New: stateless(leaveColour)}}
	DepthFirst     = []Spec{{Name: "dfs", Stage: OnVisit, New: stateless(everyColouredEdge)}}
)

func bold(r *Request) bool { return r.Bold }

func readsText(r *Request) bool { return len(r.Texts.Samples) > 0 }

// usually lets half of the bold attempts go on to the next move.
func usually(r *Request) bool { return !r.Bold || r.oneIn(2) }

// Names lists the moves of a list, each once.
func Names(list []Spec) (names []string) {
	for _, spec := range list {
		if !slices.Contains(names, spec.Name) {
			names = append(names, spec.Name)
		}
	}
	return names
}

// Without returns a list with some moves switched off.
func Without(list []Spec, off ...string) ([]Spec, error) {
	for _, name := range off {
		if names := Names(Hybrid); !slices.Contains(names, name) {
			return nil, fmt.Errorf("there is no move %q; choose from %s", name, strings.Join(names, ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(list), func(spec Spec) bool { return slices.Contains(off, spec.Name) }), nil
}
