package solvers_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/internal/exprtest"
	"github.com/colorgo/colorgo/solvers"
)

// randomPath returns conditions that hold under the assignment, as a trace's do.
func randomPath(p *expr.Pool, g *exprtest.Generator, input *expr.Assignment, length, depth int) (path []expr.Node) {
	for len(path) < length {
		n := g.Condition(depth)
		if p.Eval(n, input) == 0 {
			n = p.Not(n)
		}
		if p.VarMask(n) != 0 {
			path = append(path, n)
		}
	}
	return path
}

// A query that some input satisfies must never be refuted, wherever solving starts.
func TestPlantedModelsAreNeverRefuted(t *testing.T) {
	stacks := []solvers.Solver{open(t, "auto"), open(t, "auto:-invert:-bytes:-cdcl:-gini:-z3"), open(t, "auto:-bytes:-invert:-cache:-enumerate:-search")}
	p := expr.NewPool()
	rapid.Check(t, func(t *rapid.T) {
		p.Reset()
		g := exprtest.New(p, rapid.Uint64().Draw(t, "seed"))
		g.Floats = true
		if rapid.Bool().Draw(t, "only bytes") {
			g.VarWidths = []int{8, 8, 8}
		}
		path := randomPath(p, g, g.Assignment(), 12, rapid.IntRange(1, 4).Draw(t, "depth"))
		for i := range path {
			q := solvers.Query{Pool: p, Path: path[:i], Goal: path[i], Current: g.Assignment(), Budget: solvers.DefaultBudget}
			for _, s := range stacks {
				if a, err := s.Solve(t.Context(), q); a.Status == solvers.Unsat || err != nil {
					t.Fatalf("%s says %v (error %v) for the goal %s", a.Layer, a.Status, err, p.Format(q.Goal, nil))
				}
			}
		}
	})
}

func TestFlipsAgreeWithBackEnds(t *testing.T) {
	for _, spec := range []string{"check:auto+gini", "check:gini+z3"} {
		t.Run(spec, func(t *testing.T) {
			s, p := open(t, spec), expr.NewPool()
			rapid.Check(t, func(t *rapid.T) {
				p.Reset()
				g := exprtest.New(p, rapid.Uint64().Draw(t, "seed"))
				g.Widths = []int{1, 3, 8, 8, 16, 32}
				input := g.Assignment()
				path := randomPath(p, g, input, 5, 2)
				for i := range path {
					q := solvers.Query{Pool: p, Path: path[:i], Goal: p.Not(path[i]), Current: input, Budget: 5 * solvers.DefaultBudget}
					if _, err := s.Solve(t.Context(), q); err != nil {
						t.Fatal(err)
					}
				}
			})
		})
	}
}
