package search

import (
	"slices"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/search/move"
	"github.com/colorgo/colorgo/internal/search/schedule"
	"github.com/colorgo/colorgo/internal/trace"
)

// untilInput asks for a choice until that is an input, and not a request for another trace of the current one.
func (p *pursuit) untilInput(choose func() (choice, bool)) (choice, bool) {
	for p.retraces = schedule.RetracesPerMove; ; p.retraces-- {
		next, ok := choose()
		if !ok || next.Case != nil {
			return next, ok
		}
		if !p.retrace(&p.proposal) {
			return choice{}, false
		}
	}
}

// retrace traces the current input again, with less thinning. Its variations get the same if that gave the step a label.
// If it fails there is no current run.
func (p *pursuit) retrace(wanted *move.Proposal) bool {
	before, c := p.thinning, p.current.Case
	p.thinning = wanted.Retrace
	r, _ := p.trace(c, 0)
	if p.current = r; r == nil {
		p.thinning = before
		return false
	}
	p.survey()
	events := r.Trace.Events[r.FirstEventAt(wanted.Before):r.FirstEventAt(wanted.Before+1)]
	if slices.ContainsFunc(events, func(event trace.Event) bool { return event.Kind != trace.Loss }) {
		p.usual = max(p.usual, r.Duration)
	} else {
		p.thinning = before
	}
	return true
}

func (r *runner) thinAsUsual() { r.thinning = executor.Thinning{} }

// executeThinned makes a traced run for the moves. Those that judge or explain keep all their labels.
func (r *runner) executeThinned(input []byte) (executor.Result, bool) {
	if thinning := r.thinning; r.thins {
		thinning.Budget = schedule.SiteBudget(len(input))
		if thinning.LaterBudget != 0 {
			thinning.LaterBudget = max(thinning.LaterBudget, thinning.Budget)
		}
		r.exec.SetThinning(thinning)
		defer r.exec.SetThinning(executor.Thinning{})
	}
	return r.execute(input, executor.Traced)
}
