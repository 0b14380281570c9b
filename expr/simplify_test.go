package expr_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/internal/exprtest"
)

// forRandomExpressions calls check with many literal pools, each holding random expressions.
func forRandomExpressions(t *testing.T, check func(t *rapid.T, p *expr.Pool, g *exprtest.Generator)) {
	rapid.Check(t, func(t *rapid.T) {
		p := expr.NewLiteralPool()
		g := exprtest.New(p, rapid.Uint64().Draw(t, "seed"))
		g.Floats = true
		if rapid.IntRange(0, 3).Draw(t, "wide") == 0 {
			g.VarWidths, g.Widths = []int{8, 64, 100}, []int{8, 64, 65, 128}
		}
		for range 30 {
			g.Condition(5)
		}
		check(t, p, g)
	})
}

func allNodes(p *expr.Pool) []expr.Node {
	nodes := make([]expr.Node, p.Len()-1)
	for i := range nodes {
		nodes[i] = expr.Node(i + 1)
	}
	return nodes
}

func TestSimplifyingKeepsValues(t *testing.T) {
	forRandomExpressions(t, func(t *rapid.T, literal *expr.Pool, g *exprtest.Generator) {
		simple, nodes := expr.NewPool(), allNodes(literal)
		copies := simple.Import(literal, nodes...)
		var before, after expr.Evaluator
		for range 8 {
			input := g.Assignment()
			before.Bind(literal, input)
			after.Bind(simple, input)
			for i, n := range nodes {
				if want, got := before.Big(n), after.Big(copies[i]); want.Cmp(got) != 0 {
					t.Fatalf("%s is %v, but %s is %v", literal.Format(n, nil), want, simple.Format(copies[i], nil), got)
				}
			}
		}
	})
}

func TestFactsAdmitEveryValue(t *testing.T) {
	forRandomExpressions(t, func(t *rapid.T, p *expr.Pool, g *exprtest.Generator) {
		var e expr.Evaluator
		for range 8 {
			e.Bind(p, g.Assignment())
			for _, n := range allNodes(p) {
				if facts := p.Facts(n); p.Width(n) <= 64 && !facts.Admits(e.Value(n), uint(p.Width(n))) {
					t.Fatalf("%v %s is %#x, outside %+v", p.Op(n), p.Format(n, nil), e.Value(n), facts)
				}
			}
		}
	})
}

func TestSupposingEqualsChanging(t *testing.T) {
	forRandomExpressions(t, func(t *rapid.T, p *expr.Pool, g *exprtest.Generator) {
		var supposing, fresh expr.Evaluator
		input := g.Assignment()
		supposing.Bind(p, input)
		for id, width := range g.VarWidths {
			change := expr.BigChange(uint32(id), g.Value(width))
			changed := input.Clone()
			changed.Apply(change)
			supposing.Suppose([]expr.Change{change})
			fresh.Bind(p, changed)
			for _, n := range allNodes(p) {
				if want, got := fresh.Big(n), supposing.Big(n); want.Cmp(got) != 0 {
					t.Fatalf("%s is %v, want %v", p.Format(n, nil), got, want)
				}
			}
		}
	})
}
