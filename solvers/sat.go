package solvers

import (
	"context"
	"slices"

	"github.com/colorgo/colorgo/bitblast"
	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/solvers/internal/cdcl"
	"github.com/colorgo/colorgo/solvers/internal/work"
)

// satEngine is a SAT solver in this process. current holds the literals of the current input, most significant first.
type satEngine interface {
	bitblast.Sink
	reset()
	solve(ctx context.Context, meter *work.Meter, current []int) Status
	// approach follows Sat, and reports whether it has found a model that is closer to current.
	approach(ctx context.Context, meter *work.Meter, current []int) bool
	value(variable int) bool
}

// maxLazyRounds is how often broken conditions are added before all the rest are.
const maxLazyRounds = 8

// satSolver bit-blasts each query to an emptied SAT solver, since one that is shared slows down.
type satSolver struct {
	engine  satEngine
	blaster blaster
	// lazy leaves a condition of the path out until a model breaks it.
	lazy   bool
	active []expr.Node // the conditions of the path that are in the clauses

	meter    work.Meter
	eval     expr.Evaluator
	waiting  []expr.Node
	literals []int
}

func (s *satSolver) Solve(ctx context.Context, q Query) (Answer, error) {
	s.meter.Start(ctx, int64(q.Budget))
	s.engine.reset()
	s.blaster.begin(q.Pool, s.engine)
	s.active, s.waiting = s.active[:0], append(s.waiting[:0], q.Path...)
	s.eval.Bind(q.Pool, q.Current)
	a := s.refine(ctx, &q)
	if a.Work = Budget(s.meter.Used()); s.blaster.tooLarge {
		a.Reason = MemOut
	}
	return a, nil
}

func (s *satSolver) refine(ctx context.Context, q *Query) Answer {
	if !s.blaster.assert(q.Goal, &s.meter) || !s.activate(!s.lazy) {
		return Answer{}
	}
	for round := 1; ; round++ {
		s.literals = s.blaster.currentLiterals(s.literals[:0], q.Current)
		if status := s.engine.solve(ctx, &s.meter, s.literals); status != Sat {
			return Answer{Status: status}
		}
		changes := s.blaster.model(nil, q.Current, s.engine.value)
		if len(changes) > 0 && s.engine.approach(ctx, &s.meter, s.literals) {
			changes = s.blaster.model(changes[:0], q.Current, s.engine.value)
		}
		s.eval.Suppose(changes)
		if !slices.ContainsFunc(s.waiting, func(n expr.Node) bool { return !s.eval.Holds(n) }) {
			return Answer{Status: Sat, Changes: changes}
		}
		if !s.activate(round >= maxLazyRounds) {
			return Answer{}
		}
	}
}

// activate asserts the waiting conditions that are broken, or all. It reports false if the meter ran out.
func (s *satSolver) activate(all bool) bool {
	stillWaiting := s.waiting[:0]
	for _, condition := range s.waiting {
		if !all && s.eval.Holds(condition) {
			stillWaiting = append(stillWaiting, condition)
			continue
		}
		if s.active = append(s.active, condition); !s.blaster.assert(condition, &s.meter) {
			return false
		}
	}
	s.waiting = stillWaiting
	return s.meter.Spend(2 * s.eval.TakeSteps())
}

// cdclEngine is the satEngine for short work.
type cdclEngine struct{ cdcl.Solver }

func (c *cdclEngine) reset()                  { c.Reset() }
func (c *cdclEngine) value(variable int) bool { return c.Value(variable) }

func (c *cdclEngine) solve(_ context.Context, meter *work.Meter, current []int) Status {
	c.Prefer(current)
	switch c.Solve(meter) {
	case cdcl.Sat:
		return Sat
	case cdcl.Unsat:
		return Unsat
	}
	return Unknown
}

func (c *cdclEngine) approach(_ context.Context, meter *work.Meter, current []int) bool {
	const spareConflicts = 20
	return c.Conflicts() > 0 && c.SolveInOrder(meter, current, spareConflicts+c.Conflicts()/8) == cdcl.Sat
}
