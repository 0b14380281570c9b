package trace

import (
	"cmp"
	"slices"

	"github.com/colorgo/colorgo/solvers"
)

// MaxLength bounds the length that an answer can give the input.
const MaxLength = 1 << 26

const textFiller = 'A'

// Filler returns the byte that the input grows by where nothing asks for another: a letter
// for text, which a zero would end, and zero for binary data, where it keeps counts small.
func (t *Trace) Filler() byte {
	for _, b := range t.Input[:min(len(t.Input), 64)] {
		if b < '\t' || b > '~' {
			return 0
		}
	}
	return textFiller
}

// Apply returns a new input: the trace's, changed as the answer says.
func (l *Lifter) Apply(answer solvers.Answer) []byte {
	old := l.trace.Input
	length := len(old)
	for _, change := range answer.Changes {
		if change.ID == LengthVar {
			length = int(min(change.Value, MaxLength))
		}
	}
	input := make([]byte, length)
	if kept := copy(input, old); kept < length {
		filler := l.trace.Filler()
		for i := kept; i < length; i++ {
			input[i] = filler
		}
	}
	var edits []edit
	for _, change := range answer.Changes {
		if offset, ok := VarOffset(change.ID); ok {
			if offset < length {
				input[offset] = byte(change.Value)
			}
		} else if index := int(change.ID) - firstFieldVar; index >= 0 && index < len(l.fields) {
			edits = append(edits, l.fields[index].rewrite(old, change.Value))
		}
	}
	return splice(input, edits)
}

// splice makes the edits from the last to the first, so that each finds its offsets unmoved.
// Of two that overlap, it keeps the one that starts later.
func splice(input []byte, edits []edit) []byte {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(b.start-a.start, b.end-a.end) })
	untouched := len(input)
	for _, e := range edits {
		if e.end <= untouched {
			input = slices.Replace(input, e.start, e.end, e.text...)
			untouched = e.start
		}
	}
	return input
}
