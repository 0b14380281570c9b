package cdcl

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/colorgo/colorgo/solvers/internal/work"
)

const variables = 12

// Clauses arrive in batches until they are unsatisfiable, and every answer is compared with a list of all models.
func TestAgainstAllAssignments(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var s Solver
	var meter work.Meter
	meter.Start(t.Context(), 0)
	for round := range 500 {
		s.Reset()
		s.AddClause([]int{variables - 1, variables})
		var models []int // variable 1 is the highest bit
		for m := range 1 << variables {
			if m&3 != 0 {
				models = append(models, m)
			}
		}
		for len(models) > 0 {
			for range 10 {
				models = addRandomClause(&s, random, models)
			}
			if got := s.Solve(&meter); (got == Sat) != (len(models) > 0) || got == Sat && !slices.Contains(models, model(&s)) {
				t.Fatalf("round %d: got %v with %d models", round, got, len(models))
			}
			allFalse := []int{-1, -2, -3, -4, -5, -6, -7, -8, -9, -10, -11, -12}
			if s.SolveInOrder(&meter, allFalse, 1000) == Sat && model(&s) != models[0] {
				t.Fatalf("round %d: in order, got %b, but the least model is %b", round, model(&s), models[0])
			}
		}
	}
}

func addRandomClause(s *Solver, random *rand.Rand, models []int) []int {
	clause := random.Perm(variables)[:2+random.IntN(4)]
	for i := range clause {
		clause[i] = (clause[i] + 1) * (1 - 2*random.IntN(2))
	}
	s.AddClause(clause)
	return slices.DeleteFunc(models, func(m int) bool {
		return !slices.ContainsFunc(clause, func(l int) bool { return (m>>(variables-max(l, -l))&1 == 1) == (l > 0) })
	})
}

func model(s *Solver) (m int) {
	for v := 1; v <= variables; v++ {
		if m <<= 1; s.Value(v) {
			m++
		}
	}
	return m
}
