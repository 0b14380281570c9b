// Package solvertest is the conformance suite for back ends. Register yours, and then:
//
//	func TestConformance(t *testing.T) { solvertest.Run(t, "mine", solvertest.Complete) }
//
// The suite judges answers by the evaluator and by exhaustive search, so it needs no other solver.
package solvertest

import (
	"context"
	"errors"
	"math/big"
	"slices"
	"testing"
	"time"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/internal/exprtest"
	"github.com/colorgo/colorgo/solvers"
)

// Claim is what a back end promises.
type Claim int

const (
	// Sound back ends may answer Unknown to anything, but are never wrong.
	Sound Claim = iota
	// Complete back ends also decide every small query, given time.
	Complete
)

// Run tests the solver that [solvers.New] makes of spec. One solver answers all the queries.
func Run(t *testing.T, spec string, claim Claim) {
	solver, err := solvers.New(spec)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := solvers.Close(solver); err != nil {
			t.Error(err)
		}
	})
	s := suite{solver, claim}
	t.Run("trivial", s.trivial)
	t.Run("operations", s.operations)
	t.Run("deadline", s.deadline)
	t.Run("wide deadline", s.wideDeadline)
	t.Run("exhaustive", s.exhaustive)
	t.Run("unforced", s.unforced)
	t.Run("wide", s.wide)
	t.Run("float", s.float)
}

type suite struct {
	solver solvers.Solver
	claim  Claim
}

// expect solves q, and checks the verdict and any model.
func (s suite) expect(t *testing.T, q solvers.Query, want solvers.Status) solvers.Answer {
	t.Helper()
	a, err := s.solver.Solve(t.Context(), q)
	if err = errors.Join(append(a.Failures, err)...); err != nil {
		t.Fatal(err)
	}
	if a.Reason == solvers.TimeOut {
		t.Fatalf("%s ran out of time with no limit, for %q", a.Layer, describe(q))
	}
	if a.Status != want && (a.Status != solvers.Unknown || s.claim == Complete) {
		t.Fatalf("%s says %v, want %v, for %q", a.Layer, a.Status, want, describe(q))
	}
	model := q.Current.Clone()
	model.Apply(a.Changes...)
	if a.Status == solvers.Sat && !holds(new(expr.Evaluator), q, model) {
		t.Fatalf("%s gives the wrong model %v for %q", a.Layer, a.Changes, describe(q))
	}
	return a
}

func describe(q solvers.Query) (conditions []string) {
	for _, n := range q.Conditions() {
		conditions = append(conditions, q.Pool.Format(n, nil))
	}
	return conditions
}

func holds(e *expr.Evaluator, q solvers.Query, a *expr.Assignment) bool {
	e.Bind(q.Pool, a)
	return !slices.ContainsFunc(q.Conditions(), func(n expr.Node) bool { return !e.Holds(n) })
}

func (s suite) trivial(t *testing.T) {
	p := expr.NewPool()
	s.expect(t, solvers.Query{Pool: p}, solvers.Sat)
	s.expect(t, solvers.Query{Pool: p, Goal: p.Bool(false)}, solvers.Unsat)
	s.expect(t, solvers.Query{Pool: p, Goal: p.Var(0, 1), Path: []expr.Node{p.Bool(false)}}, solvers.Unsat)
	s.expect(t, solvers.Query{Pool: p, Goal: p.Var(0, 1), Path: []expr.Node{p.Bool(true)}}, solvers.Sat)
}

// operations pins the operands of each operation to edge values, and asks for any other result.
func (s suite) operations(t *testing.T) {
	edges := []uint64{0, 1, 5, 0x80, 0xfb, 0xff}
	for _, op := range slices.Concat(exprtest.BinaryOps, exprtest.Comparisons, []expr.Op{expr.Concat}) {
		p := expr.NewLiteralPool()
		q := solvers.Query{Pool: p, Goal: p.Bool(false)}
		var pinned expr.Assignment
		for i, value := range edges {
			pinned.Set(uint32(i), value)
			q.Path = append(q.Path, p.Binary(expr.Eq, p.Var(uint32(i), 8), p.Const(value, 8)))
		}
		for i := range len(edges) * len(edges) {
			result := p.Binary(op, p.Var(uint32(i/len(edges)), 8), p.Var(uint32(i%len(edges)), 8))
			right := p.Binary(expr.Eq, result, p.Const(p.Eval(result, &pinned), p.Width(result)))
			q.Goal = p.Binary(expr.Or, q.Goal, p.Not(right))
		}
		s.expect(t, q, solvers.Unsat)
	}
}

