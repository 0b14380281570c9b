// Package cdcl is a small clause-learning SAT solver for the short work that follows a trace.
//
// It exists for three things that gini lacks: it is reset without allocating, it starts from
// given values, and it stops after an exact amount of work. It never forgets a clause, so
// long searches are better left to gini.
//
//	var s cdcl.Solver
//	s.Reset()
//	s.AddClause([]int{1, -2})
//	s.Prefer([]int{2}) // try 2 true first
//	s.Solve(meter)     // Sat, with 1 and 2 true
package cdcl

import "github.com/colorgo/colorgo/solvers/internal/work"

// Result is the outcome of Solve.
type Result uint8

// The results.
const (
	Unknown Result = iota
	Sat
	Unsat
)

// lit is twice a variable, plus one if negated. Variables count from 1.
type lit uint32

func fromDimacs(l int) lit {
	if l < 0 {
		return lit(-l)<<1 | 1
	}
	return lit(l) << 1
}

func (l lit) variable() uint32 { return uint32(l >> 1) }

// clause is the place in the arena of a clause's length, which its literals follow. Zero is none.
type clause uint32

// isBinary is set in a watch whose blocker is all the rest of its clause.
const isBinary clause = 1 << 31

type watch struct {
	blocker lit // if it is true, the clause need not be looked at
	clause  clause
}

type variable struct {
	level  int32
	reason clause
	phase  lit // the literal to decide on
	seen   bool
}

// keptVariables is the size beyond which Reset gives memory back.
const keptVariables = 1 << 17

// Solver must be Reset before its first use.
type Solver struct {
	arena     []lit
	watches   [][]watch // by the literal that is watched
	values    []int8    // by literal: 1 true, -1 false
	variables []variable
	order     queue

	trail      []lit
	levels     []int // where each decision is in the trail
	propagated int
	refuted    bool
	visits     int // work not yet charged
	conflicts  int
	pinned     []int // decided before all else, in order
	nextPinned int

	learnt   []lit
	analysed []uint32
}

// Reset removes all clauses and variables.
func (s *Solver) Reset() {
	if cap(s.variables) > keptVariables {
		*s = Solver{}
	}
	s.arena = append(s.arena[:0], 0)
	s.watches, s.values, s.variables = s.watches[:0], s.values[:0], s.variables[:0]
	s.trail, s.levels, s.propagated, s.refuted, s.conflicts = s.trail[:0], s.levels[:0], 0, false, 0
	s.order.reset()
	s.addVariable()
}

func (s *Solver) addVariable() {
	v := uint32(len(s.variables))
	s.variables = append(s.variables, variable{phase: lit(v)<<1 | 1})
	s.values = append(s.values, 0, 0)
	for range 2 {
		if n := len(s.watches); n < cap(s.watches) && s.watches[:n+1][n] != nil {
			s.watches = s.watches[:n+1]
			s.watches[n] = s.watches[n][:0]
		} else {
			s.watches = append(s.watches, make([]watch, 0, 4))
		}
	}
	if v > 0 {
		s.order.add(v)
	}
}

// AddClause adds a clause in DIMACS numbering. No variable may occur in it twice.
func (s *Solver) AddClause(literals []int) {
	s.backtrack(0)
	open := s.learnt[:0]
	satisfied := false
	for _, number := range literals {
		l := fromDimacs(number)
		for int(l.variable()) >= len(s.variables) {
			s.addVariable()
		}
		satisfied = satisfied || s.values[l] > 0
		if s.values[l] == 0 {
			open = append(open, l)
		}
	}
	switch s.learnt = open; {
	case satisfied:
	case len(open) == 0:
		s.refuted = true
	case len(open) == 1:
		s.assign(open[0], 0)
	default:
		s.store(open)
	}
}

func (s *Solver) store(literals []lit) clause {
	c := clause(len(s.arena))
	s.arena = append(append(s.arena, lit(len(literals))), literals...)
	watched := c
	if len(literals) == 2 {
		watched |= isBinary
	}
	a, b := literals[0], literals[1]
	s.watches[a] = append(s.watches[a], watch{b, watched})
	s.watches[b] = append(s.watches[b], watch{a, watched})
	return c
}

func (s *Solver) literals(c clause) []lit { return s.arena[c+1 : c+1+clause(s.arena[c])] }

// Prefer makes the literals, whose variables must be in some clause, the next decisions, in order.
func (s *Solver) Prefer(literals []int) {
	s.backtrack(0)
	for i := range literals {
		l := fromDimacs(literals[len(literals)-1-i])
		s.variables[l.variable()].phase = l
		s.order.promote(l.variable())
	}
	s.order.rewind()
}

