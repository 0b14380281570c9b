// Package algebra rewrites a whole query in ways that are too costly for every node as it is built,
// but that decide what bit-blasting is worst at. It substitutes what the conditions define, and
// multiplies out sums and products:
//
//	s == y + z  &&  x*s != x*y + x*z    =>    false
package algebra

import (
	"slices"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/solvers/internal/work"
)

const (
	maxRounds = 32
	nodeWork  = 30
)

// System is a conjunction that is satisfiable exactly when the original is.
type System struct {
	Conditions []expr.Node

	pool       *expr.Pool
	meter      *work.Meter
	eliminated []definition // each value is free of its own variable and those before it
}

type definition struct{ variable, value expr.Node }

// Simplify does as much as the meter allows. It adds nodes to the pool.
func Simplify(pool *expr.Pool, conditions []expr.Node, meter *work.Meter) *System {
	s := &System{pool: pool, meter: meter}
	s.Conditions = s.conjuncts(conditions)
	for range maxRounds {
		before := s.Conditions
		s.eliminate()
		s.propagate()
		if slices.Equal(before, s.Conditions) {
			break
		}
	}
	s.rewrite(newNormaliser(pool, meter).rebuild)
	return s
}

// Complete extends a model of the system to one of the original conditions.
func (s *System) Complete(current *expr.Assignment, changes []expr.Change) []expr.Change {
	var e expr.Evaluator
	model := current.Clone()
	model.Apply(changes...)
	for _, d := range slices.Backward(s.eliminated) {
		e.Bind(s.pool, model)
		change := expr.BigChange(s.pool.VarID(d.variable), e.Big(d.value))
		model.Apply(change)
		changes = append(changes, change)
	}
	return changes
}

func (s *System) conjuncts(conditions []expr.Node) (parts []expr.Node) {
	seen := map[expr.Node]bool{s.pool.Bool(true): true}
	for queue := slices.Clone(conditions); len(queue) > 0; queue = queue[1:] {
		n := queue[0]
		switch {
		case seen[n]:
		case s.pool.Op(n) == expr.And:
			queue = append(queue, s.pool.Args(n)...)
		default:
			parts = append(parts, n)
		}
		seen[n] = true
	}
	return parts
}

// rewrite maps every node, given its mapped operands. If the meter runs out it changes nothing, and reports false.
func (s *System) rewrite(rebuild func(n expr.Node, args []expr.Node) expr.Node) bool {
	var walker expr.Walker
	var cone, args, conditions []expr.Node
	mapped := make(map[expr.Node]expr.Node)
	for _, condition := range s.Conditions {
		cone = walker.Append(cone[:0], s.pool, condition)
		for _, n := range cone {
			if !s.meter.Spend(nodeWork) {
				return false
			}
			args = args[:0]
			for _, arg := range s.pool.Args(n) {
				args = append(args, mapped[arg])
			}
			mapped[n] = rebuild(n, args)
		}
		conditions = append(conditions, mapped[condition])
	}
	s.Conditions = s.conjuncts(conditions)
	return true
}

// eliminate replaces variables that a condition equates with something. In one
// round, no variable that is replaced occurs in any replacement.
func (s *System) eliminate() {
	p := s.pool
	values, used := make(map[expr.Node]expr.Node), make(map[expr.Node]bool)
	var found []definition
	var walker expr.Walker
	var cone []expr.Node
	for _, condition := range s.Conditions {
		if p.Op(condition) != expr.Eq || !s.meter.Spend(len(cone)) {
			continue
		}
		sides := p.Args(condition)
		for i, v := range sides {
			if p.Op(v) != expr.Var || used[v] || values[v] != 0 {
				continue
			}
			walker.Reset()
			cone = walker.Append(cone[:0], p, sides[1-i])
			if slices.ContainsFunc(cone, func(n expr.Node) bool { return n == v || values[n] != 0 }) {
				continue
			}
			for _, n := range cone {
				used[n] = true
			}
			values[v], found = sides[1-i], append(found, definition{v, sides[1-i]})
		}
	}
	replace := func(n expr.Node, args []expr.Node) expr.Node {
		if value := values[n]; value != 0 {
			return value
		}
		return p.Rebuild(p, n, args)
	}
	if len(found) > 0 && s.rewrite(replace) {
		s.eliminated = append(s.eliminated, found...)
	}
}

// propagate puts constants for the expressions that a condition fixes, and keeps saying so of each.
func (s *System) propagate() {
	p := s.pool
	fixed := make(map[expr.Node]expr.Node)
	for _, condition := range s.Conditions {
		switch args := p.Args(condition); {
		case p.Op(condition) == expr.Not:
			fixed[args[0]] = p.Bool(false)
		case p.Op(condition) == expr.Eq && p.Op(args[1]) == expr.Const:
			fixed[args[0]] = args[1]
		default:
			fixed[condition] = p.Bool(true)
		}
	}
	var kept []expr.Node
	before := s.Conditions
	if s.rewrite(func(n expr.Node, args []expr.Node) expr.Node {
		rebuilt, value := p.Rebuild(p, n, args), fixed[n]
		if value == 0 {
			return rebuilt
		}
		kept = append(kept, p.Binary(expr.Eq, rebuilt, value))
		return value
	}) {
		s.Conditions = s.conjuncts(append(kept, s.Conditions...))
	}
	if slices.Equal(slices.Sorted(slices.Values(before)), slices.Sorted(slices.Values(s.Conditions))) {
		s.Conditions = before
	}
}
