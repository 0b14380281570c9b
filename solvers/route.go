package solvers

import (
	"context"
	"slices"

	"github.com/colorgo/colorgo/bitblast"
	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/solvers/internal/work"
)

const (
	// Above maxGiniGates of arithmetic, Z3's word-level reasoning tends to pay for itself.
	maxGiniGates = 60_000
	// giniTrial is what gini may spend on a query before Z3 gets the rest.
	giniTrial = 100 * DefaultBudget
	// minZ3Budget covers starting Z3 and giving it a query.
	minZ3Budget = 20 * DefaultBudget
)

// router chooses the complete back end for a query.
type router struct {
	gini  *giniSolver // nil if switched off
	sat   Solver      // gini, guarded
	other Solver      // Z3 or the user's choice; nil if there is none
	isZ3  bool

	walker expr.Walker
	cone   []expr.Node
}

func newRouter(off []string) *router {
	r := new(router)
	if !slices.Contains(off, "gini") {
		r.gini = &giniSolver{lazy: true}
		r.sat = newGuard("gini", r.gini)
	}
	if z3, err := newZ3(); err == nil && !slices.Contains(off, "z3") {
		r.other, r.isZ3 = newGuard("z3", z3), true
	}
	return r
}

func (r *router) Close() error { return Close(r.other) }

// solve also returns the part of the path that an Unsat rests on.
func (r *router) solve(ctx context.Context, q Query, meter *work.Meter) (a Answer, core []expr.Node, err error) {
	left := Budget(meter.Left())
	hasOther := r.other != nil && (r.gini == nil || !r.isZ3 || left == 0 || left >= minZ3Budget)
	if r.gini != nil && (!hasOther || r.cost(&q) <= maxGiniGates) {
		if q.Budget = left; hasOther {
			q.Budget = giniTrial
			if left != 0 {
				q.Budget = min(giniTrial, left/2)
			}
		}
		a, err = r.sat.Solve(ctx, q)
		if meter.Spend(int(a.Work)); a.Status != Unknown || !hasOther {
			return a, r.gini.active, err
		}
	}
	if hasOther {
		q.Budget = Budget(meter.Left())
		a, err = r.other.Solve(ctx, q)
		meter.Spend(int(a.Work))
	}
	return a, q.Path, err
}

// cost estimates the gates of the query's multipliers and dividers, which are what makes SAT slow.
func (r *router) cost(q *Query) (gates int) {
	r.walker.Reset()
	r.cone = r.walker.Append(r.cone[:0], q.Pool, q.Goal)
	for _, condition := range q.Path {
		r.cone = r.walker.Append(r.cone, q.Pool, condition)
	}
	for _, n := range r.cone {
		switch q.Pool.Op(n) {
		case expr.Mul, expr.UDiv, expr.URem, expr.SDiv, expr.SRem:
			gates += bitblast.Cost(q.Pool, n)
		}
	}
	return gates
}
