package solvers

import (
	"context"
	"slices"
	"time"

	"github.com/colorgo/colorgo/expr"
)

// Solver decides queries. It belongs to one goroutine at a time.
type Solver interface {
	// Solve reports Sat, Unsat or Unknown. A spent budget or an expired context gives Unknown.
	// An error means that the solver itself broke; it can still be asked the next query.
	Solve(ctx context.Context, q Query) (Answer, error)
}

// Query asks for values under which Goal and all of Path hold. Each is a 1-bit expression.
type Query struct {
	// Pool holds the expressions. A solver may add nodes to it.
	Pool *expr.Pool
	// Path normally holds under Current. That makes solving faster, but is never assumed.
	Path []expr.Node
	// Goal is the condition to bring about. Zero means true.
	Goal expr.Node
	// Current is where solving starts, and what a model stays close to. Nil means all zeros.
	Current *expr.Assignment
	// Budget bounds the work. Zero leaves only the context's deadline.
	Budget Budget
}

// Budget is an amount of work. A unit is roughly ten nanoseconds of a current processor.
type Budget int64

// DefaultBudget, about two milliseconds, suits the first attempt at a query.
const DefaultBudget Budget = 200_000

const unitTime = 10 * time.Nanosecond

// duration is for back ends that cannot count their work.
func (b Budget) duration() time.Duration { return time.Duration(min(b, 1<<56)) * unitTime }

// Status is a verdict on a query.
type Status uint8

// The verdicts.
const (
	Unknown Status = iota
	Sat
	Unsat
)

// String returns the verdict as SMT-LIB spells it.
func (s Status) String() string {
	switch s {
	case Sat:
		return "sat"
	case Unsat:
		return "unsat"
	}
	return "unknown"
}

// Reason says why a query that no back end broke on is Unknown, as SMT-LIB spells it.
type Reason string

// The reasons.
const (
	// TimeOut means that the budget was spent or the context ended.
	TimeOut Reason = "timeout"
	// MemOut means that the query is too large for a bound on memory.
	MemOut Reason = "memout"
	// Incomplete means that the back end gave up with time to spare.
	Incomplete Reason = "incomplete"
)

// Error is how a solver from [New] tells the failure of a back end: it broke, gave a wrong model, or was contradicted.
type Error struct {
	Solver string // its spec
	Err    error
}

func (e *Error) Error() string { return "solver " + e.Solver + ": " + e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Change is a new value for one variable.
type Change = expr.Change

// Answer is the result of a query.
type Answer struct {
	Status Status
	// Changes turn the query's Current into a model, if Status is Sat. They list only the
	// variables that differ, in rising order of id, and belong to the caller.
	Changes []Change
	// Layer names the layer or back end that answered.
	Layer string
	// Work is how much of the budget was used.
	Work Budget
	// Reason explains Unknown, unless an error does. A back end may leave it for [New] to fill in.
	Reason Reason
	// Failures holds the errors of back ends that did not cost the answer, since another gave it. In a race,
	// they may be about an earlier query, and those that no answer has carried are the error of [Close].
	Failures []error
}

// Conditions returns, in a new slice, the path and then the goal.
func (q Query) Conditions() []expr.Node {
	all := append(make([]expr.Node, 0, len(q.Path)+1), q.Path...)
	if q.Goal != 0 {
		all = append(all, q.Goal)
	}
	return all
}

// Vars returns the variables that the query depends on.
func (q Query) Vars() []expr.Node {
	var w expr.Walker
	var nodes []expr.Node
	for _, condition := range q.Conditions() {
		nodes = w.Append(nodes, q.Pool, condition)
	}
	return slices.DeleteFunc(nodes, func(n expr.Node) bool { return q.Pool.Op(n) != expr.Var })
}

// holds reports whether the query is true for the evaluator.
func (q *Query) holds(e *expr.Evaluator) bool {
	if q.Goal != 0 && !e.Holds(q.Goal) {
		return false
	}
	return !slices.ContainsFunc(q.Path, func(condition expr.Node) bool { return !e.Holds(condition) })
}

// poolVersion tells when what is remembered about nodes has gone stale.
type poolVersion struct {
	pool       *expr.Pool
	generation uint64
}

// update moves on to the present state of pool, and reports whether that is a new one.
func (v *poolVersion) update(pool *expr.Pool) bool {
	previous := *v
	*v = poolVersion{pool, pool.Generation()}
	return *v != previous
}
