package move

import (
	"bytes"
	"slices"

	"github.com/colorgo/colorgo/internal/input"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/language"
	"github.com/colorgo/colorgo/internal/trace"
)

// sibling serves a look-up that has missed among keys from the input. It copies an entry, and gives the copy the key that
// was sought. To rename one instead would take it from an earlier look-up.
func sibling(r *Request, p *Proposal) {
	const mostEvents, mostKeys = 256, 4
	t, end := &r.From.Trace, r.From.FirstEventAt(r.Edge.Step+1)
	converses := t.Layout.Has(input.Message)
	if !converses && !language.IsText(t.Input) {
		return
	}
	for i, keys := end-1, 0; i >= max(0, end-mostEvents) && keys < mostKeys; i-- {
		event := &t.Events[i]
		if !seeksWord(event) || bytes.Contains(t.Input, event.Bytes) {
			continue
		}
		keys++
		if converses { // each message is an entry of its own, which other moves copy. What has led to this call stays.
			if event.Step >= r.From.Frames[r.From.FrameAt[r.Edge.Step]].Start && r.add(p, inPlaceOf(t, event), Origin{Step: graph.None, To: graph.None}) {
				return
			}
			continue
		}
		text := language.Split(t.Input)
		key := text.TokenAt(int(event.Offset))
		if key < 0 || !text.StartsItem(key) {
			continue
		}
		if item := text.ItemOf(key); r.add(p, item.WithSibling(event.Bytes, item.Value()), Origin{Step: graph.None, To: graph.None}) {
			return
		}
	}
}

func seeksWord(event *trace.Event) bool {
	return event.Kind == trace.Text && event.Length > 0 && slices.ContainsFunc(event.Bytes, language.IsLetter)
}
