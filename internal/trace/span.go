package trace

import (
	"math"
	"slices"

	"github.com/colorgo/colorgo/rt"
)

// Span sums up what a label depends on.
type Span struct {
	// First and Last bound the input offsets, which may lie past its end. First > Last means none.
	First, Last int32
	// Size counts the records under the label as a tree, saturating.
	Size uint32
	// Length says that it depends on the input's length.
	Length bool
}

// maxPastEnd is how far beyond the input's end a byte can be a variable.
const maxPastEnd = 1 << 16

func emptySpan() Span { return Span{First: math.MaxInt32, Last: -1} }

// Span returns what l depends on. All calls on one trace together take one pass over its records.
func (t *Trace) Span(l Label) Span {
	if int(l) >= len(t.spans) {
		if int(l) >= len(t.records) {
			return emptySpan()
		}
		t.extendSpans(l)
	}
	return t.spans[l]
}

func (t *Trace) extendSpans(last Label) {
	done := len(t.spans)
	spans := slices.Grow(t.spans, len(t.records)-done)[:last+1]
	spans[0] = emptySpan()
	for l := uint32(max(done, 1)); l <= uint32(last); l++ {
		r := &t.records[l]
		a, b, c := r.A, r.B, r.C
		if a|b|c == 0 || max(a, b, c) >= l {
			spans[l] = t.leafSpan(r)
			continue
		}
		x, y, z := &spans[a], &spans[b], &spans[c]
		spans[l] = Span{
			First:  min(x.First, y.First, z.First),
			Last:   max(x.Last, y.Last, z.Last),
			Size:   uint32(min(1+uint64(x.Size)+uint64(y.Size)+uint64(z.Size), math.MaxUint32)),
			Length: x.Length || y.Length || z.Length,
		}
	}
	t.spans = spans
}

func (t *Trace) leafSpan(r *rt.Record) Span {
	span := emptySpan()
	span.Size = 1
	switch r.Op {
	case rt.OpInputLength:
		span.Length = true
	case rt.OpInputByte, rt.OpInputChar:
		offset, length := t.placeOf(r.Constant).offset, uint64(len(t.Input))
		span.Length = r.Op == rt.OpInputChar || offset >= length
		if offset < length+maxPastEnd {
			span.First, span.Last = int32(offset), int32(offset)
		}
	case rt.OpField:
		if f, ok := t.field(r); ok {
			span.First, span.Last = f.span()
		}
	}
	return span
}

// AppendBytes appends the input offsets that l depends on, sorted and without repeats.
// It gives up after limit records, and then returns those it has found.
func (t *Trace) AppendBytes(dst []int32, l Label, limit int) (offsets []int32, complete bool) {
	if l == 0 || int(l) >= len(t.records) {
		return dst, true
	}
	start := len(dst)
	t.seen.reset(len(t.records))
	stack := append(t.stack[:0], l)
	for ; len(stack) > 0 && limit > 0; limit-- {
		top := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		a, b, c := t.Operands(top)
		if span := t.Span(top); a|b|c == 0 || span.First >= span.Last {
			for offset := span.First; offset <= span.Last; offset++ {
				dst = append(dst, offset)
			}
			continue
		}
		for _, operand := range [...]Label{a, b, c} {
			if _, seen := t.seen.get(operand); !seen && operand != 0 {
				t.seen.put(operand, struct{}{})
				stack = append(stack, operand)
			}
		}
	}
	t.stack = stack
	slices.Sort(dst[start:])
	return dst[:start+len(slices.Compact(dst[start:]))], len(stack) == 0
}
