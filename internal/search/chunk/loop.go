package chunk

import (
	"math"
	"slices"

	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/trace"
)

// Loop lists the chunks that were read between the times that one block decided.
type Loop struct {
	// Block is the kind of its chunks: those of other inputs fit in their place.
	Block int32
	// Bounds has the start of each chunk, and the end of the last.
	Bounds []int
	// Count, unless it is none, holds the number of chunks.
	Count Number
}

// Len returns the number of chunks.
func (l *Loop) Len() int { return len(l.Bounds) - 1 }

// A loop with more rounds, or smaller ones, goes over values and not chunks.
const mostRounds, smallestChunk = 64, 4

// LoopsOf returns the loops of a run, each division of the input once.
func LoopsOf(r *run.Run) (loops []Loop) {
	t := &r.Trace
	if len(t.Layout) > 0 {
		return nil
	}
	// fresh has, by event, the offset that it is first to test.
	fresh, tested := make([]int, len(t.Events)), make([]bool, len(t.Input))
	rounds, order := map[int32][]int{}, []int32(nil)
	for i := range t.Events {
		event := &t.Events[i]
		fresh[i] = math.MaxInt
		span := t.Span(event.Label)
		if span.First > span.Last || span.Last-span.First >= widestNumber || int(span.Last) >= len(t.Input) {
			continue
		}
		if !tested[span.First] {
			tested[span.First], fresh[i] = true, int(span.First)
		}
		if block := r.Path[event.Step]; run.IsDecision(event) && len(rounds[block]) <= mostRounds {
			if rounds[block] = append(rounds[block], i); len(rounds[block]) == 2 {
				order = append(order, block)
			}
		}
	}
	for _, block := range order {
		bounds := boundsOf(t, fresh, rounds[block])
		if bounds != nil && !slices.ContainsFunc(loops, func(l Loop) bool { return slices.Equal(l.Bounds, bounds) }) {
			loops = append(loops, Loop{Block: block, Bounds: bounds, Count: countOf(t, rounds[block], len(bounds)-1)})
		}
	}
	return loops
}

// boundsOf starts each chunk at the first byte that its round tests. It returns nil unless they follow one another.
func boundsOf(t *trace.Trace, fresh, rounds []int) (bounds []int) {
	if len(rounds) > mostRounds {
		return nil
	}
	for i, event := range rounds {
		start := int(t.Span(t.Events[event].Label).First)
		next := min(len(fresh), event+event-rounds[max(i-1, 0)])
		if i+1 < len(rounds) {
			next = rounds[i+1]
		}
		for _, offset := range fresh[event:next] {
			if offset < start && start-offset <= 2*widestNumber {
				start = offset
			}
		}
		if i > 0 && start < bounds[i-1]+smallestChunk {
			return nil
		}
		bounds = append(bounds, start)
	}
	// The last is taken to be like the others, if they are alike.
	last, size := bounds[len(bounds)-1], bounds[1]-bounds[0]
	if last-bounds[0] != size*(len(bounds)-1) || last+size > len(t.Input) {
		return append(bounds, len(t.Input))
	}
	return append(bounds, last+size)
}

// countOf finds a number that equals the count of chunks, and is compared between the first two.
func countOf(t *trace.Trace, rounds []int, chunks int) Number {
	for _, event := range t.Events[rounds[0]:rounds[1]] {
		a, b, _ := t.Operands(event.Label)
		for _, operand := range [...]trace.Label{a, b} {
			if n := numberOf(t, operand); event.Kind == trace.Branch && n.Size > 0 && n.In(t.Input) == uint64(chunks) &&
				n.Offset < int(t.Span(t.Events[rounds[0]].Label).First) {
				return n
			}
		}
	}
	return Number{}
}
