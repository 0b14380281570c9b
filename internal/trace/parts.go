package trace

import (
	"slices"

	"github.com/colorgo/colorgo/internal/input"
	"github.com/colorgo/colorgo/rt"
)

// Divide says what parts the input has beside its main one. Call it after Decode.
func (t *Trace) Divide(layout input.Layout) {
	if t.Layout = layout; len(layout) > 0 {
		t.Parts = layout.AppendRanges(t.Parts[:0], t.Input)
	}
}

// Range returns where a part lies in the input.
func (t *Trace) Range(part int) input.Range {
	if len(t.Layout) == 0 {
		return input.Range{End: len(t.Input)}
	}
	return t.Parts[part]
}

// place is a byte of the input, or one that a longer part would have.
type place struct {
	part int
	// position counts from the part's start, and offset from the input's. What lies past the end
	// of any part has the offsets past the input's end, since a query lets only one part grow.
	position, offset uint64
}

// placeOf reads a record's constant.
func (t *Trace) placeOf(constant uint64) place {
	if len(t.Layout) == 0 {
		return place{position: constant, offset: constant}
	}
	p := place{part: t.Layout.Main(), position: constant & (1<<rt.PartShift - 1)}
	if number := int(constant >> rt.PartShift); number > 0 && number <= len(t.Layout) {
		p.part = number - 1
	}
	r := t.Parts[p.part]
	if p.offset = uint64(r.Start) + p.position; p.offset >= uint64(r.End) {
		p.offset += uint64(len(t.Input) - r.End)
	}
	return p
}

// PartToGrow chooses the part whose length a query about a label may change: one on whose length the label depends,
// or else the one that holds its first byte. Where there are several, turn picks among them.
func (t *Trace) PartToGrow(l Label, turn int) int {
	if len(t.Layout) == 0 {
		return 0
	}
	const mostExplored = 1024
	var parts []int
	t.seen.reset(t.NumLabels())
	queue := append(t.stack[:0], l)
	for next := 0; next < min(len(queue), mostExplored); next++ {
		if !t.Span(queue[next]).Length {
			continue
		}
		a, b, c := t.Operands(queue[next])
		if part := t.placeOf(t.record(queue[next]).Constant).part; a|b|c == 0 && !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
		for _, operand := range [...]Label{a, b, c} {
			if _, seen := t.seen.get(operand); !seen && operand != 0 {
				t.seen.put(operand, struct{}{})
				queue = append(queue, operand)
			}
		}
	}
	if t.stack = queue; len(parts) > 0 {
		return parts[turn%len(parts)]
	}
	part, _ := input.Locate(t.Parts, int(t.Span(l).First))
	return part
}

// Extended returns the input with so many bytes of filler at the end of a part.
func (t *Trace) Extended(part, count int) []byte {
	end := t.Range(part).End
	return slices.Concat(t.Input[:end], slices.Repeat([]byte{t.fillerOf(part)}, count), t.Input[end:])
}
