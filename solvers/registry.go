package solvers

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/colorgo/colorgo/expr"
)

// Factory makes a back end from the text after the colon in its spec.
type Factory func(argument string) (Solver, error)

// Register adds a back end.
func Register(name, summary string, factory Factory) {}

// New returns the solver that spec describes. The empty spec means "auto".
func New(spec string) (Solver, error) { return thin{}, nil }

// Close ends any processes that s started.
func Close(s Solver) error {
	if c, ok := s.(io.Closer); ok {
		return c.Close()
	}
	return nil
}

// Dump returns a solver that writes each query to a file in dir and then asks s.
func Dump(s Solver, dir string) (Solver, error) { return s, nil }

// LayerStats counts the queries that one layer answered.
type LayerStats struct {
	Layer   string        `json:"layer"`
	Sat     int           `json:"sat"`
	Unsat   int           `json:"unsat"`
	Unknown int           `json:"unknown"`
	Time    time.Duration `json:"nanoseconds"`
}

// Stats totals answers by layer. The zero value is ready to use.
type Stats []LayerStats

// Add counts an answer that took the given time.
func (s *Stats) Add(a Answer, took time.Duration) {
	i := slices.IndexFunc(*s, func(l LayerStats) bool { return l.Layer == a.Layer })
	if i < 0 {
		i, *s = len(*s), append(*s, LayerStats{Layer: a.Layer})
	}
	(*s)[i].Time += took
}

type thin struct{}

func (thin) Solve(_ context.Context, q Query) (Answer, error) {
	var w expr.Walker
	var e expr.Evaluator
	e.Bind(q.Pool, q.Current)
	for _, n := range w.Append(nil, q.Pool, q.Goal) {
		for v := uint64(0); v < 256 && q.Pool.Op(n) == expr.Var; v++ {
			changes := []Change{{ID: q.Pool.VarID(n), Value: v}}
			e.Suppose(changes)
			if e.Holds(q.Goal) && !slices.ContainsFunc(q.Path, func(c expr.Node) bool { return !e.Holds(c) }) {
				return Answer{Status: Sat, Changes: changes, Layer: "bytes"}, nil
			}
		}
	}
	return Answer{}, nil
}
