package solvers

import (
	"context"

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
}
