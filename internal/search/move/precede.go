package move

import (
	"slices"

	"github.com/colorgo/colorgo/internal/input"
	"github.com/colorgo/colorgo/internal/program/flow"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/language"
	"github.com/colorgo/colorgo/internal/search/schedule"
)

// precede serves a condition on what an earlier command should have stored. It puts
// the messages or lines of an input that stores there before those of this one.
type precede struct {
	// tries counts, by edge, the texts that it has made. Most texts are no list of commands, and a try costs a pursuit its place.
	tries map[int32]int
}

func newPrecede() Move { return &precede{tries: map[int32]int{}} }

func (m *precede) Propose(r *Request, p *Proposal) {
	t, tries := &r.From.Trace, m.tries[r.Edge.Edge]
	if !t.Layout.Has(input.Message) && (len(t.Layout) > 0 || !readsText(r) || !r.oneIn(1+tries*tries)) {
		return
	}
	before := r.From.Path[:r.Edge.Step]
	suspects := slices.DeleteFunc(slices.Clone(r.Blame(r.From.Path[r.Edge.Step], r.Edge.Side())), func(s flow.Suspect) bool {
		return !s.Remote || r.Corpus.Witness(r.CFG, s.Block) == graph.None
	})
	if len(suspects) == 0 {
		return
	}
	store := suspects[r.Random.IntN(1+r.Random.IntN(len(suspects)))].Block
	witness := r.Corpus.Witness(r.CFG, store)
	holder := r.Corpus.Holder(witness, r.Random)
	if holder == nil || slices.Contains(before, store) {
		return
	}
	origin := Origin{Step: graph.None, To: graph.None}
	if len(t.Layout) > 0 {
		r.add(p, conversation(t.Layout, holder.Input, t.Input), origin)
		return
	}
	text := holder.Input
	if trimmed := holder.Trimmed.Load(); trimmed != nil && slices.Contains(holder.FirstBlocks(), witness) {
		text = *trimmed
	}
	if len(text) <= schedule.LongestPreceding && r.add(p, language.Lines(text, t.Input), origin) {
		m.tries[r.Edge.Edge]++
	}
}

// conversation returns the second input, with the messages of the first before its own.
func conversation(layout input.Layout, first, second []byte) []byte {
	values := layout.Split(second)
	messages := slices.DeleteFunc(slices.Concat(layout.MessagesOf(layout.Split(first)), layout.MessagesOf(values)),
		func(message []byte) bool { return string(message) == input.SpareMessage })
	return layout.Join(layout.WithMessages(values, messages))
}
