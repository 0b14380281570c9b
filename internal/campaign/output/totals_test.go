package output

import (
	"slices"
	"testing"

	"github.com/colorgo/colorgo/internal/report"
)

func TestSolverErrorsAreAddedUp(t *testing.T) {
	sum := resumedTotals(
		report.Totals{SolverErrors: 2, SolverMessages: []string{"died", "lied"}},
		report.Totals{SolverErrors: 3, SolverMessages: []string{"lied", "hung"}},
	)
	if sum.SolverErrors != 5 || !slices.Equal(sum.SolverMessages, []string{"died", "lied", "hung"}) {
		t.Errorf("got %d errors, with %q", sum.SolverErrors, sum.SolverMessages)
	}
}
