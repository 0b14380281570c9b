package trace

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/colorgo/colorgo/solvers"
)

// MaxLength bounds the length that an answer can give the input.
const MaxLength = 1 << 26

const textFiller = 'A'

// Filler returns the byte that the main part grows by where nothing asks for another: a letter
// for text, which a zero would end, and zero for binary data, where it keeps counts small.
func (t *Trace) Filler() byte { return t.fillerOf(t.Layout.Main()) }

func (t *Trace) fillerOf(part int) byte {
	if t.Layout.Part(part).IsText() {
		return textFiller
	}
	r := t.Range(part)
	for _, b := range t.Input[r.Start:min(r.End, r.Start+64)] {
		if b < '\t' || b > '~' {
			return 0
		}
	}
	return textFiller
}

// Apply returns a new input: the trace's, changed as the answer says.
func (l *Lifter) Apply(answer solvers.Answer) []byte {
	old, part := l.trace.Input, l.trace.Range(l.growing)
	end := part.End
	for _, change := range answer.Changes {
		if change.ID == LengthVar {
			end = part.Start + int(min(change.Value, MaxLength))
		}
	}
	input := append(make([]byte, 0, len(old)+max(0, end-part.End)), old...)
	var added []byte
	var edits []edit
	if end != part.End {
		added = bytes.Repeat([]byte{l.trace.fillerOf(l.growing)}, max(0, end-part.End))
		edits = append(edits, edit{start: min(end, part.End), end: part.End, text: added})
	}
	for _, change := range answer.Changes {
		if offset, ok := VarOffset(change.ID); ok {
			if offset < len(old) {
				input[offset] = byte(change.Value)
			} else if offset-len(old) < len(added) {
				added[offset-len(old)] = byte(change.Value)
			}
		} else if index := int(change.ID) - firstFieldVar; index >= 0 && index < len(l.fields) {
			// A field in what is cut off goes with it.
			if e := l.fields[index].rewrite(old, change.Value); e.end <= end || e.start > part.End {
				edits = append(edits, e)
			}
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