// exhaustive asks about random conditions on nine bits, in a pool that is reset as a search does.
func (s suite) exhaustive(t *testing.T) {
	p := expr.NewPool()
	for seed := range uint64(20) {
		p.Reset()
		g := exprtest.New(p, seed)
		g.VarWidths, g.Widths = []int{4, 3, 2}, []int{1, 3, 4, 8, 16}
		q := solvers.Query{Pool: p, Current: g.Assignment()}
		for range 4 {
			for q.Goal = 0; p.VarMask(q.Goal) == 0; {
				q.Goal = g.Condition(3)
			}
			s.expect(t, q, bySearch(q))
			q.Path = append(q.Path, p.Not(q.Goal)) // it may be false under Current
		}
	}
}

func bySearch(q solvers.Query) solvers.Status {
	var e expr.Evaluator
	var a expr.Assignment
	for bits := range uint64(1 << 9) {
		a.Set(0, bits)
		a.Set(1, bits>>4)
		a.Set(2, bits>>7)
		if holds(&e, q, &a) {
			return solvers.Sat
		}
	}
	return solvers.Unsat
}

// unforced checks that a byte which need not change does not.
func (s suite) unforced(t *testing.T) {
	p := expr.NewPool()
	x, y := p.Var(3, 8), p.Var(70, 8)
	q := solvers.Query{Pool: p, Current: new(expr.Assignment), Goal: p.Binary(expr.Eq, x, p.Const(9, 8))}
	q.Path = []expr.Node{p.Binary(expr.Ult, x, y)}
	q.Current.Set(70, 77)
	a := s.expect(t, q, solvers.Sat)
	if want := []solvers.Change{{ID: 3, Value: 9}}; a.Status == solvers.Sat && !slices.Equal(a.Changes, want) {
		t.Fatalf("changes are %v, want %v", a.Changes, want)
	}
}

func (s suite) wide(t *testing.T) {
	p := expr.NewPool()
	x, huge := p.Var(0, 100), p.BigConst(new(big.Int).Lsh(big.NewInt(5), 90), 100)
	q := solvers.Query{Pool: p, Goal: p.Binary(expr.Eq, p.Binary(expr.Add, x, p.Const(7, 100)), huge)}
	s.expect(t, q, solvers.Sat)
	q.Path = []expr.Node{p.Binary(expr.Ult, huge, x)}
	s.expect(t, q, solvers.Unsat)
}

// float may be left undecided by any back end.
func (s suite) float(t *testing.T) {
	s.claim = Sound
	p := expr.NewPool()
	x := p.Convert(expr.UIntToFloat, p.Var(0, 16), 64)
	s.expect(t, solvers.Query{Pool: p, Goal: p.Binary(expr.FLt, x, p.Const(0, 64))}, solvers.Unsat)
	s.expect(t, solvers.Query{Pool: p, Goal: p.Binary(expr.FLt, p.Const(0, 64), x)}, solvers.Sat)
	// A variable that is met first below a float must still be in the model.
	seven := p.Binary(expr.Eq, p.Var(0, 16), p.Const(7, 16))
	s.expect(t, solvers.Query{Pool: p, Goal: p.Binary(expr.FLt, p.Const(0, 64), x), Path: []expr.Node{seven}}, solvers.Sat)
}

// deadline asks for the factors of a product of two large 64-bit numbers.
func (s suite) deadline(t *testing.T) {
	p := expr.NewPool()
	x, y := p.ZeroExtend(p.Var(0, 64), 128), p.ZeroExtend(p.Var(1, 64), 128)
	product := p.Binary(expr.Mul, p.Const(1<<64-59, 128), p.Const(0xc4ceb9fe1a85ec61, 128))
	q := solvers.Query{Pool: p, Goal: p.Binary(expr.Eq, p.Binary(expr.Mul, x, y), product)}
	s.expectStop(t, q)
}

// wideDeadline asks a query that takes far longer to encode than it is given.
func (s suite) wideDeadline(t *testing.T) {
	p := expr.NewPool()
	x, y := p.Var(0, 1024), p.Var(1, 1024)
	square := p.Binary(expr.Mul, x, x)
	power := p.Binary(expr.Mul, square, square)
	// Any odd x has a y for which this holds.
	goal := p.Binary(expr.Eq, p.Binary(expr.Mul, power, y), p.Const(0xc4ceb9fe1a85ec61, 1024))
	s.expectStop(t, solvers.Query{Pool: p, Goal: goal, Path: []expr.Node{p.Binary(expr.Ult, p.Const(99, 1024), x)}})
}

// expectStop gives a hard query too little time, and then too little budget. The solver must say so, and recover.
func (s suite) expectStop(t *testing.T, hard solvers.Query) {
	ask := func(ctx context.Context) {
		a, err := s.solver.Solve(ctx, hard)
		if err != nil || a.Status == solvers.Unsat || a.Status == solvers.Unknown && s.claim == Complete && a.Reason != solvers.TimeOut {
			t.Fatalf("with the budget %d: got %v for the reason %q, and error %v", hard.Budget, a.Status, a.Reason, err)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	ask(ctx)
	hard.Budget = solvers.DefaultBudget
	ask(t.Context())
	s.trivial(t)
}
