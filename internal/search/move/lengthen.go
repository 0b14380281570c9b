package move

import (
	"bytes"
	"slices"
)

// lengthen answers a value that cannot be large enough, since the loop that gathers it ran too few rounds.
// It repeats the first of the value's bytes, and the query is then made again.
func lengthen(r *Request, p *Proposal) {
	input, span := r.From.Input, r.From.Trace.Span(r.Edge.Event.Label)
	if !r.State.Nearest || r.State.Changed >= 0 || span.First > span.Last || int(span.First) >= len(input) {
		return
	}
	origin := exploring(r.Edge.Step)
	origin.FollowUp = true
	for _, more := range []int{1, 2, 3, 4, 5, 6, 7, 8, 12, 16} {
		r.add(p, slices.Concat(input[:span.First], bytes.Repeat(input[span.First:span.First+1], more), input[span.First:]), origin)
	}
}
