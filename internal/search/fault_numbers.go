package search

import (
	"bytes"
	"hash/maphash"
	"slices"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/trace"
)

// The decimal digits that it takes to overflow 32 and 64 bits.
const digits32, digits64 = 10, 20

// padNumber puts zeros before the decimal number that an event's value was computed from.
// A program that parses digits in its own loop can only be given a value that fits the digits it
// has read. The zeros keep the value, and so the path, and let the next query choose any.
func (p *pursuit) padNumber(event *trace.Event) (move, bool) {
	input := p.current.input
	offsets, _ := p.flipper.trace.AppendBytes(nil, event.Label, liftBudget)
	for _, offset := range slices.Backward(offsets) {
		if int(offset) >= len(input) || !isDigit(input[offset]) {
			continue
		}
		start, end := digitsAround(input, int(offset))
		wanted := digits32
		if end-start >= digits32 && p.bold && p.random.IntN(4) == 0 {
			wanted = digits64
		}
		if end-start >= wanted || len(input)+wanted > p.options.MaxLength {
			break
		}
		padded := slices.Concat(input[:start], bytes.Repeat([]byte{'0'}, wanted-(end-start)), input[start:])
		if p.tried[maphash.Bytes(inputSeed, padded)] {
			break
		}
		return move{flip: flip{input: padded}, step: p.firstStepOn(start), side: graph.None}, true
	}
	return move{}, false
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
func (p *pursuit) firstStepOn(offset int) int32 {
	t := p.flipper.trace
	for i := range t.Events {
		if event := &t.Events[i]; event.Label != 0 && int(t.Span(event.Label).Last) >= offset {
			return event.Step
		}
	}
	return 0
}
