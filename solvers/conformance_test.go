package solvers_test

import (
	"testing"

	"github.com/colorgo/colorgo/solvers"
	"github.com/colorgo/colorgo/solvers/solvertest"
)

// open returns the solver for spec, and skips the test if its back end is not installed.
func open(t testing.TB, spec string) solvers.Solver {
	t.Helper()
	s, err := solvers.New(spec)
	if err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { solvers.Close(s) })
	return s
}

func TestConformance(t *testing.T) {
	for _, spec := range []string{
		"auto", "gini", "z3", "smtlib:z3 -in", "cvc5", "cadical", "layers:cadical",
		"race:auto+gini", "race:gini+z3", "check:auto+gini", "auto:-gini:-z3", "auto:-cdcl:-z3",
		"auto:-bytes:-ranges:-invert:-cuts:-cache:-enumerate:-search:-z3", "auto:-slice:-ranges",
	} {
		t.Run(spec, func(t *testing.T) {
			open(t, spec)
			solvertest.Run(t, spec, solvertest.Complete)
		})
	}
	t.Run("word level alone", func(t *testing.T) { solvertest.Run(t, "auto:-cdcl:-gini:-z3", solvertest.Sound) })
}
