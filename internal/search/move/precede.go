package move

import (
	"slices"

	"github.com/colorgo/colorgo/internal/input"
	"github.com/colorgo/colorgo/internal/program/flow"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/language"
)

// precede serves a condition on what an earlier command should have stored. It puts
// the messages or lines of an input that stores there before those of this one.
func precede(r *Request, p *Proposal) {
	t := &r.From.Trace
	if !t.Layout.Has(input.Message) && (len(t.Layout) > 0 || !readsText(r)) {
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
	holder := r.Corpus.Holder(r.Corpus.Witness(r.CFG, store), r.Random)
	if holder == nil || slices.Contains(before, store) {
		return
	}
	origin := Origin{Step: graph.None, To: graph.None}
	if len(t.Layout) == 0 {
		r.add(p, language.Lines(holder.Input, t.Input), origin)
		return
	}
	r.add(p, conversation(t.Layout, holder.Input, t.Input), origin)
}

// conversation returns the second input, with the messages of the first before its own.
func conversation(layout input.Layout, first, second []byte) []byte {
	values := layout.Split(second)
	messages := slices.DeleteFunc(slices.Concat(layout.MessagesOf(layout.Split(first)), layout.MessagesOf(values)),
		func(message []byte) bool { return string(message) == input.SpareMessage })
	return layout.Join(layout.WithMessages(values, messages))
}