// Value returns a variable's value after Sat.
func (s *Solver) Value(variable int) bool { return s.values[fromDimacs(variable)] > 0 }

// Conflicts counts the conflicts since Reset.
func (s *Solver) Conflicts() int { return s.conflicts }

// restartPeriod is the number of conflicts before the first restart; it then grows slowly.
const restartPeriod = 50

// Solve searches until the meter runs out.
func (s *Solver) Solve(meter *work.Meter) Result { return s.search(meter, -1) }

// SolveInOrder always decides the preferred literals first, so that a model keeps as many of the
// first preferences as it can. It gives up after the given number of conflicts.
func (s *Solver) SolveInOrder(meter *work.Meter, preferred []int, conflicts int) Result {
	s.backtrack(0)
	s.pinned = preferred
	defer func() { s.pinned = nil }()
	return s.search(meter, s.conflicts+conflicts)
}

func (s *Solver) search(meter *work.Meter, lastConflict int) Result {
	restart := s.conflicts + restartPeriod
	for !s.refuted {
		conflict := s.propagate()
		inBudget := meter.Spend(s.visits + 1)
		s.visits = 0
		switch {
		case conflict != 0 && len(s.levels) == 0:
			s.refuted = true
		case conflict != 0:
			s.conflicts++
			s.learn(conflict)
		case !inBudget:
			return Unknown
		case s.conflicts >= restart && s.pinned == nil:
			restart = s.conflicts + restartPeriod + s.conflicts/16
			s.backtrack(0)
		case !s.decide():
			return Sat
		}
		if lastConflict >= 0 && s.conflicts > lastConflict {
			return Unknown
		}
	}
	return Unsat
}

// decide reports false if every variable has a value.
func (s *Solver) decide() bool {
	var next lit
	for ; next == 0 && s.nextPinned < len(s.pinned); s.nextPinned++ {
		if l := fromDimacs(s.pinned[s.nextPinned]); s.values[l] == 0 {
			next = l
		}
	}
	if next == 0 {
		if len(s.trail) == len(s.variables)-1 {
			return false
		}
		next = s.variables[s.order.first(s.values)].phase
	}
	s.levels = append(s.levels, len(s.trail))
	s.assign(next, 0)
	return true
}

func (s *Solver) assign(l lit, reason clause) {
	s.values[l], s.values[l^1] = 1, -1
	s.variables[l.variable()] = variable{level: int32(len(s.levels)), reason: reason, phase: l}
	s.trail = append(s.trail, l)
}

func (s *Solver) backtrack(level int) {
	if s.nextPinned = 0; len(s.levels) <= level {
		return
	}
	start := s.levels[level]
	for _, l := range s.trail[start:] {
		s.values[l], s.values[l^1] = 0, 0
		s.order.release(l.variable())
	}
	s.trail, s.levels, s.propagated = s.trail[:start], s.levels[:level], start
}

// propagate returns a clause that has become false, or zero.
func (s *Solver) propagate() (conflict clause) {
	values := s.values
	for ; s.propagated < len(s.trail) && conflict == 0; s.propagated++ {
		falsified := s.trail[s.propagated] ^ 1
		watches, kept := s.watches[falsified], 0
		s.visits += 1 + len(watches)
		for _, w := range watches {
			if conflict == 0 && values[w.blocker] <= 0 {
				if w.clause&isBinary == 0 && s.moveWatch(&w, falsified) {
					continue
				}
				if values[w.blocker] == 0 {
					s.assign(w.blocker, w.clause&^isBinary)
				} else if values[w.blocker] < 0 {
					conflict = w.clause &^ isBinary
				}
			}
			watches[kept] = w
			kept++
		}
		s.watches[falsified] = watches[:kept]
	}
	return conflict
}

// moveWatch looks for another literal to watch. Failing that, the blocker is the clause's only hope.
func (s *Solver) moveWatch(w *watch, falsified lit) bool {
	c := s.literals(w.clause)
	other := c[0] ^ c[1] ^ falsified
	if w.blocker = other; s.values[other] > 0 {
		return false
	}
	for i := 2; i < len(c); i++ {
		if l := c[i]; s.values[l] >= 0 {
			c[0], c[1], c[i] = other, l, falsified
			s.watches[l] = append(s.watches[l], *w)
			return true
		}
	}
	return false
}
