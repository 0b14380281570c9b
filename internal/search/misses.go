package search

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/search/explain"
	"github.com/colorgo/colorgo/internal/search/frontier"
	"github.com/colorgo/colorgo/internal/search/goal"
	"github.com/colorgo/colorgo/internal/search/run"
)

const (
	// explainTime bounds the explaining of all missed targets, which happens after the search's budget.
	// A long search gets a share of its own time instead.
	explainTime, explainShare = 2 * time.Second, 30
	// With more misses than fewMisses, those behind one blocker share its explanation.
	fewMisses = 8
)

func (s *Search) explainMisses() error {
	missed := slices.DeleteFunc(slices.Clone(s.Frontier.Targets), func(t *frontier.Target) bool { return t.Settled() || t.Speculative })
	if len(missed) == 0 || !s.hasRun.Load() {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), max(explainTime, s.Stats().Elapsed/explainShare))
	defer cancel()
	j, err := s.newJob(ctx, 0)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, j.exec.Interrupt)()
	explainer := j.newExplainer(len(missed))
	if len(missed) > fewMisses {
		j.exec.SetTimeLimit(explainTime / 40 / executor.TracedSlowdown) // or a few slow inputs would take all the time
		explainer.Prelude = j.skipPrelude(explainer.Seed)
		missed = s.explainByBlocker(ctx, explainer, missed)
	}
	for _, t := range missed {
		var miss *explain.Miss
		switch a := &s.accounts[t.Index]; {
		case ctx.Err() != nil:
		case a.refused != nil:
			miss = explainer.Refusal(t, a.refused, a.replay)
		default:
			miss = explainer.Explain(t, a.nearest, a.away)
		}
		s.recordMiss(t, cmp.Or(miss, &explain.Miss{Closest: explainer.Seed, Obstacle: &explain.Obstacle{Cause: report.Unknown}}))
	}
	if err := j.close(); err != nil {
		return err
	}
	return s.totals.solverFailures.Broken(1)
}

func (j *job) newExplainer(misses int) *explain.Explainer {
	const effortForAll, leastEffort = 1 << 9, 1 << 5
	j.tools.Solver.Observe = nil // these queries are not the search's
	j.takeAim()
	j.catchUp()
	j.exec.SetEarlyStop(false) // or a run that turns away early would seem never to read its input
	j.exec.SetWatching(true)   // which shows the input that outside calls are pointed at
	j.exec.SetTimeLimit(explainTime / 4 / executor.TracedSlowdown)
	seed := run.Seed(nil)
	if entries := j.guide.Corpus.Entries; len(entries) > 0 {
		seed = entries[0].Case
	} else if len(j.options.Seeds) > 0 {
		seed.Input = j.options.Seeds[0]
	}
	return &explain.Explainer{Guide: j.guide, Solver: j.tools.Solver, Trace: j.traceWhole, Effort: uint32(max(effortForAll/misses, leastEffort)), Seed: seed}
}

// explainByBlocker takes the blockers with the most behind them first. It returns the targets that need a look of their own.
func (s *Search) explainByBlocker(ctx context.Context, explainer *explain.Explainer, missed []*frontier.Target) (rest []*frontier.Target) {
	var blockers []goal.Blocker
	behind := map[goal.Blocker][]*frontier.Target{}
	for _, t := range missed {
		switch b := explainer.Blockers().Of(t); {
		case s.accounts[t.Index].refused != nil || len(t.Steps) > 1 || b.From == graph.None && explainer.Blockers().HasRun(t):
			rest = append(rest, t)
		case b.From == graph.None:
			s.recordMiss(t, &explain.Miss{Closest: explainer.Seed, Obstacle: &explain.Obstacle{Cause: report.NoRoute}})
		default:
			if behind[b] = append(behind[b], t); len(behind[b]) == 1 {
				blockers = append(blockers, b)
			}
		}
	}
	slices.SortStableFunc(blockers, func(a, b goal.Blocker) int { return len(behind[b]) - len(behind[a]) })
	// One switch may have hundreds, which must not keep other places from their turn.
	turn, edges := map[goal.Blocker]int{}, map[int32]int{}
	for _, b := range blockers {
		turn[b] = min(edges[b.From], 1)
		edges[b.From]++
	}
	slices.SortStableFunc(blockers, func(a, b goal.Blocker) int { return turn[a] - turn[b] })
	hidden := explainer.HiddenFunctions(behind)
	for _, b := range blockers {
		var miss *explain.Miss
		first := explain.FirstBehind(b, behind[b])
		if ctx.Err() == nil {
			miss = explainer.ExplainBlocker(b, first)
		} else {
			miss = explainer.RecallBlocker(b)
		}
		miss.Next, miss.Hidden = first.Name, hidden[b.From]
		for _, t := range behind[b] {
			s.recordMiss(t, miss)
		}
	}
	return rest
}

func (s *Search) recordMiss(t *frontier.Target, miss *explain.Miss) {
	v := &s.accounts[t.Index].verdict
	v.Input, v.History, v.Path, v.Obstacle = miss.Closest.Input, miss.Closest.Ancestry(), miss.Path, miss.Obstacle
}

// skipPrelude has traces start at the first use of the input, if a long prelude can be skipped. It returns that prelude's blocks.
func (r *runner) skipPrelude(c *run.Case) map[int32]bool {
	whole, blocks := r.traceWhole(c), map[int32]bool{}
	if whole == nil || whole.FirstRead() < executor.ShortestPrelude {
		return nil
	}
	for _, block := range whole.Path[:whole.FirstUse()] {
		blocks[block] = true
	}
	if resumes, err := r.exec.TryResuming(c.Input); !r.check(err) || !resumes {
		return nil
	}
	return blocks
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
