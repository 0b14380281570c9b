package wordlevel

import (
	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/internal/word"
)

// Ranges looks for a contradiction in the known bits and intervals that the atoms imply. It works
// down from every atom, but up only through the goal. What it learns guides later methods.
func (e *Engine) Ranges() Verdict { return e.propagate(e.joint[:e.jointGoal], 1) }

// AllRanges is like Ranges, but works up through every atom, and several times.
func (e *Engine) AllRanges() Verdict { return e.propagate(e.joint, 3) }

func (e *Engine) propagate(upward []expr.Node, rounds int) Verdict {
	if e.refuted {
		return Unknown
	}
	e.facts.reserve(e.pool.Len())
	e.walker.Reset()
	e.cone, e.pending = e.cone[:0], e.pending[:0]
	for _, atom := range upward {
		e.cone = e.walker.Append(e.cone, e.pool, atom)
	}
	// The goal comes last, so that it meets all that the path has established.
	holds := word.Exactly(1, 1)
	for i := len(e.joint) - 1; i >= 0; i-- {
		if !e.narrow(e.joint[i], &holds) || !e.workDown() {
			return Unsat
		}
	}
	for range rounds {
		if !e.spend(6 * len(e.cone)) {
			break
		}
		if !e.workUp() {
			return Unsat
		}
		if len(e.pending) == 0 {
			break
		}
		if !e.workDown() {
			return Unsat
		}
	}
	return Unknown
}

// factsOf returns what is known of n, which is not wide, in any model of the query.
func (e *Engine) factsOf(n expr.Node) *word.Facts {
	if f := e.facts.get(n); f != nil {
		return f
	}
	f := e.facts.put(n)
	if state := e.variables.get(n); state != nil && e.isByte(n) {
		*f = state.domain.facts(uint(e.pool.Width(n)))
	} else {
		*f = e.pool.Facts(n)
	}
	return f
}

// KnownBits returns the bits of n, of at most 64 bits, that are zero and one in every model of the query.
func (e *Engine) KnownBits(n expr.Node) (zeros, ones uint64) {
	if e.refuted {
		return 0, 0
	}
	f := e.factsOf(n)
	return f.Zeros, f.Ones
}

// narrow adds to what is known of n, and reports false on a contradiction.
func (e *Engine) narrow(n expr.Node, by *word.Facts) bool {
	f, width := e.factsOf(n), uint(e.pool.Width(n))
	if !f.Meet(by) {
		return true
	}
	if !f.Tighten(width) {
		return false
	}
	if e.pool.Op(n) != expr.Var {
		e.pending = append(e.pending, n)
		return true
	}
	if width > 8 {
		return true
	}
	domain := &e.variable(n).domain
	if domain.restrict(f); domain.isEmpty() {
		return false
	}
	exact := domain.facts(width)
	f.Meet(&exact)
	return f.Tighten(width)
}

// maxDownSteps ends the slow descents that cyclic inequalities cause.
const maxDownSteps = 400

func (e *Engine) workDown() bool {
	steps := 0
	for limit := maxDownSteps + len(e.pending); len(e.pending) > 0 && steps < limit; steps++ {
		n := e.pending[len(e.pending)-1]
		e.pending = e.pending[:len(e.pending)-1]
		if !e.pool.IsWide(n) && !e.narrowOperands(n) {
			return false
		}
	}
	e.pending = e.pending[:0]
	e.meter.Spend(6 * steps)
	return true
}

// workUp infers each node of the cone from its operands. Where more is known of
// a node than they imply, it is left pending, since they may now learn from it.
func (e *Engine) workUp() bool {
	for _, n := range e.cone {
		args := e.pool.Args(n)
		if len(args) == 0 || e.pool.IsWide(n) {
			continue
		}
		f := e.factsOf(n)
		operands := [3]*word.Facts{f, f, f}
		for i, arg := range args {
			operands[i] = e.factsOf(arg)
		}
		if e.pool.Op(n) == expr.Read && !e.isCheapRead(n) {
			continue
		}
		var inferred word.Facts
		e.pool.Infer(&inferred, n, operands[0], operands[1], operands[2])
		if f.Meet(&inferred) && !f.Tighten(uint(e.pool.Width(n))) {
			return false
		}
		if inferred.Meet(f) {
			e.pending = append(e.pending, n)
		}
	}
	return true
}
