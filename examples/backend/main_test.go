package main

import (
	"testing"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/solvers"
	"github.com/colorgo/colorgo/solvers/solvertest"
)

func TestConformance(t *testing.T) { solvertest.Run(t, "onebyte", solvertest.Sound) }

func TestFindsAByte(t *testing.T) {
	solver, err := solvers.New("onebyte")
	if err != nil {
		t.Fatal(err)
	}
	p := expr.NewPool()
	a, err := solver.Solve(t.Context(), solvers.Query{Pool: p, Goal: p.Binary(expr.Eq, p.Var(4, 8), p.Const('x', 8))})
	if err != nil || a.Layer != "onebyte" || len(a.Changes) != 1 || a.Changes[0].Value != 'x' {
		t.Errorf("got %+v, error %v", a, err)
	}
}
