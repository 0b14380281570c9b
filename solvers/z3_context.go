//go:build z3 && cgo

package solvers

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"strings"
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

// z3Context keeps one context and one solver, started on first use, and asks between a push and a pop.
type z3Context struct {
	context *z3.Context
	solver  *z3.Solver
	encoder z3Encoder
	limit   uint
}

func (s *z3Context) start() error {
	if s.context != nil {
		return nil
	}
	if err := libz3.Load(); err != nil {
		return err
	}
	s.context, s.limit = z3.NewContext(nil), 0
	s.solver, s.encoder = z3.NewSolver(s.context), z3Encoder{context: s.context}
	return nil
}

func (s *z3Context) Solve(ctx context.Context, q Query) (a Answer, err error) {
	if err := s.start(); err != nil {
		return Answer{}, err
	}
	start, intact := time.Now(), false
	finish := interruptWhenDone(ctx, s.context)
	defer func() {
		// After an interrupt Z3 has been seen to give wrong answers, and its errors are panics.
		if interrupted := finish(); interrupted {
			_ = recover()
			a, err, intact = Answer{Reason: TimeOut}, nil, false
		}
		if a.Work = workSince(start); q.Budget > 0 {
			a.Work = min(a.Work, q.Budget)
		}
		if !intact {
			s.context, s.solver, s.encoder = nil, nil, z3Encoder{}
			runtime.GC() // only finalizers free a context, and Go cannot see how large it is
		}
	}()
	a, err = s.solve(ctx, q)
	intact = err == nil
	return a, err
}

func (s *z3Context) solve(ctx context.Context, q Query) (Answer, error) {
	trial := incrementalTrial
	if q.Budget > 0 {
		trial = min(trial, q.Budget)
	}
	s.solver.Push()
	a, err := s.check(ctx, s.solver, q, trial)
	s.solver.Pop()
	if err != nil || a.Reason != TimeOut || trial == q.Budget || ctx.Err() != nil {
		return a, err
	}
	return s.check(ctx, z3.NewSolver(s.context), q, max(0, q.Budget-trial))
}

func (s *z3Context) check(ctx context.Context, solver *z3.Solver, q Query, budget Budget) (Answer, error) {
	if limit := uint(min((budget+workPerResource-1)/workPerResource, math.MaxInt32)); limit != s.limit {
		s.limit = limit
		s.context.Config().SetUint("rlimit", limit)
	}
	s.encoder.begin(q.Pool)
	for _, condition := range q.Conditions() {
		encoded, ok := s.encoder.condition(ctx, condition)
		if !ok {
			return Answer{Reason: TimeOut}, nil
		}
		solver.Assert(encoded)
	}
	switch sat, err := solver.Check(); {
	case err != nil && strings.Contains(err.Error(), "memory"):
		return Answer{Reason: MemOut}, nil
	case err != nil && budget > 0: // Z3 decides bit vectors, and its words for a spent rlimit vary
		return Answer{Reason: TimeOut}, nil
	case err != nil:
		return Answer{}, fmt.Errorf("it gave up: %w", err)
	case sat:
		return Answer{Status: Sat, Changes: s.encoder.changes(solver.Model())}, nil
	}
	return Answer{Status: Unsat}, nil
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
