package solvers

import (
	"slices"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/solvers/internal/work"
)

// slicer drops the conditions that hold and share no variable, even by way of others, with any that must change.
type slicer struct {
	walker expr.Walker
	eval   expr.Evaluator
	cone   []expr.Node
	parent []expr.Node // a union-find forest over nodes; valid only within cone
	kept   []expr.Node
}

// load takes up a query and returns all its nodes.
func (s *slicer) load(q *Query) []expr.Node {
	s.walker.Reset()
	s.cone = s.walker.Append(s.cone[:0], q.Pool, q.Goal)
	for _, condition := range q.Path {
		s.cone = s.walker.Append(s.cone, q.Pool, condition)
	}
	return s.cone
}

// slice returns the part of the loaded query's path that matters, and its nodes. They are valid until the next load.
func (s *slicer) slice(q *Query, meter *work.Meter) (path, nodes []expr.Node) {
	p := q.Pool
	if len(s.parent) < p.Len() || len(s.parent) > 1<<16+8*p.Len() {
		s.parent = make([]expr.Node, 2*p.Len())
	}
	for _, n := range s.cone {
		s.parent[n] = n
		for _, arg := range p.Args(n) {
			if p.VarMask(arg) != 0 {
				s.join(n, arg)
			}
		}
	}
	s.eval.Bind(p, q.Current)
	for _, condition := range q.Path {
		if !s.eval.Holds(condition) {
			s.join(condition, q.Goal)
		}
	}
	s.kept = s.kept[:0]
	for _, condition := range q.Path {
		if s.root(condition) == s.root(q.Goal) {
			s.kept = append(s.kept, condition)
		}
	}
	meter.Spend(3 * len(s.cone))
	return s.kept, slices.DeleteFunc(s.cone, func(n expr.Node) bool { return s.root(n) != s.root(q.Goal) })
}

func (s *slicer) root(n expr.Node) expr.Node {
	for s.parent[n] != n {
		s.parent[n] = s.parent[s.parent[n]]
		n = s.parent[n]
	}
	return n
}

func (s *slicer) join(a, b expr.Node) { s.parent[s.root(a)] = s.root(b) }
