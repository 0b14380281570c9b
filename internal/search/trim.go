package search

import (
	"slices"
	"time"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/input"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/corpus"
	"github.com/colorgo/colorgo/internal/search/language"
	"github.com/colorgo/colorgo/internal/search/move"
	"github.com/colorgo/colorgo/internal/search/schedule"
)

// trim drops the tokens that a sample's new blocks do not need. Rewriting only adds to a text, and so would bury what matters.
func (j *job) trim(s *move.Sample) {
	holds := j.keepsNewBlocks(s.Entry)
	text := language.Trim(s.Bytes, schedule.MostTrimRuns, func(text []byte) bool { return holds(s.Input(text)) })
	s.Entry.Trimmed.Store(&text)
	s.Text = language.Split(text)
	if logging {
		j.log(text, "sample")
	}
}

// trimMessages has a conversation without its needless messages stand in for an entry. A pursuit adds one at each attempt.
func (j *job) trimMessages(e *corpus.Entry) {
	layout := j.options.Run.Parts
	if j.sampling.trims < 0 || e.NewBlocks == 0 || e.Parent == nil || !layout.Has(input.Message) {
		return
	}
	values, holds := layout.Split(e.Input), j.keepsNewBlocks(e)
	messages, shortest := layout.MessagesOf(values), e.Input
	for i := len(messages) - 1; i >= 0 && len(messages) > 1; i-- {
		fewer := slices.Concat(messages[:i], messages[i+1:])
		if flat := layout.Join(layout.WithMessages(values, fewer)); holds(flat) {
			messages, shortest = fewer, flat
		}
	}
	if len(shortest)+len(input.SpareMessage) < len(e.Input) {
		c := e.Child(shortest, e.Branch, e.Move)
		j.examine(c, true)
		e.StandIn.Store(c)
	}
}

// keepsNewBlocks returns a test of whether a shorter input runs all the blocks that an entry has brought.
func (j *job) keepsNewBlocks(e *corpus.Entry) func(shorter []byte) bool {
	totals, wanted := &j.totals.moves[j.sampling.trims], e.FirstBlocks()
	slices.Sort(wanted)
	totals.asked.Add(1)
	return func(shorter []byte) bool {
		if !j.working() {
			return false
		}
		c := e.Child(shorter, e.Branch, j.sampling.trims)
		j.allow(e.Case, max(1, time.Duration(e.Took.Load())), executor.Lean)
		j.exec.SetTeardown(j.teardown.function)
		result, ok := j.execute(c.Input, executor.Lean)
		j.exec.SetTeardown(graph.None)
		if !ok || result.Outcome == executor.TimedOut {
			return false
		}
		totals.proposed.Add(1)
		j.totals.countRuns(result)
		kept := 0
		for _, hit := range j.exec.Covered() {
			if _, found := slices.BinarySearch(wanted, hit.Block); found {
				kept++
			}
		}
		if result.Novel != executor.None {
			j.examine(c, false)
		}
		return kept == len(wanted)
	}
}
