package solvers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/colorgo/colorgo/expr"
)

// ErrWrongModel means that a back end answered Sat with values that do not satisfy the query.
var ErrWrongModel = errors.New("the model does not satisfy the query")

// guard makes any back end keep the promises of [Answer], and contains its panics.
type guard struct {
	name    string
	backend Solver
	trusted bool // it has the evaluator check its models, and keeps them close
	eval    expr.Evaluator
}

func newGuard(name string, backend Solver) *guard {
	g := &guard{name: name, backend: backend}
	switch backend.(type) {
	case *stack, *race, *crossCheck:
		g.trusted = true
	}
	return g
}

func (g *guard) Close() error { return Close(g.backend) }

func (g *guard) Solve(ctx context.Context, q Query) (a Answer, err error) {
	defer func() {
		if r := recover(); r != nil {
			a, err = Answer{}, fmt.Errorf("panic: %v", r)
		}
		if a.Layer == "" {
			a.Layer = g.name
		}
		if a.Status != Sat || err != nil {
			a.Changes = nil
		}
		if err != nil {
			a.Status, err = Unknown, fmt.Errorf("solver %s: %w", g.name, err)
		}
	}()
	if err := validate(&q); err != nil || ctx.Err() != nil {
		return Answer{}, err
	}
	if a, err = g.backend.Solve(ctx, q); err == nil && a.Status == Sat && !g.trusted {
		err = g.accept(ctx, &q, &a)
	}
	return a, err
}

func validate(q *Query) error {
	if q.Pool == nil {
		return errors.New("the query has no pool")
	}
	if q.Goal == 0 {
		q.Goal = q.Pool.Bool(true)
	}
	isBad := func(n expr.Node) bool { return int(n) >= q.Pool.Len() || q.Pool.Width(n) != 1 }
	if isBad(q.Goal) || slices.ContainsFunc(q.Path, isBad) {
		return errors.New("a condition is not a 1-bit expression of the query's pool")
	}
	return nil
}

// accept checks the model of a, and takes back the changes that it does not need.
func (g *guard) accept(ctx context.Context, q *Query, a *Answer) error {
	g.eval.Bind(q.Pool, q.Current)
	changes := slices.DeleteFunc(slices.Clone(a.Changes), func(c Change) bool { return g.changesNothing(q.Pool, c) })
	slices.SortFunc(changes, func(a, b Change) int { return cmp.Compare(a.ID, b.ID) })
	if g.eval.Suppose(changes); q.holds(&g.eval) {
		a.Changes = g.retreat(ctx, q, changes)
		return nil
	}
	// Back ends see floating point as unconstrained, so there a wrong model is to be expected.
	if a.Status = Unknown; slices.ContainsFunc(q.Conditions(), q.Pool.HasFloat) {
		return nil
	}
	return ErrWrongModel
}

func (g *guard) changesNothing(p *expr.Pool, c Change) bool {
	v := p.FindVar(c.ID)
	switch {
	case v == 0:
		return true
	case c.Big != nil:
		return c.Big.Cmp(g.eval.Big(v)) == 0
	}
	return c.Value == g.eval.Value(v) && (p.Width(v) <= 64 || g.eval.Big(v).IsUint64())
}

// maxRetreatSteps bounds the evaluation that goes into making one model closer.
const maxRetreatSteps = 50_000

func (g *guard) retreat(ctx context.Context, q *Query, changes []Change) []Change {
	var trial []Change
	g.eval.TakeSteps()
	for i, steps := len(changes)-1, 0; i >= 0 && steps < maxRetreatSteps && ctx.Err() == nil; i-- {
		trial = append(append(trial[:0], changes[:i]...), changes[i+1:]...)
		if g.eval.Suppose(trial); q.holds(&g.eval) {
			changes, trial = trial, changes
		}
		steps += g.eval.TakeSteps() + len(trial) + len(q.Path)
	}
	return changes
}
