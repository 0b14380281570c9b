package solvers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/solvers/internal/wordlevel"
)

// ErrWrongModel means that a back end answered Sat with values that do not satisfy the query.
var ErrWrongModel = errors.New("the model does not satisfy the query")

// maxValueBytes bounds the memory of a query's expressions and of their values.
const maxValueBytes = 1 << 30

// guard makes any back end keep the promises of [Answer], and contains its panics.
type guard struct {
	spec    string
	backend Solver
	trusted bool // it has the evaluator check its models, and keeps them close
	// unwinds means that the back end survives a panic from the pool's interrupt.
	unwinds   bool
	interrupt expr.Interrupt
	ctx       context.Context // of the query being solved
	eval      expr.Evaluator
}

func newGuard(spec string, backend Solver) *guard {
	g := &guard{spec: spec, backend: backend}
	g.interrupt = g.checkLimits
	switch backend.(type) {
	case *stack:
		g.trusted, g.unwinds = true, true
	case *race, *crossCheck:
		g.trusted = true
	case *satSolver, *giniSolver:
		g.unwinds = true
	}
	return g
}

func (g *guard) Close() error { return Close(g.backend) }

// checkLimits panics with the [Reason] to stop, if there is one.
func (g *guard) checkLimits(bytes int) {
	if g.ctx.Err() != nil {
		panic(TimeOut)
	}
	if bytes > maxValueBytes {
		panic(MemOut)
	}
}

func (g *guard) Solve(ctx context.Context, q Query) (a Answer, err error) {
	defer func() {
		if r := recover(); r != nil {
			a, g.eval = Answer{}, expr.Evaluator{}
			if s, ok := g.backend.(*stack); ok { // its tables may be half written
				s.engine = wordlevel.Engine{}
			}
			if a.Reason, _ = r.(Reason); a.Reason == "" {
				err = fmt.Errorf("panic: %v", r)
			}
		}
		err = g.complete(ctx, &q, &a, err)
	}()
	if err := validate(&q); err != nil || ctx.Err() != nil {
		return Answer{}, err
	}
	g.ctx = ctx
	previous := q.Pool.SetInterrupt(nil)
	defer func() { q.Pool.SetInterrupt(previous) }()
	if g.unwinds {
		q.Pool.SetInterrupt(g.interrupt)
	}
	if a, err = g.backend.Solve(ctx, q); err == nil && a.Status == Sat && !g.trusted {
		q.Pool.SetInterrupt(g.interrupt)
		err = g.accept(ctx, &q, &a)
	}
	return a, err
}

// complete fills in what the back end left out of its answer, and returns its error with a name.
func (g *guard) complete(ctx context.Context, q *Query, a *Answer, err error) error {
	if a.Layer == "" {
		a.Layer, _, _ = strings.Cut(g.spec, ":")
	}
	if a.Status != Sat || err != nil {
		a.Changes = nil
	}
	switch {
	case err != nil:
		a.Status, a.Reason = Unknown, ""
		if _, isNamed := errors.AsType[*Error](err); !isNamed {
			return &Error{g.spec, err}
		}
	case a.Status != Unknown:
		a.Reason = ""
	case a.Reason != "":
	case ctx.Err() != nil || q.Budget > 0 && a.Work >= q.Budget:
		a.Reason = TimeOut
	default:
		a.Reason = Incomplete
	}
	return err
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
	if a.Status, a.Reason = Unknown, Incomplete; g.isSpoiltByFloats(q) {
		return nil
	}
	return ErrWrongModel
}

// isSpoiltByFloats reports whether the supposed model may be wrong only because back ends see floating point as unconstrained.
func (g *guard) isSpoiltByFloats(q *Query) bool {
	if _, substitutes := g.backend.(*giniSolver); substitutes { // which can carry a float into any condition
		return slices.ContainsFunc(q.Conditions(), q.Pool.HasFloat)
	}
	return !slices.ContainsFunc(q.Conditions(), func(n expr.Node) bool { return !q.Pool.HasFloat(n) && !g.eval.Holds(n) })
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
