package solvers

import (
	"context"
	"slices"
	"time"

	"github.com/irifrance/gini"
	"github.com/irifrance/gini/z"

	"github.com/colorgo/colorgo/solvers/internal/algebra"
	"github.com/colorgo/colorgo/solvers/internal/work"
)

const (
	// gini looks at the clock once a tick, which is 20,000 propagations. Given a deadline
	// that has passed, it therefore does exactly one tick: a repeatable amount of work.
	tickWork = 250_000
	// Each slice starts from the top, so with more variables a tick may not reach any conflict.
	maxTickedVariables = 8_000
	maxSlice           = 100 * time.Millisecond
	// maxCloserSolves bounds the solves that only make a model closer to the current input.
	maxCloserSolves = 12
	// plainTrial is what a query may spend before algebra is worth trying.
	plainTrial = 10 * DefaultBudget
	// giniGateWork is what giving gini the clauses of a gate costs.
	giniGateWork = 50
)

// giniSolver tries a query as it is, and if that proves hard, again after algebra.
type giniSolver struct {
	satSolver
	wasTried bool // each query has already proved hard for another solver
}

func newGini() (Solver, error) { return newGiniSolver(false), nil }

func newGiniSolver(wasTried bool) *giniSolver {
	return &giniSolver{satSolver{engine: new(giniEngine), blaster: blaster{gateWork: giniGateWork}}, wasTried}
}

func (g *giniSolver) Solve(ctx context.Context, q Query) (Answer, error) {
	var meter work.Meter
	meter.Start(ctx, int64(q.Budget))
	if !g.wasTried {
		trial := q
		if q.Budget <= 0 || q.Budget > 2*plainTrial {
			trial.Budget = plainTrial
		}
		a, err := g.satSolver.Solve(ctx, trial)
		if a.Status != Unknown || !meter.Spend(int(a.Work)) {
			return a, err
		}
	}
	system := algebra.Simplify(q.Pool, q.Conditions(), &meter)
	a, err := g.satSolver.Solve(ctx, Query{q.Pool, system.Conditions, q.Pool.Bool(true), q.Current, Budget(meter.Left())})
	if a.Status == Sat {
		a.Changes = system.Complete(q.Current, a.Changes)
	}
	a.Work += Budget(meter.Used())
	return a, err
}

// giniEngine is the satEngine for long work.
type giniEngine struct {
	sat    *gini.Gini
	blamed []z.Lit
}

func (g *giniEngine) reset()                  { g.sat = gini.NewVc(128, 512) }
func (g *giniEngine) value(variable int) bool { return g.sat.Value(z.Dimacs2Lit(variable)) }

func (g *giniEngine) AddClause(clause []int) {
	for _, l := range clause {
		g.sat.Add(z.Dimacs2Lit(l))
	}
	g.sat.Add(z.LitNull)
}

// solve runs gini in slices, between which it heeds the meter.
func (g *giniEngine) solve(ctx context.Context, meter *work.Meter, _ []int) Status {
	for slice := 0; ; slice++ {
		if status := g.try(ctx, meter, nil, slice); status != Unknown || !meter.Spend(0) {
			return status
		}
	}
}

// approach assumes the current bits and gives up those that are blamed, as gini has no way to set phases.
func (g *giniEngine) approach(ctx context.Context, meter *work.Meter, current []int) bool {
	for range maxCloserSolves {
		if status := g.try(ctx, meter, current, 0); status != Unsat {
			return status == Sat
		}
		g.blamed = g.sat.Why(g.blamed[:0])
		slices.Sort(g.blamed)
		current = slices.DeleteFunc(current, func(l int) bool {
			_, blamed := slices.BinarySearch(g.blamed, z.Dimacs2Lit(l))
			return blamed
		})
	}
	return false
}

// try runs one slice. Under a budget, that is a tick if the problem is small enough.
// Otherwise slices are timed, and grow so that little is lost by restarting.
func (g *giniEngine) try(ctx context.Context, meter *work.Meter, assumptions []int, slice int) Status {
	variables := int(g.sat.MaxVar())
	if !meter.Spend(100 + 10*variables) {
		return Unknown
	}
	duration, cost := time.Nanosecond, tickWork
	if left := meter.Left(); left == 0 || variables > maxTickedVariables {
		duration = min(maxSlice, 2*time.Millisecond<<min(slice, 8)) + time.Duration(variables)*200
		if left != 0 {
			duration = min(duration, Budget(left).duration())
		}
		if deadline, ok := ctx.Deadline(); ok {
			duration = max(time.Nanosecond, min(duration, time.Until(deadline)))
		}
		cost = max(tickWork, int(duration/unitTime))
	}
	for _, l := range assumptions {
		g.sat.Assume(z.Dimacs2Lit(l))
	}
	switch g.sat.Try(duration) {
	case 1:
		return Sat
	case -1:
		return Unsat
	}
	meter.Spend(cost)
	return Unknown
}
