package schedule

// A checksum or a decoder makes records for each byte of a long input, and few of them are ever solved for.
// So hot sites are thinned out, and a pursuit traces again where it lacks their labels.
const (
	// The budgets are such that an input of up to 2 KiB keeps its labels through a whole pass over it.
	leastSiteBudget    = 1 << 8
	budgetTimesLength  = 1 << 22
	firstRetracedSteps = 1 << 10
	// FailuresBeforeRetrace is how long an edge with a label must resist, since only a part of its value may have one.
	FailuresBeforeRetrace = 4
	// RetracesPerMove bounds the traces that one move of a pursuit may ask for.
	RetracesPerMove = 2
)

// SiteBudget is how many times in quick succession one site may handle labels, in a run on an input of some length.
func SiteBudget(length int) int { return max(leastSiteBudget, budgetTimesLength/max(length, 1)) }

// RetracedSteps is how many steps before an edge get all their labels, at some attempt on it.
func RetracedSteps(attempt uint32) int {
	n := int(min(attempt, 32))
	return firstRetracedSteps * n * n * n
}
