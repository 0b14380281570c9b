package search

import (
	"context"
	"time"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/search/explain"
	"github.com/colorgo/colorgo/internal/search/run"
)

// explainTime bounds the explaining of all missed targets, which happens after the search's budget.
const explainTime = 2 * time.Second

func (s *Search) explainMisses() error {
	if entries, _ := s.corpus.Size(); s.Frontier.Open() == 0 || entries == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), explainTime)
	defer cancel()
	j, err := s.newJob(ctx, 0)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, j.exec.Interrupt)()
	j.tools.Solver.Observe = nil // these queries are not the search's
	j.takeAim()
	j.catchUp()
	j.exec.SetEarlyStop(false) // or a run that turns away early would seem never to read its input
	j.exec.SetTimeLimit(explainTime / 4 / executor.TracedSlowdown)
	const effortForAll, leastEffort = 1 << 9, 1 << 5
	explainer := explain.Explainer{Guide: j.guide, Solver: j.tools.Solver, Trace: j.traceWhole, Effort: uint32(max(effortForAll/len(j.aim.open), leastEffort))}
	for _, t := range j.aim.open {
		var miss *explain.Miss
		switch a := &s.accounts[t.Index]; {
		case ctx.Err() != nil || t.Speculative:
		case a.refused != nil:
			miss = explainer.Refusal(t, a.refused, a.replay)
		default:
			miss = explainer.Explain(t, a.nearest, a.away)
		}
		if v := &s.accounts[t.Index].verdict; miss != nil {
			v.Input, v.History, v.Path, v.Obstacle = miss.Closest.Input, miss.Closest.Ancestry(), miss.Path, miss.Obstacle
		}
	}
	if err := j.close(); err != nil {
		return err
	}
	return s.totals.solverFailures.Broken(1)
}

// traceWhole neither counts nor judges its run.
func (r *runner) traceWhole(c *run.Case) *run.Run {
	into := r.vacate()
	result, ok := r.execute(c.Input, executor.Traced)
	if !ok {
		return nil
	}
	return r.follow(r.decode(into, c, result))
}
