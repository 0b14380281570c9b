package solvers_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/solvers"
)

// faulty misbehaves on its first query in the way that it names, and then answers Unknown.
type faulty struct{ fault string }

func (f *faulty) Solve(ctx context.Context, _ solvers.Query) (solvers.Answer, error) {
	fault := f.fault
	switch f.fault = ""; fault {
	case "panic":
		panic("out of ideas")
	case "sat":
		return solvers.Answer{Status: solvers.Sat}, nil
	case "unsat":
		return solvers.Answer{Status: solvers.Unsat}, nil
	case "late-sat":
		<-ctx.Done()
		return solvers.Answer{Status: solvers.Sat, Changes: []solvers.Change{{ID: 0, Value: 7}}}, nil
	case "hang":
		<-ctx.Done()
	}
	return solvers.Answer{}, nil
}

func init() {
	solvers.Register("faulty", "misbehaves", func(fault string) (solvers.Solver, error) { return &faulty{fault}, nil })
}

func easy() solvers.Query {
	p := expr.NewPool()
	return solvers.Query{Pool: p, Goal: p.Binary(expr.Eq, p.Var(0, 8), p.Const(7, 8))}
}

func TestAFaultCostsOneQuery(t *testing.T) {
	for spec, want := range map[string]string{
		"faulty:panic":            "panic: out of ideas",
		"faulty:sat":              solvers.ErrWrongModel.Error(),
		"check:auto+faulty:unsat": "solvers disagree: bytes says sat and faulty says unsat",
	} {
		s := open(t, spec)
		if a, err := s.Solve(t.Context(), easy()); a.Status != solvers.Unknown || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v and error %v", spec, a.Status, err)
		}
		solve(t, s, easy())
	}
}

func TestRaceStopsItsLosers(t *testing.T) {
	s := open(t, "race:faulty:hang+gini")
	if a := solve(t, s, easy()); a.Status != solvers.Sat || a.Layer != "gini" {
		t.Errorf("got %+v", a)
	}
}

func TestADeadProcessIsStartedAgain(t *testing.T) {
	script := filepath.Join(t.TempDir(), "solver.sh")
	body := `if mkdir "$0.ran" 2>/dev/null; then echo "no licence" >&2; exit 3; fi
		while read -r line; do [ "$line" = "(check-sat)" ] && echo unknown; done`
	if err := os.WriteFile(script, []byte(body), 0o666); err != nil {
		t.Fatal(err)
	}
	s := open(t, "smtlib:sh "+script)
	if _, err := s.Solve(t.Context(), easy()); err == nil || !strings.Contains(err.Error(), "no licence") {
		t.Errorf("got the error %v", err)
	}
	solve(t, s, easy())
}

func TestBadSpecsAndQueries(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for spec, want := range map[string]string{
		"yices":        `unknown solver "yices": choose from auto, gini, z3,`,
		"cvc5":         "sudo apt-get install cvc5",
		"dimacs:":      `name a command, as in "dimacs:cadical"`,
		"auto:cache":   `cannot switch off "cache"`,
		"gini:fast":    "takes no argument",
		"race:gini":    "name two or more solvers",
		"check:gini+x": `unknown solver "x"`,
	} {
		if _, err := solvers.New(spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got the error %v", spec, err)
		}
	}
	q := easy()
	q.Goal = q.Pool.Var(0, 8)
	if _, err := open(t, "auto").Solve(t.Context(), q); err == nil || errors.Is(err, solvers.ErrWrongModel) {
		t.Errorf("a goal of 8 bits gives the error %v", err)
	}
}

func TestDumpersShareAFolder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "queries")
	for range 2 {
		s, err := solvers.Dump(open(t, "auto"), dir)
		if err != nil {
			t.Fatal(err)
		}
		q := easy()
		solve(t, s, q)
		solve(t, s, q)
		solve(t, s, easy())
	}
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	if len(files) != 6 || filepath.Base(files[5]) != "001-0000002-00000003.smt2" {
		t.Errorf("got %v", files)
	}
}
