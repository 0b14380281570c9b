package wordlevel

import (
	"math/bits"
	"slices"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/internal/word"
)

const (
	maxCutValues = 1024
	maxCuts      = 8
	// maxCutDistance bounds how many operations may lie between an atom and a cut.
	maxCutDistance = 12
)

// Cuts treats an inner node with few values as if it were a variable, and tries each value on the atoms
// that depend on nothing else. However deep the index of a Huffman table is, that finds when no entry fits.
func (e *Engine) Cuts() Verdict {
	if e.refuted {
		return Unknown
	}
	e.facts.reserve(e.pool.Len())
	e.walker.Reset()
	e.cone, e.pending = e.cone[:0], e.pending[:0]
	for _, atom := range e.joint[:e.jointGoal] {
		e.cone = e.walker.Append(e.cone, e.pool, atom)
	}
	slices.Sort(e.cone)
	var buffer [maxCuts]expr.Node
	done := buffer[:0]
	for _, n := range slices.Backward(e.cone) {
		if e.pool.IsWide(n) || e.pool.Op(n) != expr.Read && !slices.Contains(e.joint[:e.jointGoal], n) {
			continue
		}
		cut := e.cutBelow(n)
		if cut == 0 || slices.Contains(done, cut) {
			continue
		}
		if !e.tryCut(cut, n) {
			return Unsat
		}
		if done = append(done, cut); len(done) == maxCuts || !e.spend(len(e.joint)) {
			break
		}
	}
	if len(e.pending) == 0 {
		return Unknown
	}
	if !e.workDown() || !e.workUp() {
		return Unsat
	}
	return Unknown
}

// cutBelow follows n down while it has one operand that varies, and returns the last node with few values.
func (e *Engine) cutBelow(n expr.Node) (cut expr.Node) {
	for range maxCutDistance {
		var only expr.Node
		for _, arg := range e.pool.Args(n) {
			if e.pool.Op(arg) != expr.Const && only != 0 {
				return cut
			} else if e.pool.Op(arg) != expr.Const {
				only = arg
			}
		}
		if n = only; n == 0 {
			break
		}
		if f := e.factsOf(n); f.Max-f.Min < maxCutValues || 1<<min(32, bits.OnesCount64(^(f.Zeros|f.Ones))) <= maxCutValues {
			cut = n
		}
	}
	return cut
}

// dependsOnlyOn reports whether every path from n to a variable soon passes through cut.
func (e *Engine) dependsOnlyOn(n, cut expr.Node, steps *int) bool {
	if n == cut || e.pool.Op(n) == expr.Const {
		return true
	}
	if *steps--; n < cut || *steps < 0 || e.pool.Op(n) == expr.Var {
		return false
	}
	for _, arg := range e.pool.Args(n) {
		if !e.dependsOnlyOn(arg, cut, steps) {
			return false
		}
	}
	return true
}

// tryCut narrows cut, and a node above that depends only on it, to the
// values that the atoms allow. It reports false if there are none.
func (e *Engine) tryCut(cut, above expr.Node) bool {
	e.closed = e.closed[:0]
	for _, atom := range e.joint {
		if steps := 4 * maxCutDistance; !e.pool.IsWide(atom) && e.dependsOnlyOn(atom, cut, &steps) {
			e.closed = append(e.closed, atom)
		}
	}
	if len(e.closed) == 0 {
		return true
	}
	cutFacts, aboveFacts, possible := word.None(), word.None(), *e.factsOf(cut)
	var alive [laneCount]uint64
	for next, more := possible.AtLeast(0); more; {
		e.lanes.begin(0)
		values := e.lanes.input(e.pool, cut)
		for ; more && e.lanes.count < laneCount; e.lanes.count++ {
			values[e.lanes.count], alive[e.lanes.count] = next, 1
			if more = next < possible.Max; more {
				next, more = possible.AtLeast(next + 1)
			}
		}
		for _, atom := range e.closed {
			holds := e.evaluateLanes(atom)
			if holds.values == nil {
				return true
			}
			each(alive[:e.lanes.count], func(i int) uint64 { return alive[i] & holds.at(i) })
		}
		results := e.evaluateLanes(above)
		if results.values == nil {
			return true
		}
		for lane := range e.lanes.count {
			if alive[lane] != 0 {
				cutFacts.Include(values[lane], uint(e.pool.Width(cut)))
				aboveFacts.Include(results.at(lane), uint(e.pool.Width(above)))
			}
		}
		e.meter.Spend(e.lanes.count)
	}
	return !cutFacts.IsEmpty() && e.narrow(cut, &cutFacts) && e.narrow(above, &aboveFacts)
}
