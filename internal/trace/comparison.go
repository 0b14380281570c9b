package trace

import "github.com/colorgo/colorgo/rt"

// Comparison is what a watched run compared, whether or not that had a label.
type Comparison struct {
	Step int32
	// Op is a comparison of integers or floats, rt.OpConstant for the lone operand of a switch or a return,
	// or zero for a call such as memcmp, whose operands [Trace.Texts] gives.
	Op    rt.Op
	Width uint8
	A, B  uint64
	// Address is where an operand was loaded from, or zero.
	Address uint64
}

// Texts returns the beginnings of the two texts of a comparison whose Op is zero.
func (t *Trace) Texts(c *Comparison) (a, b []byte) {
	both, ok := t.dataAt(c.A, c.B)
	if !ok || int(c.Width) > len(both) {
		return nil, nil
	}
	return both[:c.Width], both[c.Width:]
}

// AddTexts appends a comparison of texts to a trace that was made by [Of].
func (t *Trace) AddTexts(step int32, a, b string) {
	t.Comparisons = append(t.Comparisons, Comparison{Step: step, Width: uint8(len(a)), A: uint64(len(t.data)), B: uint64(len(a + b))})
	t.data = append(t.data, a+b...)
}

func (t *Trace) decodeComparison(from *rt.Event) {
	const widest = 64
	c := Comparison{Step: int32(from.Step), Op: rt.Op(from.Detail), Width: uint8(from.Size), A: from.Value, B: from.Base, Address: from.Limit}
	switch {
	case int(from.Step) >= len(t.Path) || from.Size > widest:
	case from.Kind == rt.EventComparedTexts:
		t.Comparisons = append(t.Comparisons, Comparison{Step: c.Step, Width: c.Width, A: from.Base, B: from.Limit})
	case from.Kind == rt.EventComparison && c.Op != 0 && c.Width != 0:
		t.Comparisons = append(t.Comparisons, c)
	}
}
