package move

import (
	"bytes"
	"slices"
)

// resize answers a value that a loop has gathered in too few rounds, or in so many that it has wrapped around.
// It repeats or drops the first of the value's bytes, and the query is then made again.
func resize(r *Request, p *Proposal) {
	const mostDigits = 20
	input, span := r.From.Input, r.From.Trace.Span(r.Edge.Event.Label)
	first, last := int(span.First), int(span.Last)
	if !r.State.Nearest || r.State.Changed >= 0 || first > last || last >= len(input) {
		return
	}
	origin := exploring(r.Edge.Step)
	origin.FollowUp = true
	for _, more := range []int{1, 2, 3, 4, 5, 6, 7, 8, 12, 16} {
		r.add(p, slices.Concat(input[:first], bytes.Repeat(input[first:first+1], more), input[first:]), origin)
	}
	for kept := min(last-first, mostDigits); kept > 0; kept-- {
		r.add(p, slices.Concat(input[:first], input[last+1-kept:]), origin)
	}
}
