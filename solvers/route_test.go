package solvers

import (
	"context"
	"errors"
	"testing"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/solvers/internal/work"
)

type fixed struct {
	answer Answer
	err    error
}

func (f fixed) Solve(context.Context, Query) (Answer, error) { return f.answer, f.err }

func TestRoutesKeepEachFailure(t *testing.T) {
	broke := errors.New("broke")
	ask := func(first, second fixed) (Answer, error) {
		var meter work.Meter
		meter.Start(t.Context(), 0)
		routes := []route{{solver: newGuard("first", first), trial: 1}, {solver: newGuard("second", second)}}
		return solveByRoutes(t.Context(), routes, Query{Pool: expr.NewPool()}, 0, &meter)
	}
	refutes := fixed{answer: Answer{Status: Unsat}}
	if a, err := ask(fixed{err: broke}, refutes); a.Status != Unsat || err != nil || !errors.Is(errors.Join(a.Failures...), broke) {
		t.Errorf("a failure and then an answer: got %+v, error %v", a, err)
	}
	if _, err := ask(fixed{err: broke}, fixed{answer: Answer{Reason: TimeOut}}); err == nil || err.Error() != "solver first: broke" {
		t.Errorf("a failure and then a time-out: got the error %v", err)
	}
	if a, err := ask(fixed{answer: Answer{Reason: MemOut}}, refutes); a.Status != Unsat || err != nil {
		t.Errorf("too large for the first: got %+v, error %v", a, err)
	}
}
