package move

import (
	"github.com/colorgo/colorgo/internal/program/distance"
	"github.com/colorgo/colorgo/internal/search/frontier"
	"github.com/colorgo/colorgo/internal/search/goal"
	"github.com/colorgo/colorgo/internal/search/language"
	"github.com/colorgo/colorgo/internal/search/schedule"
)

// rewrite is havoc for text: it varies a sample by whole tokens and phrases, which it takes from other samples.
type rewrite struct{ language.Rewriter }

func newRewrite() Move { return &rewrite{} }

func (*rewrite) Ready(t *Tools) bool { return len(t.Texts.Samples) > 0 }

func (w *rewrite) Propose(r *Request, p *Proposal) {
	samples, s := r.Texts.Samples, pickSample(r)
	s.rewrites++
	w.Random, w.Vocabulary, w.Hints = r.Random, &r.Texts.Vocabulary, r.hints()
	w.Donor = func() *language.Text { return &samples[r.Random.IntN(len(samples))].Text }
	for range min(r.MostInputs, schedule.MostHavocRuns, max(2, int(int64(schedule.RewriteTime)/s.Entry.Price()))) {
		r.addText(p, s, w.Next(s.Bytes))
	}
}

// pickSample chooses a sample for being near the target, for running a rare block, or for having had few turns.
func pickSample(r *Request) (best *Sample) {
	const contestants = 8
	if draw := r.Random.IntN(8); draw < 3 {
		pick := [...]func(*goal.Guide) goal.Pick{(*goal.Guide).PickNear, (*goal.Guide).PickOpenEdge, (*goal.Guide).PickRare}[draw](r.Guide)
		for _, block := range pick.Blocks {
			if s := r.Texts.byEntry[r.Corpus.Finder(block)]; s != nil {
				return s
			}
		}
	}
	samples, first := r.Texts.Samples, 0
	for i := range contestants {
		pool := len(samples)
		if i%2 == 0 {
			pool = min(pool, 8<<i)
		}
		s := samples[len(samples)-1-r.Random.IntN(pool)]
		if priority := r.Urgency(s.Entry) + frontier.Priority(0, s.rewrites, 3*distance.BranchCost); best == nil || priority < first {
			best, first = s, priority
		}
	}
	return best
}
