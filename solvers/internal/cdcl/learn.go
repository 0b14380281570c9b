package cdcl

import "slices"

// learn resolves a conflict back to its first unique implication point, and jumps to where that is implied.
func (s *Solver) learn(conflict clause) {
	s.learnt, s.analysed = append(s.learnt[:0], 0), s.analysed[:0]
	open, at := 0, len(s.trail)
	for reason := conflict; ; {
		open += s.analyse(reason)
		for at--; !s.variables[s.trail[at].variable()].seen; at-- {
		}
		if open--; open == 0 {
			break
		}
		reason = s.variables[s.trail[at].variable()].reason
	}
	s.learnt[0] = s.trail[at] ^ 1
	involved := len(s.analysed)
	s.learnt = s.learnt[:1+len(slices.DeleteFunc(s.learnt[1:], func(l lit) bool { return s.isImplied(l, 0) }))]
	for _, v := range s.analysed {
		s.variables[v].seen = false
	}
	s.visits += 5 * len(s.analysed)
	s.order.promoteAll(s.analysed[:involved])

	if len(s.learnt) == 1 {
		s.backtrack(0)
		s.assign(s.learnt[0], 0)
		return
	}
	for i := 2; i < len(s.learnt); i++ {
		if s.level(s.learnt[i]) > s.level(s.learnt[1]) {
			s.learnt[1], s.learnt[i] = s.learnt[i], s.learnt[1]
		}
	}
	s.backtrack(s.level(s.learnt[1]))
	s.assign(s.learnt[0], s.store(s.learnt))
}

func (s *Solver) level(l lit) int { return int(s.variables[l.variable()].level) }

// analyse marks the new variables of c, and returns how many of them are of the present level.
func (s *Solver) analyse(c clause) (present int) {
	for _, l := range s.literals(c) {
		v := &s.variables[l.variable()]
		if v.seen || v.level == 0 {
			continue
		}
		v.seen, s.analysed = true, append(s.analysed, l.variable())
		if int(v.level) == len(s.levels) {
			present++
		} else {
			s.learnt = append(s.learnt, l)
		}
	}
	return present
}

const maxMinimiseDepth = 4

// isImplied reports whether l is false because other literals of the learnt clause are.
func (s *Solver) isImplied(l lit, depth int) bool {
	reason := s.variables[l.variable()].reason
	if reason == 0 || depth > maxMinimiseDepth {
		return false
	}
	s.visits++
	for _, cause := range s.literals(reason) {
		v := &s.variables[cause.variable()]
		if cause.variable() == l.variable() || v.seen || v.level == 0 {
			continue
		}
		if !s.isImplied(cause, depth+1) {
			return false
		}
		v.seen, s.analysed = true, append(s.analysed, cause.variable())
	}
	return true
}
