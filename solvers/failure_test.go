package solvers_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/solvers"
)

// script returns a command that runs body in sh.
func script(t *testing.T, body string) string {
	path := filepath.Join(t.TempDir(), "solver.sh")
	if err := os.WriteFile(path, []byte(body), 0o666); err != nil {
		t.Fatal(err)
	}
	return "sh " + path
}

// replying is an SMT-LIB solver that has one answer to each of two commands.
func replying(verdict, values string) string {
	return fmt.Sprintf(`while read -r line; do case $line in "(check-sat)") echo '%s';; "(get-value"*) echo '%s';; esac; done`, verdict, values)
}

func TestAProcessThatFailsIsNamedAndQuoted(t *testing.T) {
	for _, c := range []struct{ kind, body, want string }{
		{"smtlib", "echo no licence >&2; exit 3", "exit status 3 (it said: no licence)"},
		{"smtlib", "kill -SEGV $$", "segmentation fault"},
		{"smtlib", replying(`(error "no such logic")`, ""), `(error "no such logic")`},
		{"smtlib", replying("sat", "((v0 #x00))"), solvers.ErrWrongModel.Error()},
		{"smtlib", replying("sat", "(oops)"), "unexpected response (oops)"},
		{"dimacs", "echo no licence; exit 3", "exit status 3 (it said: no licence)"},
		{"dimacs", "echo s SATISFIABLE; exit 10", solvers.ErrWrongModel.Error()},
		{"dimacs", "echo s CONFUSED", `unexpected status "CONFUSED"`},
	} {
		spec := c.kind + ":" + script(t, c.body)
		for _, outer := range []string{spec, "check:gini+" + spec} {
			a, err := open(t, outer).Solve(t.Context(), easy())
			failure, _ := errors.AsType[*solvers.Error](err)
			if a.Status != solvers.Unknown || a.Reason != "" || failure == nil || failure.Solver != spec || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s: got %+v and the error %v", c.body, a, err)
			}
		}
	}
}

func TestUnknownHasItsReason(t *testing.T) {
	for verdict, want := range map[string]solvers.Reason{"unknown": solvers.Incomplete, "timeout": solvers.TimeOut, "memout": solvers.MemOut} {
		if a := solve(t, open(t, "smtlib:"+script(t, replying(verdict, ""))), easy()); a.Status != solvers.Unknown || a.Reason != want {
			t.Errorf("%s: got %+v", verdict, a)
		}
	}
}

func TestComplaintsDoNotBlockALongQuery(t *testing.T) {
	q := easy()
	for id := range uint32(5000) {
		q.Path = append(q.Path, q.Pool.Var(id+1, 1))
	}
	s := open(t, "smtlib:"+script(t, `while read -r line; do echo "(error \"cannot read $line\")"; done`))
	if _, err := s.Solve(t.Context(), q); err == nil || !strings.Contains(err.Error(), "cannot read") {
		t.Errorf("got the error %v", err)
	}
}

func TestASlowFailureIsNotTakenForTimeOuts(t *testing.T) {
	for _, kind := range []string{"smtlib:", "dimacs:"} {
		s, q := open(t, kind+script(t, "sleep 0.15; echo no licence >&2")), easy()
		q.Budget = 1
		var err error
		for tries := 0; err == nil && tries < 10; tries++ {
			_, err = s.Solve(t.Context(), q)
		}
		if err == nil || !strings.Contains(err.Error(), "no licence") {
			t.Errorf("%s got the error %v", kind, err)
		}
	}
}

func TestAStoppedScriptLeavesNoSolverRunning(t *testing.T) {
	if lists, _ := filepath.Glob("/proc/self/task/*/children"); lists == nil {
		t.Log("this kernel does not list children, so only the script itself is ended")
		return
	}
	for _, kind := range []string{"smtlib:", "dimacs:"} {
		pipe := filepath.Join(t.TempDir(), "pipe")
		if err := syscall.Mkfifo(pipe, 0o666); err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		ended := make(chan error)
		go func() { // the pipe is open for as long as the script's child lives
			file, err := os.Open(pipe)
			if cancel(); err == nil {
				_, err = io.ReadAll(file)
				file.Close()
			}
			ended <- err
		}()
		a, err := open(t, kind+script(t, "(exec sleep 900 >"+pipe+"); exit")).Solve(ctx, easy())
		if err := errors.Join(err, <-ended); err != nil || a.Reason != solvers.TimeOut {
			t.Errorf("%s got %+v and the error %v", kind, a, err)
		}
	}
}

func TestARaceTellsOfItsLosers(t *testing.T) {
	for spec, want := range map[string]string{
		"race:auto+faulty:panic":            "solver faulty:panic: panic: out of ideas",
		"race:faulty:unsat+faulty:late-sat": "solvers disagree: faulty says unsat and faulty says sat",
	} {
		s, err := solvers.New(spec)
		if err != nil {
			t.Fatal(err)
		}
		a, err := s.Solve(t.Context(), easy())
		told := errors.Join(append(a.Failures, solvers.Close(s))...)
		if a.Status == solvers.Unknown || err != nil || told == nil || !strings.Contains(told.Error(), want) {
			t.Errorf("%s: got %v, the error %v and the failures %v", spec, a.Status, err, told)
		}
	}
}

func TestFloatsDoNotExcuseEveryWrongModel(t *testing.T) {
	q := easy()
	q.Path = []expr.Node{q.Pool.Binary(expr.FLt, q.Pool.Const(0, 64), q.Pool.Var(1, 64))}
	if _, err := open(t, "faulty:sat").Solve(t.Context(), q); !errors.Is(err, solvers.ErrWrongModel) {
		t.Errorf("with a false condition on integers, got the error %v", err)
	}
	q.Goal = 0
	if a := solve(t, open(t, "faulty:sat"), q); a.Reason != solvers.Incomplete {
		t.Errorf("with only floats, got %+v", a)
	}
}

func TestTheDeadlineCoversEvaluation(t *testing.T) {
	const width = 1 << 20
	p := expr.NewPool()
	first := p.Binary(expr.UDiv, p.Not(p.Var(0, width)), p.Const(1_000_003, width))
	n := first
	for range 100_000 {
		n = p.Binary(expr.Xor, first, p.Binary(expr.Mul, n, n))
	}
	s := open(t, "auto")
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if a, err := s.Solve(ctx, solvers.Query{Pool: p, Goal: p.Binary(expr.Eq, n, p.Var(1, width))}); a.Reason != solvers.TimeOut || err != nil {
		t.Errorf("got %+v and the error %v", a, err)
	}
	if a := solve(t, s, solvers.Query{Pool: p, Goal: p.Var(2, 1)}); a.Status != solvers.Sat {
		t.Errorf("the next query gives %+v", a)
	}
}
