package move

import (
	"github.com/colorgo/colorgo/internal/search/mutate"
	"github.com/colorgo/colorgo/internal/trace"
	"github.com/colorgo/colorgo/rt"
)

// maxFields and widestField bound what a shape lists.
const maxFields, widestField = 512, 8

// LearnToken keeps the bytes that the solver wrote, for mutation, and returns where they lie.
func (t *Tools) LearnToken(before, after []byte) (first, last int) {
	const longest = 16
	shared := min(len(before), len(after))
	for first < shared && before[first] == after[first] {
		first++
	}
	for last = shared - 1; last >= first && before[last] == after[last]; {
		last--
	}
	if first <= last && last-first < longest {
		t.Mutator.Tokens.Add(after[first : last+1])
	}
	return first, last
}

// shapeOf notes the fields that a trace tests, and the bytes whose change would end the run's chances.
func shapeOf(t *trace.Trace) *mutate.Shape {
	shape := &mutate.Shape{Held: make([]bool, len(t.Input)), Read: t.BytesRead()}
	listed := make([]int8, len(t.Input)) // by offset: the size of the last field there
	for i := range t.Events {
		event := &t.Events[i]
		if event.Label == 0 {
			continue
		}
		span := t.Span(event.Label)
		size := span.Last - span.First + 1
		if size < 1 || size > widestField || int(span.Last) >= len(t.Input) {
			continue
		}
		if listed[span.First] != int8(size) && len(shape.Fields) < maxFields {
			listed[span.First] = int8(size)
			shape.Fields = append(shape.Fields, mutate.Field{Offset: span.First, Size: int8(size)})
		}
		if demandsEquality(t, event) {
			for offset := span.First; offset <= span.Last; offset++ {
				shape.Held[offset] = true
			}
		}
	}
	return shape
}

// demandsEquality reports whether an event is a branch that went as it did because two values were equal.
func demandsEquality(t *trace.Trace, event *trace.Event) bool {
	op := t.Op(event.Label)
	return event.Kind == trace.Branch && (op == rt.OpEq && event.Value == 1 || op == rt.OpNe && event.Value == 0)
}
