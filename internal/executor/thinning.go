package executor

// Thinning bounds the work of a Traced run at hot sites: see rt/c/trace/thinning.h. The zero value thins nothing.
type Thinning struct {
	// Budget is how many times in quick succession a site may handle labels before it is paused.
	Budget int
	// LaterBudget, unless it is zero, is a fresh budget that each site gets at step From.
	From, LaterBudget int
}

// SetThinning applies to the Traced runs that follow.
func (e *Executor) SetThinning(t Thinning) {
	r := e.memory.request
	r.SiteBudget, r.SiteBudgetFrom, r.LaterSiteBudget = uint32(t.Budget), uint32(t.From), uint32(t.LaterBudget)
}
