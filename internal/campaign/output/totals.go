package output

import (
	"cmp"
	"slices"

	"github.com/colorgo/colorgo/internal/report"
)

// resumedTotals joins the figures of a search and of its continuation.
func resumedTotals(before, since report.Totals) report.Totals {
	sum := addTotals(before, since)
	sum.Seconds, sum.Jobs = before.Seconds+since.Seconds, max(before.Jobs, since.Jobs)
	return sum
}

// addTotals joins the figures of two searches that ran side by side.
// Their corpora overlap, so for those it can only give the larger.
func addTotals(a, b report.Totals) report.Totals {
	b.Seconds = max(a.Seconds, b.Seconds)
	b.Jobs += a.Jobs
	b.Executions += a.Executions
	b.Queries += a.Queries
	b.ProgramSeconds += a.ProgramSeconds
	b.SolveSeconds += a.SolveSeconds
	b.StoppedEarly += a.StoppedEarly
	b.Crashes += a.Crashes
	b.TimeOuts += a.TimeOuts
	b.CorpusSize = max(a.CorpusSize, b.CorpusSize)
	b.CoveredBlocks = max(a.CoveredBlocks, b.CoveredBlocks)
	if b.Queries > 0 {
		b.MeanSolveSeconds = b.SolveSeconds / float64(b.Queries)
	}
	b.SolverErrors += a.SolverErrors
	b.SolverMessages = addMessages(a.SolverMessages, b.SolverMessages)
	b.Losses = addLosses(a.Losses, b.Losses)
	b.Moves = addMoves(a.Moves, b.Moves)
	return b
}

func addMoves(a, b []report.Move) []report.Move {
	sum := slices.Clone(a)
	for _, m := range b {
		i := slices.IndexFunc(sum, func(other report.Move) bool { return other.Name == m.Name })
		if i < 0 {
			i, sum = len(sum), append(sum, report.Move{Name: m.Name})
		}
		sum[i].Asked += m.Asked
		sum[i].Proposed += m.Proposed
		sum[i].Kept += m.Kept
		sum[i].Settled += m.Settled
		sum[i].Seconds += m.Seconds
	}
	return sum
}

func addMessages(a, b []string) []string {
	const most = 10
	all := slices.Clone(a)
	for _, message := range b {
		if len(all) < most && !slices.Contains(all, message) {
			all = append(all, message)
		}
	}
	return all
}

func addLosses(a, b []report.Loss) []report.Loss {
	if len(a) == 0 {
		return b
	}
	var sum []report.Loss
	positions := map[report.Loss]int{} // by a loss without its count
	for _, loss := range slices.Concat(a, b) {
		count := loss.Count
		loss.Count = 0
		if _, known := positions[loss]; !known {
			positions[loss] = len(sum)
			sum = append(sum, loss)
		}
		sum[positions[loss]].Count += count
	}
	slices.SortStableFunc(sum, func(x, y report.Loss) int { return cmp.Compare(y.Count, x.Count) })
	return sum
}
