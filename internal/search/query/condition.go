package query

import (
	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/trace"
)

// Condition says what an event's value should be.
type Condition func(pool *expr.Pool, value expr.Node) expr.Node

// Toward is the goal that an event's block goes to its successor to, or with None, anywhere else than it went.
func (s *Solver) Toward(event *trace.Event, to int32) Goal {
	if event.Kind != trace.Switch || to == graph.None {
		return Goal{Event: event, Condition: NoneOf(event.Value)}
	}
	edges := s.Program.Successors(s.run.Path[event.Step])
	return Goal{Event: event, Condition: func(pool *expr.Pool, value expr.Node) expr.Node { return switchesTo(pool, value, edges, to) }}
}

// AsItWent is the goal that an event goes as it did.
func (s *Solver) AsItWent(event *trace.Event) Goal {
	if next := int(event.Step) + 1; event.Kind == trace.Switch && next < len(s.run.Path) {
		return s.Toward(event, s.run.Path[next])
	}
	return Goal{Event: event, Condition: func(pool *expr.Pool, value expr.Node) expr.Node { return equals(pool, value, event.Value) }}
}

// NoneOf is the condition that a value differs from each of some.
func NoneOf(known ...uint64) Condition {
	return func(pool *expr.Pool, value expr.Node) expr.Node {
		differs := pool.Not(equals(pool, value, known[0]))
		for _, other := range known[1:] {
			differs = pool.Binary(expr.And, differs, pool.Not(equals(pool, value, other)))
		}
		return differs
	}
}

// Range is the values from Low to High, going round through zero if need be.
type Range struct{ Low, High uint64 }

// Contains is a Condition.
func (r Range) Contains(pool *expr.Pool, value expr.Node) expr.Node {
	const wordWidth = 64
	if pool.Width(value) < wordWidth {
		value = pool.ZeroExtend(value, wordWidth)
	}
	width := pool.Width(value)
	return pool.Binary(expr.Ule, pool.Binary(expr.Sub, value, pool.Const(r.Low, width)), pool.Const(r.High-r.Low, width))
}

func equals(pool *expr.Pool, value expr.Node, constant uint64) expr.Node {
	return pool.Binary(expr.Eq, value, pool.Const(constant, pool.Width(value)))
}

func switchesTo(pool *expr.Pool, value expr.Node, edges []graph.Edge, to int32) expr.Node {
	if len(edges) == 0 { // the program has written over its trace
		return pool.Bool(false)
	}
	isDefault := edges[0].To == to
	listed := pool.Bool(false)
	for _, edge := range edges[1:] {
		if (edge.To == to) == isDefault {
			continue
		}
		// An explanation's pool does not simplify, and would show the false.
		if isCase := equals(pool, value, edge.Case); listed == pool.Bool(false) {
			listed = isCase
		} else {
			listed = pool.Binary(expr.Or, listed, isCase)
		}
	}
	if isDefault {
		return pool.Not(listed)
	}
	return listed
}

// held returns the condition that an event goes as it did, or zero if it is constant or too costly to lift.
func (s *Solver) held(event *trace.Event) expr.Node {
	value := s.lifter.Lift(event.Label)
	if value == 0 {
		return 0
	}
	if _, constant := s.pool.ConstValue(value); constant {
		return 0
	}
	if next := int(event.Step) + 1; event.Kind == trace.Switch && next < len(s.run.Path) {
		return switchesTo(s.pool, value, s.Program.Successors(s.run.Path[event.Step]), s.run.Path[next])
	}
	return equals(s.pool, value, event.Value)
}
