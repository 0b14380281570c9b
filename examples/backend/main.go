// Command backend is colorgo with one more solver: "onebyte", which tries every value of each input byte.
//
//	go run ./examples/backend solve --solver onebyte query.smt2
package main

import (
	"context"
	"slices"

	"github.com/colorgo/colorgo/cmd"
	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/solvers"
)

type oneByte struct{ eval expr.Evaluator }

func (s *oneByte) Solve(ctx context.Context, q solvers.Query) (solvers.Answer, error) {
	s.eval.Bind(q.Pool, q.Current)
	conditions := q.Conditions()
	fails := func(condition expr.Node) bool { return !s.eval.Holds(condition) }
	for _, v := range q.Vars() {
		for value := uint64(0); value < 256 && ctx.Err() == nil; value++ {
			changes := []solvers.Change{{ID: q.Pool.VarID(v), Value: value}}
			if s.eval.Suppose(changes); !slices.ContainsFunc(conditions, fails) {
				return solvers.Answer{Status: solvers.Sat, Changes: changes}, nil
			}
		}
	}
	return solvers.Answer{Status: solvers.Unknown}, nil // two bytes together might do it
}

func init() {
	solvers.Register("onebyte", "tries every value of each byte", func(string) (solvers.Solver, error) {
		return new(oneByte), nil
	})
}

func main() { cmd.Main() }
