package move

import (
	"slices"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/trace"
)

// descend varies the few bytes of an operand, as in coordinate descent. Unlike a query it crosses
// from one path to another, as from digits to letters, and goes through code that is not traced.
func descend(r *Request, p *Proposal) {
	const wordSize = 8
	offsets, turn, text := r.operandBytes(), r.State.Turns, r.From.Trace.Filler() != 0
	if n := len(offsets); n > 1 && n <= wordSize && !atLabel(r) && int(offsets[n-1]-offsets[0]) == n-1 {
		if turn < 2 {
			r.addPowersOfTwo(p, offsets, turn == 1)
			return
		}
		turn -= 2
	}
	if turn >= len(offsets) {
		return
	}
	// The bytes go from the most significant, by a guess that changes with each start.
	if text == (r.Watch.Starts%2 == 0) {
		slices.Reverse(offsets)
	}
	input := slices.Clone(r.From.Input)
	offset := offsets[(slices.Index(offsets, int32(r.State.Changed))+1+turn)%len(offsets)]
	low, high := 0, 0xff
	if text && atLabel(r) {
		low, high = ' ', '~'
	}
	for value := low; value <= high; value++ {
		if input[offset] = byte(value); input[offset] != r.From.Input[offset] {
			r.add(p, input, Origin{Step: graph.None, To: graph.None})
		}
	}
}

// addPowersOfTwo takes some bytes for a number, and adds and subtracts each power of two, the largest first.
func (r *Request) addPowersOfTwo(p *Proposal, offsets []int32, bigEndian bool) {
	if bigEndian {
		slices.Reverse(offsets)
	}
	input := slices.Clone(r.From.Input)
	var number uint64
	for i, offset := range offsets {
		number |= uint64(input[offset]) << (8 * i)
	}
	for step := uint64(1) << (8*len(offsets) - 1); step > 0; step /= 2 {
		for _, value := range []uint64{number + step, number - step} {
			for i, offset := range offsets {
				input[offset] = byte(value >> (8 * i))
			}
			r.add(p, input, Origin{Step: graph.None, To: graph.None})
		}
	}
}

// operandBytes returns the few bytes that the condition depends on, or that last went into code that lost their labels.
func (r *Request) operandBytes() []int32 {
	const mostBytes, mostRecords, lookBack = 24, 512, 8
	t, source := &r.From.Trace, r.Edge.Event
	events := t.Events[:r.From.FirstEventAt(r.Edge.Step+1)]
	for i := len(events) - 1; source == nil && i >= max(0, len(events)-lookBack); i-- {
		if events[i].Kind == trace.Loss && events[i].Label != 0 {
			source = &events[i]
		}
	}
	if source == nil {
		return nil
	}
	offsets, complete := t.AppendBytes(nil, source.Label, mostRecords)
	if !complete || len(offsets) > mostBytes {
		return nil
	}
	return slices.DeleteFunc(offsets, func(offset int32) bool { return int(offset) >= len(t.Input) })
}
