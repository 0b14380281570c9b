package algebra

import (
	"slices"
	"testing"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/internal/exprtest"
	"github.com/colorgo/colorgo/solvers/internal/work"
)

func simplify(t *testing.T, p *expr.Pool, conditions ...expr.Node) *System {
	var meter work.Meter
	meter.Start(t.Context(), 0)
	return Simplify(p, conditions, &meter)
}

func TestDistributivityIsDecided(t *testing.T) {
	p := expr.NewPool()
	s, x, y, z := p.Var(0, 128), p.Var(1, 128), p.Var(2, 128), p.Var(3, 128)
	expanded := p.Binary(expr.Add, p.Binary(expr.Mul, x, y), p.Binary(expr.Mul, x, z))
	system := simplify(t, p, p.Binary(expr.Eq, s, p.Binary(expr.Add, y, z)), p.Not(p.Binary(expr.Eq, p.Binary(expr.Mul, x, s), expanded)))
	if !slices.Contains(system.Conditions, p.Bool(false)) {
		t.Errorf("%d conditions are left, and none is false", len(system.Conditions))
	}
}

// Every model of the original is one of the system, and every model of the system completes to one of the original.
func TestModelsCarryOverBothWays(t *testing.T) {
	var e expr.Evaluator
	for seed := range uint64(600) {
		p := expr.NewPool()
		holds := func(conditions []expr.Node, a *expr.Assignment) bool {
			e.Bind(p, a)
			return !slices.ContainsFunc(conditions, func(n expr.Node) bool { return !e.Holds(n) })
		}
		g := exprtest.New(p, seed)
		g.VarWidths, g.Widths = []int{3, 3, 3}, []int{1, 3, 3, 3}
		original := []expr.Node{p.Binary(expr.Eq, p.Var(uint32(seed%3), 3), g.Expr(3, 2)), g.Condition(4), p.Not(g.Condition(4))}
		system := simplify(t, p, original...)
		for bits := range uint64(1 << 9) {
			var a expr.Assignment
			for id := range uint32(3) {
				a.Set(id, bits>>(3*id))
			}
			isModel := holds(system.Conditions, &a)
			if holds(original, &a) && !isModel {
				t.Fatalf("seed %d: model %#o is lost", seed, bits)
			}
			if a.Apply(system.Complete(&a, nil)...); isModel && !holds(original, &a) {
				t.Fatalf("seed %d: %#o is a false model", seed, bits)
			}
		}
	}
}
