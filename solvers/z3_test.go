//go:build z3 && cgo

package solvers_test

import (
	"testing"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/solvers"
)

const builtWithZ3 = true

// The widths take a query to each place where Z3 runs.
func TestZ3DecidesQueriesOfEverySize(t *testing.T) {
	s := open(t, "z3")
	for _, width := range []int{16, 64, 512} {
		p := expr.NewPool()
		x, y := p.Var(3, width), p.Var(9, width)
		q := solvers.Query{Pool: p, Path: []expr.Node{p.Binary(expr.Eq, x, p.Const(4, width)), p.Binary(expr.Eq, y, p.Const(8, width))}}
		for product, want := range map[uint64]solvers.Status{32: solvers.Sat, 33: solvers.Unsat} {
			q.Goal = p.Binary(expr.Eq, p.Binary(expr.Mul, x, y), p.Const(product, width))
			if a := solve(t, s, q); a.Status != want || a.Layer != "z3" {
				t.Errorf("%d bits: %s says %v, want %v", width, a.Layer, a.Status, want)
			}
		}
	}
}
