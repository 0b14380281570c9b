package solvers

import (
	"context"
	"slices"
	"time"

	"github.com/irifrance/gini"
	"github.com/irifrance/gini/z"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/solvers/internal/algebra"
	"github.com/colorgo/colorgo/solvers/internal/work"
)

const (
	// gini looks at the clock once a tick, which is 20,000 propagations. Given a deadline
	// that has passed, it therefore does exactly one tick: a repeatable amount of work.
	tickWork = 150_000
	// Each slice starts from the top, so with more variables a tick may not reach any conflict.
	maxTickedVariables = 8_000
	maxSlice           = 100 * time.Millisecond
	// maxCloserSolves bounds the solves that only make a model closer to the current input.
	maxCloserSolves = 12
	// maxLazyRounds is how often broken conditions are added before all the rest are.
	maxLazyRounds = 6
	// plainTrial is what a query may spend before algebra is worth trying.
	plainTrial = 10 * DefaultBudget
)

// giniSolver bit-blasts to a new gini for each query, since one that is shared slows down.
type giniSolver struct {
	// lazy leaves a condition of the path out until a model breaks it.
	lazy   bool
	active []expr.Node // the conditions of the path that are in the clauses

	sat     *gini.Gini
	blaster blaster
	meter   work.Meter
	eval    expr.Evaluator

	waiting  []expr.Node
	literals []int
	blamed   []z.Lit
}

func newGini() (Solver, error) { return new(giniSolver), nil }

// AddClause implements bitblast.Sink.
func (g *giniSolver) AddClause(clause []int) {
	for _, l := range clause {
		g.sat.Add(z.Dimacs2Lit(l))
	}
	g.sat.Add(z.LitNull)
}

// Solve tries the query as it is, and if that proves hard, again after algebra.
func (g *giniSolver) Solve(ctx context.Context, q Query) (Answer, error) {
	if q.Budget > 0 && q.Budget <= 2*plainTrial {
		return g.attempt(ctx, q), nil
	}
	trial := q
	trial.Budget = plainTrial
	first := g.attempt(ctx, trial)
	if first.Status != Unknown {
		return first, nil
	}
	g.meter.Start(ctx, int64(q.Budget))
	g.meter.Spend(int(first.Work))
	system := algebra.Simplify(q.Pool, q.Conditions(), &g.meter)
	used := Budget(g.meter.Used())
	a := g.attempt(ctx, Query{q.Pool, system.Conditions, q.Pool.Bool(true), q.Current, Budget(g.meter.Left())})
	if a.Status == Sat {
		a.Changes = system.Complete(q.Current, a.Changes)
	}
	a.Work += used
	g.active = append(g.active[:0], q.Path...)
	return a, nil
}

func (g *giniSolver) attempt(ctx context.Context, q Query) Answer {
	g.meter.Start(ctx, int64(q.Budget))
	g.sat = gini.NewVc(128, 512)
	g.blaster.begin(q.Pool, g)
	g.active, g.waiting = g.active[:0], append(g.waiting[:0], q.Path...)
	g.eval.Bind(q.Pool, q.Current)
	a := g.refine(ctx, &q)
	a.Work, g.sat = Budget(g.meter.Used()), nil
	return a
}

func (g *giniSolver) refine(ctx context.Context, q *Query) Answer {
	if !g.blaster.assert(q.Goal, &g.meter) || !g.activate(!g.lazy) {
		return Answer{}
	}
	for round := 1; ; round++ {
		if status := g.solve(ctx, nil); status != Sat {
			return Answer{Status: status}
		}
		changes := g.closeModel(ctx, q)
		g.eval.Suppose(changes)
		if !slices.ContainsFunc(g.waiting, func(n expr.Node) bool { return !g.eval.Holds(n) }) {
			return Answer{Status: Sat, Changes: changes}
		}
		if !g.activate(round >= maxLazyRounds) {
			return Answer{}
		}
	}
}

// activate asserts the waiting conditions that are broken, or all. It reports false if the meter ran out.
func (g *giniSolver) activate(all bool) bool {
	stillWaiting := g.waiting[:0]
	for _, condition := range g.waiting {
		if !all && g.eval.Holds(condition) {
			stillWaiting = append(stillWaiting, condition)
			continue
		}
		if g.active = append(g.active, condition); !g.blaster.assert(condition, &g.meter) {
			return false
		}
	}
	g.waiting = stillWaiting
	return g.meter.Spend(2 * g.eval.TakeSteps())
}

// closeModel improves on the model just found. gini has no way to set phases,
// so this assumes the current bits and gives up those that are blamed.
func (g *giniSolver) closeModel(ctx context.Context, q *Query) []Change {
	isTrue := func(variable int) bool { return g.sat.Value(z.Dimacs2Lit(variable)) }
	changes := g.blaster.model(nil, q.Current, isTrue)
	g.literals = g.blaster.currentLiterals(g.literals[:0], q.Current)
	for i := 0; i < maxCloserSolves && len(changes) > 0; i++ {
		switch g.try(ctx, g.literals, 0) {
		case Sat:
			return g.blaster.model(changes[:0], q.Current, isTrue)
		case Unknown:
			return changes
		}
		g.blamed = g.sat.Why(g.blamed[:0])
		slices.Sort(g.blamed)
		g.literals = slices.DeleteFunc(g.literals, func(l int) bool {
			_, blamed := slices.BinarySearch(g.blamed, z.Dimacs2Lit(l))
			return blamed
		})
	}
	return changes
}

// solve runs gini in slices, between which it heeds the meter and the context.
func (g *giniSolver) solve(ctx context.Context, assumptions []int) Status {
	for slice := 0; ; slice++ {
		if status := g.try(ctx, assumptions, slice); status != Unknown || !g.meter.Spend(0) {
			return status
		}
	}
}

// try runs one slice. Under a budget, that is a tick if the problem is small enough.
// Otherwise slices are timed, and grow so that little is lost by restarting.
func (g *giniSolver) try(ctx context.Context, assumptions []int, slice int) Status {
	variables := g.blaster.encoder.Variables()
	if !g.meter.Spend(100 + 4*variables) {
		return Unknown
	}
	duration, cost := time.Nanosecond, tickWork
	if left := g.meter.Left(); left == 0 || variables > maxTickedVariables {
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
	g.meter.Spend(cost)
	return Unknown
}
