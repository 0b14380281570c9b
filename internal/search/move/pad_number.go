package move

import (
	"bytes"
	"slices"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/query"
	"github.com/colorgo/colorgo/internal/trace"
)

// The decimal digits that it takes to overflow 32 and 64 bits.
const digits32, digits64 = 10, 20

// padNumber puts zeros before the decimal number that a value at the place was computed from.
// A program that parses digits in its own loop can only be given a value that fits the digits it
// has read. The zeros keep the value, and so the path, and let the next query choose any.
func padNumber(r *Request, p *Proposal) {
	const mostRecords = 3000
	var last *trace.Event
	r.eachRisk(func(event *trace.Event, _ []query.Range) bool {
		last = event
		return true
	})
	if last == nil {
		return
	}
	input := r.From.Input
	offsets, _ := r.From.Trace.AppendBytes(nil, last.Label, mostRecords)
	for _, offset := range slices.Backward(offsets) {
		if int(offset) >= len(input) || !isDigit(input[offset]) {
			continue
		}
		start, end := digitsAround(input, int(offset))
		wanted := digits32
		if end-start >= digits32 && r.Bold && r.oneIn(4) {
			wanted = digits64
		}
		if end-start < wanted {
			padded := slices.Concat(input[:start], bytes.Repeat([]byte{'0'}, wanted-(end-start)), input[start:])
			r.add(p, padded, Origin{Step: firstStepOn(&r.From.Trace, start), To: graph.None})
		}
		return
	}
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func digitsAround(input []byte, offset int) (start, end int) {
	start, end = offset, offset
	for start > 0 && isDigit(input[start-1]) {
		start--
	}
	for end < len(input) && isDigit(input[end]) {
		end++
	}
	return start, end
}

// firstStepOn returns a step up to which a change from an offset on leaves the path as it is.
func firstStepOn(t *trace.Trace, offset int) int32 {
	for i := range t.Events {
		if event := &t.Events[i]; event.Label != 0 && int(t.Span(event.Label).Last) >= offset {
			return event.Step
		}
	}
	return 0
}
