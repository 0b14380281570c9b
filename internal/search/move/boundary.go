package move

import (
	"slices"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/query"
	"github.com/colorgo/colorgo/internal/trace"
	"github.com/colorgo/colorgo/rt"
)

// boundary makes the operands of each comparison that a patch has changed equal, and one apart in each direction.
// A bound that has moved by one shows on no other value, and no value brings new coverage.
type boundary struct {
	tries map[risk]int
}

func newBoundary() Move { return &boundary{tries: map[risk]int{}} }

func (m *boundary) Propose(r *Request, p *Proposal) {
	const mostTries = 8
	tried := map[int32]bool{}
	for step, block := range slices.Backward(r.From.Path) {
		if _, changed := slices.BinarySearch(r.Changed, block); !changed || tried[block] {
			continue
		}
		key := risk{block: block, context: r.From.Context(int32(step))}
		if tried[block] = true; m.tries[key] >= mostTries {
			continue
		}
		for _, comparison := range r.comparisonsAt(int32(step)) {
			m.tries[key]++
			r.proposeBoundaries(p, comparison)
		}
	}
}

// comparisonsAt returns a step's branch, or else the comparisons that it may have made for a select or to keep as a value.
// Those have no event, so they are sought among the labels between the events around the step.
func (r *Request) comparisonsAt(step int32) (found []*trace.Event) {
	const mostFound, mostSearched = 4, 256
	t, next := &r.From.Trace, r.From.FirstEventAt(step)
	first, end := trace.Label(1), trace.Label(t.NumLabels())
	for _, event := range t.Events[max(next-mostSearched, 0):next] {
		first = max(first, event.Label+1)
	}
	for i := next; i < min(len(t.Events), next+mostSearched); i++ {
		if event := &t.Events[i]; event.Step == step && event.Kind == trace.Branch && isComparison(t, event.Label) {
			return []*trace.Event{event}
		} else if event.Step > step && event.Label >= first {
			end = event.Label
			break
		}
	}
	for label := first; label < min(end, first+mostSearched) && len(found) < mostFound; label++ {
		if isComparison(t, label) {
			found = append(found, &trace.Event{Label: label, Step: step})
		}
	}
	return found
}

func isComparison(t *trace.Trace, label trace.Label) bool {
	a, b, _ := t.Operands(label)
	return rt.OpEq <= t.Op(label) && t.Op(label) <= rt.OpSLe && a|b != 0 && t.Width(max(a, b)) <= 64
}

func (r *Request) proposeBoundaries(p *Proposal, branch *trace.Event) {
	t := &r.From.Trace
	a, b, _ := t.Operands(branch.Label)
	for _, gap := range []uint64{0, 1, ^uint64(0)} {
		near := func(pool *expr.Pool, _ expr.Node) expr.Node {
			width := t.Width(max(a, b))
			x, y := r.Solver.Lift(a, t.Constant(branch.Label), width), r.Solver.Lift(b, t.Constant(branch.Label), width)
			return pool.Binary(expr.Eq, pool.Binary(expr.Sub, x, y), pool.Const(gap, width))
		}
		r.add(p, r.solver().Solve(query.Goal{Event: branch, Condition: near, MayShrink: true}).Input, Origin{Step: branch.Step, To: graph.None, Keep: true})
	}
}
