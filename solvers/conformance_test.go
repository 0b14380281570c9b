package solvers_test

import (
	"errors"
	"os/exec"
	"strings"
	"testing"

	"github.com/colorgo/colorgo/solvers"
	"github.com/colorgo/colorgo/solvers/solvertest"
)

// programs lists the outside programs that the tests' specs can name.
var programs = map[string]string{"smtlib:z3": "z3", "cvc5": "cvc5", "cadical": "cadical"}

// open returns the solver for spec. Only a missing outside program skips the test, and Z3's library counts as one.
func open(t testing.TB, spec string) solvers.Solver {
	t.Helper()
	for word, program := range programs {
		if _, err := exec.LookPath(program); strings.Contains(spec, word) && errors.Is(err, exec.ErrNotFound) {
			t.Skip(err)
		}
	}
	if !builtWithZ3 && (spec == "z3" || strings.HasSuffix(spec, "+z3")) {
		t.Skip("built without libz3")
	}
	s, err := solvers.New(spec)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := solvers.Close(s); err != nil {
			t.Error(err)
		}
	})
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
