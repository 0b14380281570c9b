package move

import (
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/chunk"
	"github.com/colorgo/colorgo/internal/trace"
)

// splice puts in the text that the program compared with, where that does not fit in place.
func splice(r *Request, p *Proposal) {
	if d := r.Edge; r.mayFlip(d.Event) {
		r.add(p, r.spliced(d.Event), Origin{Step: d.Step, To: d.To, OffPath: true})
	}
}

// complete gives a string the length of the one that it has just been found to begin like.
func complete(r *Request, p *Proposal) {
	const mostSteps = 64
	t := &r.From.Trace
	for i := r.From.FirstEventAt(r.Edge.Step+1) - 1; i >= 0 && t.Events[i].Step+mostSteps >= r.Edge.Step; i-- {
		if text := &t.Events[i]; t.BeginsAlike(text) {
			r.add(p, inPlaceOf(t, text), Origin{Step: graph.None, To: graph.None})
			return
		} else if text.Kind == trace.Text {
			return
		}
	}
}

func inPlaceOf(t *trace.Trace, text *trace.Event) []byte {
	layout := chunk.Layout{Input: t.Input}
	if t.Filler() == 0 {
		layout = chunk.LayoutOf(t)
	}
	return layout.Replaced(int(text.Offset), int(text.Offset+text.Length), text.Bytes)
}

// spliced returns nil unless an event comes of a failed comparison with constant text.
func (r *Request) spliced(event *trace.Event) []byte {
	text := r.solver().ComparedText(event)
	if text == nil {
		return nil
	}
	return inPlaceOf(&r.From.Trace, text)
}
