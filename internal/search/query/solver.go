// Package query goes from a run and a condition to the bytes of an input.
//
// A query frees only a window of input bytes and holds the rest at their values. So an answer is always
// valid for the conditions that it was given, and its [Outcome] says how much an unsat is worth.
package query

import (
	"context"
	"math/bits"
	"time"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/search/schedule"
	"github.com/colorgo/colorgo/internal/trace"
	"github.com/colorgo/colorgo/solvers"
)

const (
	// liftBudget bounds the records in one query.
	liftBudget = 3000
	// maxPoolNodes is when a trace's expressions are dropped, to be lifted again if needed. More would not stay in the processor's cache.
	maxPoolNodes = 1 << 13
	// firstBudget is a solver's work for a first attempt. It doubles as attempts on one edge fail.
	firstBudget = solvers.DefaultBudget / 8
)

// Goal is a condition on the value of an event, to be brought about at that point of the run.
type Goal struct {
	Event     *trace.Event
	Condition Condition
	// Locked lists, sorted, bytes that must keep their values.
	Locked []int32
	// MayShrink allows the input to be cut short. That flips any read, and seldom gains anything.
	MayShrink bool
	// Quick keeps to the condition's own bytes, for a goal that is not worth a second query.
	Quick bool
	// Failures is how often this has been tried in vain, which earns it more of the solver's work.
	Failures uint32
}

// Outcome says how a query ended.
type Outcome uint8

// The outcomes.
const (
	// TooLarge means that it could not be lifted, outgrew memory, or needs too long an input.
	TooLarge Outcome = iota
	Sat
	// UnsatInWindow means that more free bytes might do. UnsatOnPath means that only another path can.
	UnsatInWindow
	UnsatOnPath
	TimedOut
	// Undecided means that the solver gave up with time to spare.
	Undecided
	// Failed means that the solver broke. The FailureLog has its words.
	Failed
)

// Answer is an input made for a goal.
type Answer struct {
	Input   []byte // nil unless the outcome is Sat
	Outcome Outcome
}

// Config is what a Solver works with.
type Config struct {
	Context   context.Context
	Backend   solvers.Solver
	Program   *graph.Program
	MaxLength int
	Clock     *schedule.Clock
	Failures  *FailureLog
	// Observe, if not nil, is told of each query.
	Observe func(block int32, answer *solvers.Answer, took time.Duration)
}

// Solver makes inputs that change one decision of a run. One job owns it.
type Solver struct {
	Config
	// Err is set once the back end has shown itself to be broken.
	Err error

	run    *run.Run
	serial uint64
	pool   *expr.Pool
	lifter trace.Lifter
	dependence

	offsets, focused, events []int32
	focus                    scope // of focused, if its scale is not zero
	growing                  int   // the part whose length the goal may change
	path                     []expr.Node
}

// New returns a solver that has no run yet.
func New(config Config) *Solver {
	config.Backend = loggedSolver{config.Backend, config.Failures}
	s := &Solver{Config: config}
	s.Release()
	return s
}

// Release gives back the memory that the largest trace has taken.
func (s *Solver) Release() {
	*s = Solver{Config: s.Config, Err: s.Err, pool: expr.NewPool()}
	s.firstOutcome = make([]int32, len(s.Program.Blocks))
}

// Close closes the back end.
func (s *Solver) Close() error { return solvers.Close(s.Backend) }

// On turns to a run, which the goals that follow are about.
func (s *Solver) On(r *run.Run) *Solver {
	if s.run != r || s.serial != r.Serial {
		s.run, s.serial = r, r.Serial
		s.reset(&r.Trace)
		s.dropExpressions()
	}
	return s
}

func (s *Solver) dropExpressions() {
	s.pool.Reset()
	s.lifter.Reset(s.trace, s.pool)
	s.focus = scope{}
}

// ValueOf returns what a label would be on the input of the last answer, or false if that cannot be told.
func (s *Solver) ValueOf(label trace.Label, input []byte) (uint64, bool) {
	node := s.lifter.Lift(label)
	if node == 0 {
		return 0, false
	}
	model := s.lifter.Current().Clone()
	for _, offset := range run.ChangedBytes(nil, s.trace.Input, input) {
		model.Set(trace.ByteVar(int(offset)), uint64(input[offset]))
	}
	return s.pool.Eval(node, model), true
}

// Lift returns, for a Condition, the expression of a label, or a constant in place of no label or of one that is too large.
func (s *Solver) Lift(label trace.Label, constant uint64, width int) expr.Node {
	if node := s.lifter.Lift(label); node != 0 && s.pool.Width(node) == width {
		return node
	}
	return s.pool.Const(constant, width)
}

func outcomeOf(answer solvers.Answer, err error) Outcome {
	switch {
	case err != nil:
		return Failed
	case answer.Status == solvers.Sat:
		return Sat
	case answer.Status == solvers.Unsat:
		return UnsatInWindow
	case answer.Reason == solvers.TimeOut:
		return TimedOut
	case answer.Reason == solvers.MemOut:
		return TooLarge
	}
	return Undecided
}

func (s *Solver) query(wanted Goal, path []expr.Node, goal expr.Node) Answer {
	const mostDoublings, workPerQuery = 10, 100
	budget := firstBudget << min(bits.Len32(wanted.Failures/4), mostDoublings)
	block, began := s.run.Path[wanted.Event.Step], time.Now()
	answer, err := s.Backend.Solve(s.Context, solvers.Query{Pool: s.pool, Path: path, Goal: goal, Current: s.lifter.Current(), Budget: budget})
	if s.Observe != nil {
		s.Observe(block, &answer, time.Since(began))
	}
	s.Clock.Charge(int(answer.Work)+workPerQuery, schedule.CostPerWorkUnit)
	if err != nil {
		s.Failures.addLost(err, block)
		s.Err = s.Failures.Broken(hopelessFailures)
	}
	if outcome := outcomeOf(answer, err); outcome != Sat {
		return Answer{Outcome: outcome}
	}
	input := s.lifter.Apply(answer)
	if len(input) > s.MaxLength {
		return Answer{Outcome: TooLarge}
	}
	if input == nil {
		input = []byte{}
	}
	return Answer{Input: input, Outcome: Sat}
}
