package solvers

import (
	"context"
	"math"

	"github.com/colorgo/colorgo/bitblast"
	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/solvers/internal/work"
)

const (
	// What each SAT solver may spend on a query before the next back end gets its turn.
	cdclTrial = 50 * DefaultBudget
	giniTrial = 25 * DefaultBudget
	// Beyond so many gates of multipliers and dividers, the next back end tends to do better.
	maxCDCLGates = 150_000
	maxGiniGates = 60_000
	cdclGateWork = 12
)

// route is a back end for what the word-level layers leave.
type route struct {
	solver   Solver
	maxGates int
	trial    Budget
}

// newRoutes lists the complete back ends in the order in which they are tried.
func (s *stack) newRoutes() (routes []route) {
	if s.uses("cdcl") {
		short := &satSolver{engine: new(cdclEngine), lazy: true, blaster: blaster{gateWork: cdclGateWork, known: s.engine.KnownBits}}
		routes = append(routes, route{newGuard("cdcl", short), maxCDCLGates, cdclTrial})
	}
	if s.uses("gini") {
		routes = append(routes, route{newGuard("gini", newGiniSolver(s.uses("cdcl"))), maxGiniGates, giniTrial})
	}
	if z3, err := newZ3(); err == nil && s.uses("z3") {
		routes = append(routes, route{newGuard("z3", z3), math.MaxInt, 0})
	}
	return routes
}

// solveByRoutes gives each back end its trial. The last, and any whose trial would
// leave too little of the budget for another, gets all that remains.
func solveByRoutes(ctx context.Context, routes []route, q Query, gates int, meter *work.Meter) (Answer, error) {
	var a Answer
	var failures []error
	for i, r := range routes {
		q.Budget = Budget(meter.Left())
		isLast := i == len(routes)-1 || q.Budget != 0 && q.Budget < 2*r.trial
		if !isLast && gates > r.maxGates {
			continue
		}
		if !isLast {
			q.Budget = r.trial
		}
		var err error
		if a, err = r.solver.Solve(ctx, q); err != nil {
			failures = append(failures, err)
		}
		// Giving up means a model that floating point spoilt, which the next would find too.
		if !meter.Spend(int(a.Work)) || a.Status != Unknown || isLast || a.Reason == Incomplete {
			break
		}
	}
	return withFailures(a, failures)
}

// arithmeticGates estimates the gates of the multipliers and dividers among nodes, which are what makes SAT slow.
func arithmeticGates(p *expr.Pool, nodes []expr.Node) (gates int) {
	for _, n := range nodes {
		switch p.Op(n) {
		case expr.Mul, expr.UDiv, expr.URem, expr.SDiv, expr.SRem:
			gates += bitblast.Cost(p, n)
		}
	}
	return gates
}
