package wordlevel

import (
	"slices"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/internal/word"
)

// searchState is what steering needs besides the query.
type searchState struct {
	random uint64 // seeded by the goal, so that a query always gets one answer
	// attempt chooses the tactics: the first keeps as much as it can, the second
	// splits sums as a parser of numbers would, and later ones choose at random.
	attempt int
	touched uint64 // as in VarMask: what earlier repairs of this attempt changed
	steps   int    // left for the current repair
}

const (
	stepsPerRepair = 600
	searchAttempts = 6
	// searchWork is about what a small circuit would cost.
	searchWork = 10_000
)

// Invert brings about the violated atoms one by one, by the smallest changes that inversion finds.
func (e *Engine) Invert() Verdict { return e.attempt(0, 2+e.jointGoal) }

// Search is a local search from the current input: several attempts like Invert's, with other choices.
func (e *Engine) Search() Verdict {
	effort := 1
	if slices.ContainsFunc(e.joint[:e.jointGoal], e.pool.HasFloat) {
		effort = 8 // no later layer will do better
	}
	limit := e.meter.Used() + int64(effort*searchWork)
	for i := 1; i <= effort*searchAttempts && e.spend(0) && e.meter.Used() < limit; i++ {
		if e.attempt(i, 4+e.jointGoal) == Sat {
			return Sat
		}
	}
	return Unknown
}

func (e *Engine) attempt(number, repairs int) Verdict {
	if e.refuted {
		return Unknown
	}
	e.facts.reserve(e.pool.Len())
	e.restart()
	e.search.attempt, e.search.touched = number, 0
	for ; ; repairs-- {
		atom := e.violated()
		if atom == 0 {
			e.retreat()
			return e.verify()
		}
		if repairs == 0 {
			return Unknown
		}
		e.search.steps = stepsPerRepair
		if e.pool.IsWide(atom) {
			e.guess(atom)
		} else {
			e.steer(atom, 1, exactly)
		}
		if !e.spend(len(e.joint) + 3*(stepsPerRepair-e.search.steps)) {
			return Unknown
		}
		for _, c := range e.changes {
			e.search.touched |= 1 << (c.ID % 64)
		}
		e.commit()
	}
}

// guess gives a small random value to a variable of an atom that is too wide to steer.
func (e *Engine) guess(atom expr.Node) {
	e.walker.Reset()
	e.cone = e.walker.Append(e.cone[:0], e.pool, atom)
	e.meter.Spend(len(e.cone))
	if vars := slices.DeleteFunc(e.cone, func(n expr.Node) bool { return e.pool.Op(n) != expr.Var }); len(vars) > 0 {
		v := vars[e.roll()%uint64(len(vars))]
		e.steerVariable(v, e.roll()&word.Mask(uint(min(e.pool.Width(v), 8))), exactly)
	}
}

// maxRetreats bounds the changes that are each tested for being needed.
const maxRetreats = 16

// retreat takes back the changes that random choices made for nothing.
func (e *Engine) retreat() {
	if e.search.attempt == 0 || len(e.changes) < 2 || len(e.changes) > maxRetreats {
		return
	}
	for i, c := range e.changes {
		v := e.pool.FindVar(c.ID)
		if e.isByte(v) && !e.variable(v).domain.has(uint8(e.initial(v))) {
			continue
		}
		e.changes[i].Value = e.initial(v)
		if e.commit(); e.violated() != 0 {
			e.changes[i] = c
		}
	}
	e.commit()
}

// roll returns a pseudo-random number.
func (e *Engine) roll() uint64 {
	e.search.random = word.Mix(e.search.random, 0)
	return e.search.random
}

// gamble is true one time in odds, but never in the first two attempts.
func (e *Engine) gamble(odds uint64) bool { return e.search.attempt > 1 && e.roll()%odds == 0 }

// preferSecond reports whether y should be changed rather than x.
func (e *Engine) preferSecond(x, y expr.Node) bool {
	if fixedX, fixedY := e.factsOf(x).IsExact(), e.factsOf(y).IsExact(); fixedX || fixedY {
		return !fixedY
	}
	if e.gamble(2) {
		return e.roll()&1 == 0
	}
	usedX, usedY := e.pool.VarMask(x)&e.search.touched != 0, e.pool.VarMask(y)&e.search.touched != 0
	if usedX != usedY {
		return usedX
	}
	// Shallow operands, such as a stored checksum, are the easiest to invert.
	if plainX, plainY := e.isField(x), e.isField(y); plainX != plainY {
		return plainY
	}
	return y > x
}

// isField reports whether n only rearranges bits of variables.
func (e *Engine) isField(n expr.Node) bool {
	for range 16 {
		switch e.pool.Op(n) {
		case expr.Var:
			return true
		case expr.Concat, expr.Extract, expr.ZeroExtend, expr.SignExtend:
			args := e.pool.Args(n)
			if n = args[len(args)-1]; e.pool.Op(n) == expr.Const {
				n = args[0]
			}
		default:
			return false
		}
	}
	return false
}
