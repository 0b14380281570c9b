//go:build z3 && cgo

package solvers

import (
	"context"
	"math"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/aclements/go-z3/z3"

	"github.com/colorgo/colorgo/solvers/internal/libz3"
)

const (
	// workPerResource converts a budget into Z3's own repeatable measure, its rlimit.
	workPerResource = 50
	// cancelGrace lets a query that has lost a race finish, since interrupting costs the context.
	cancelGrace = 20 * time.Millisecond
	// interruptPeriod repeats an interrupt, which Z3 misses between two calls.
	interruptPeriod = 5 * time.Millisecond
	// incrementalTrial is what a query may spend before it is solved afresh, with Z3's preprocessing.
	incrementalTrial = 100 * DefaultBudget
)

// z3Solver keeps one context and one solver, started on first use, and asks between a push and a pop.
type z3Solver struct {
	context *z3.Context
	solver  *z3.Solver
	encoder z3Encoder
	limit   uint
}

func newZ3() (Solver, error) { return new(z3Solver), nil }

func (s *z3Solver) Solve(ctx context.Context, q Query) (a Answer, err error) {
	if s.context == nil {
		if err := libz3.Load(); err != nil {
			return Answer{}, err
		}
		s.context = z3.NewContext(nil)
		s.solver, s.encoder = z3.NewSolver(s.context), z3Encoder{context: s.context}
	}
	start, intact := time.Now(), false
	finish := interruptWhenDone(ctx, s.context)
	defer func() {
		// After an interrupt Z3 has been seen to give wrong answers, and its errors are panics.
		if interrupted := finish(); interrupted {
			_ = recover()
			a, intact = Answer{}, false
		}
		if a.Work = workSince(start); q.Budget > 0 {
			a.Work = min(a.Work, q.Budget)
		}
		if !intact {
			*s = z3Solver{}
			runtime.GC() // only finalizers free a context, and Go cannot see how large it is
		}
	}()
	a, intact = s.solve(ctx, q), true
	return a, nil
}

func (s *z3Solver) solve(ctx context.Context, q Query) Answer {
	trial := incrementalTrial
	if q.Budget > 0 {
		trial = min(trial, q.Budget)
	}
	s.solver.Push()
	a := s.check(ctx, s.solver, q, trial)
	s.solver.Pop()
	if a.Status != Unknown || trial == q.Budget || ctx.Err() != nil {
		return a
	}
	return s.check(ctx, z3.NewSolver(s.context), q, max(0, q.Budget-trial))
}

func (s *z3Solver) check(ctx context.Context, solver *z3.Solver, q Query, budget Budget) Answer {
	if limit := uint(min((budget+workPerResource-1)/workPerResource, math.MaxInt32)); limit != s.limit {
		s.limit = limit
		s.context.Config().SetUint("rlimit", limit)
	}
	s.encoder.begin(q.Pool)
	for _, condition := range q.Conditions() {
		encoded, ok := s.encoder.condition(ctx, condition)
		if !ok {
			return Answer{}
		}
		solver.Assert(encoded)
	}
	switch sat, err := solver.Check(); {
	case err != nil:
		return Answer{}
	case sat:
		return Answer{Status: Sat, Changes: s.encoder.changes(solver.Model())}
	}
	return Answer{Status: Unsat}
}

// interruptWhenDone stops Z3 when ctx ends. finish calls that off, and reports whether it was too late.
func interruptWhenDone(ctx context.Context, z *z3.Context) (finish func() bool) {
	if ctx.Done() == nil {
		return func() bool { return false }
	}
	var interrupted atomic.Bool
	finished, stopped := make(chan struct{}), make(chan struct{})
	spare := context.AfterFunc(ctx, func() {
		defer close(stopped)
		wait := time.Duration(0)
		if ctx.Err() == context.Canceled {
			wait = cancelGrace
		}
		for ; ; wait = interruptPeriod {
			select {
			case <-finished:
				return
			case <-time.After(wait):
				interrupted.Store(true)
				z.Interrupt()
			}
		}
	})
	return func() bool {
		if close(finished); !spare() {
			<-stopped
		}
		return interrupted.Load()
	}
}
