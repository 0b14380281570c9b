package search

import (
	"math/bits"
	"time"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/solvers"
)

// queryOutcome says how a query ended.
type queryOutcome uint8

const (
	// queryTooLarge means that it could not be lifted, outgrew memory, or needs too long an input.
	queryTooLarge queryOutcome = iota
	querySat
	queryUnsat
	queryTimedOut
	// queryUndecided means that the solver gave up with time to spare.
	queryUndecided
	// queryFailed means that the solver broke. The search's failureLog has its words.
	queryFailed
)

func outcomeOf(answer solvers.Answer, err error) queryOutcome {
	switch {
	case err != nil:
		return queryFailed
	case answer.Status == solvers.Sat:
		return querySat
	case answer.Status == solvers.Unsat:
		return queryUnsat
	case answer.Reason == solvers.TimeOut:
		return queryTimedOut
	case answer.Reason == solvers.MemOut:
		return queryTooLarge
	}
	return queryUndecided
}

func (f *flipper) query(wanted wish, path []expr.Node, goal expr.Node) flip {
	const mostDoublings = 10
	budget := firstBudget << min(bits.Len32(wanted.failures/4), mostDoublings)
	began := time.Now()
	answer, err := f.solver.Solve(f.w.ctx, solvers.Query{Pool: f.pool, Path: path, Goal: goal, Current: f.lifter.Current(), Budget: budget})
	f.w.spent.solveTime.Add(int64(time.Since(began)))
	f.w.spent.queries.Add(1)
	if took := time.Since(began); logging && took > time.Millisecond {
		f.w.log(nil, "slow query at %s: %v in %v by %s, budget %d", f.w.places(f.blockOf(wanted)), answer.Status, took, answer.Layer, budget)
	}
	f.w.clock.charge(int(answer.Work)+100, costPerWorkUnit)
	if err != nil {
		f.w.solverFailures.addLost(err, f.blockOf(wanted))
		f.w.check(f.w.solverFailures.broken(hopelessFailures))
	}
	if outcome := outcomeOf(answer, err); outcome != querySat {
		return flip{outcome: outcome}
	}
	input := f.lifter.Apply(answer)
	if len(input) > f.w.options.MaxLength {
		return flip{outcome: queryTooLarge}
	}
	if input == nil {
		input = []byte{}
	}
	return flip{input: input, outcome: querySat}
}

func (f *flipper) blockOf(wanted wish) int32 { return f.trace.Path[wanted.event.Step] }
