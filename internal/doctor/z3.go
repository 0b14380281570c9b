package doctor

import (
	"context"
	"errors"
	"fmt"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/solvers"
)

var errWrongAnswer = errors.New("a wrong answer")

func checkZ3(ctx context.Context) Finding {
	switch err := askZ3(ctx); {
	case err == nil:
		return Finding{Name: "Z3", Health: Works, Detail: "answered one query sat and one unsat"}
	case errors.Is(err, errWrongAnswer):
		return Finding{Name: "Z3", Health: Broken, Detail: err.Error(), Remedy: "install another libz3, or search with --solver layers:gini"}
	default:
		return Finding{
			Name: "Z3", Health: Missing, Detail: err.Error(),
			Remedy: "searches work without it; for the hardest queries, apt-get install libz3-dev and build with make",
		}
	}
}

// askZ3 asks whether two numbers are squares modulo 256.
func askZ3(ctx context.Context) error {
	solver, err := solvers.New("z3")
	if err != nil {
		return err
	}
	defer solvers.Close(solver)
	ctx, cancel := context.WithTimeout(ctx, stepLimit)
	defer cancel()
	pool := expr.NewLiteralPool()
	square := pool.Binary(expr.Mul, pool.Var(0, 8), pool.Var(0, 8))
	for number, want := range map[uint64]solvers.Status{169: solvers.Sat, 5: solvers.Unsat} {
		answer, err := solver.Solve(ctx, solvers.Query{Pool: pool, Goal: pool.Binary(expr.Eq, square, pool.Const(number, 8))})
		if err != nil {
			return err
		}
		if answer.Status != want {
			return fmt.Errorf("%w: %v instead of %v", errWrongAnswer, answer.Status, want)
		}
	}
	return nil
}
