package move

import (
	"slices"

	"github.com/colorgo/colorgo/internal/trace"
)

// splice puts in the text that the program compared with, where that does not fit in place.
func splice(r *Request, p *Proposal) {
	if d := r.Edge; r.mayFlip(d.Event) {
		r.add(p, r.spliced(d.Event), Origin{Step: d.Step, To: d.To, OffPath: true})
	}
}

// spliced returns nil unless an event comes of a failed comparison with constant text.
func (r *Request) spliced(event *trace.Event) []byte {
	text := r.solver().ComparedText(event)
	if text == nil {
		return nil
	}
	return slices.Concat(r.From.Input[:text.Offset], text.Bytes, r.From.Input[text.Offset+text.Length:])
}
