//go:build z3 && cgo

package solvers

import (
	"context"
	"fmt"
	"time"

	"github.com/colorgo/colorgo/bitblast"
	"github.com/colorgo/colorgo/expr"
)

const (
	// Z3 takes up to about 15 µs and 3 kB to bit-blast a gate.
	maxAwaitedGates   = 10_000
	maxInProcessGates = 100_000
)

// z3Solver chooses where Z3 runs. While it rewrites and bit-blasts, Z3 heeds neither an interrupt nor
// its rlimit. So only a small query is waited for: a larger one can be left behind on a goroutine,
// and the largest go to a process, which can be ended.
type z3Solver struct {
	local   *z3Context
	process *processSolver
	// leftBehind, if not nil, is closed when the last query that was left behind has ended.
	leftBehind chan struct{}

	slicer  slicer
	factors map[expr.Node]int
}

func newZ3() (Solver, error) {
	return &z3Solver{local: new(z3Context), process: newZ3Process(), factors: make(map[expr.Node]int)}, nil
}

func (s *z3Solver) Close() error { return s.process.Close() }

func (s *z3Solver) Solve(ctx context.Context, q Query) (Answer, error) {
	select {
	case <-s.leftBehind:
		s.leftBehind = nil
	default:
	}
	switch gates := s.gates(&q); {
	case gates <= maxAwaitedGates, gates <= maxInProcessGates && ctx.Done() == nil:
		return s.local.Solve(ctx, q)
	case gates <= maxInProcessGates && s.leftBehind == nil:
		return s.solveAside(ctx, isolate(q))
	}
	return s.process.Solve(ctx, q)
}

// gates estimates the size of a query's circuit, up to just beyond maxInProcessGates.
func (s *z3Solver) gates(q *Query) (gates int) {
	clear(s.factors)
	for _, n := range s.slicer.load(q) {
		cost := bitblast.Cost(q.Pool, n) + q.Pool.Width(n)/8
		if args := q.Pool.Args(n); q.Pool.Op(n) == expr.Mul {
			// Z3 flattens nested products, and so loses their sharing.
			left, right := max(1, s.factors[args[0]]), max(1, s.factors[args[1]])
			s.factors[n] = left + right
			cost *= min(left, right)
		}
		if gates += cost; gates > maxInProcessGates {
			break
		}
	}
	return gates
}

func (s *z3Solver) solveAside(ctx context.Context, q Query) (Answer, error) {
	var a Answer
	var err error
	start, local, done := time.Now(), s.local, make(chan struct{})
	go func() {
		defer close(done)
		defer func() {
			if r := recover(); r != nil {
				err = fmt.Errorf("panic: %v", r)
			}
		}()
		a, err = local.Solve(ctx, q)
	}()
	select {
	case <-done:
		return a, err
	case <-ctx.Done():
	}
	select {
	case <-done:
		return a, err
	case <-time.After(2 * cancelGrace):
		s.local, s.leftBehind = new(z3Context), done
		return Answer{Reason: TimeOut, Work: workSince(start)}, nil
	}
}
