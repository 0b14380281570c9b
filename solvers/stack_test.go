package solvers_test

import (
	"slices"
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
	asked, found := 0, make([]int, len(stacks))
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
			asked++
			for j, s := range stacks {
				a, err := s.Solve(t.Context(), q)
				if a.Status == solvers.Unsat || err != nil || a.Failures != nil {
					t.Fatalf("%s says %v (errors %v, %v) for the goal %s", a.Layer, a.Status, err, a.Failures, p.Format(q.Goal, nil))
				}
				if a.Status == solvers.Sat {
					found[j]++
				}
			}
		}
	})
	if t.Logf("of %d models, the stacks found %v", asked, found); slices.Min(found) < asked/2 {
		t.Error("too few for the test to mean much")
	}
}

func TestFlipsAgreeWithGini(t *testing.T) {
	for _, spec := range []string{"auto", "z3"} {
		t.Run(spec, func(t *testing.T) {
			s, gini, p := open(t, spec), open(t, "gini"), expr.NewPool()
			asked, compared := 0, 0
			rapid.Check(t, func(r *rapid.T) {
				p.Reset()
				g := exprtest.New(p, rapid.Uint64().Draw(r, "seed"))
				g.Widths = []int{1, 3, 8, 8, 16, 32}
				input := g.Assignment()
				path := randomPath(p, g, input, 5, 2)
				for i := range path {
					q := solvers.Query{Pool: p, Path: path[:i], Goal: p.Not(path[i]), Current: input, Budget: 5 * solvers.DefaultBudget}
					a, b := solve(t, s, q), solve(t, gini, q)
					if asked++; a.Status == solvers.Unknown || b.Status == solvers.Unknown {
						continue
					}
					if compared++; a.Status != b.Status {
						r.Fatalf("%s says %v and gini %v for the goal %s", a.Layer, a.Status, b.Status, p.Format(q.Goal, nil))
					}
				}
			})
			if t.Logf("both decided %d of %d queries", compared, asked); compared < asked*8/10 {
				t.Error("too few for the test to mean much")
			}
		})
	}
}
