package move

import (
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/goal"
	"github.com/colorgo/colorgo/internal/search/watch"
	"github.com/colorgo/colorgo/internal/trace"
)

// Follow makes the request one about a state of a watch. Edge stays nil if the run never comes to the branch.
func (r *Request) Follow(w *watch.Watch, s *watch.State) {
	r.Watch, r.State, r.Edge = w, s, nil
	if step := w.VisitFrom(r.From, s.Step); step != graph.None {
		decisions := r.From.DecisionsFrom(step)
		r.Edge = &goal.Deviation{Step: step, To: w.To, Edge: w.To, Event: decisions.At(step)}
		if r.Edge.Event != nil {
			r.Edge.Instances = []*trace.Event{r.Edge.Event}
		}
	}
}

// newAtBranch reports whether this is the first turn of a state in which the run is at the watched branch.
func newAtBranch(r *Request) bool {
	return r.State.Turns == 0 && r.Edge != nil && r.Edge.Step == r.State.Step
}

func atLabel(r *Request) bool { return r.Edge != nil && r.Edge.Event != nil }

func newAtLabel(r *Request) bool { return newAtBranch(r) && atLabel(r) }

func nearest(r *Request) bool { return r.State.Nearest && r.Edge != nil }

// exploring is the origin of an input whose new states are of interest, and not only its nearness.
func exploring(step int32) Origin { return Origin{Step: step, To: graph.None, Keep: true} }
