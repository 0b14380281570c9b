package move

import (
	"bytes"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/internal/program/graph"
)

// A FuzzedDataProvider ends a string at a backslash and any other byte. So this ends one, and holds three more and some numbers.
var spareFields = []byte(`\AAA\AAA\AAA\A` + spareNumbers)

const spareNumbers = "@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@"

// provide serves a FuzzedDataProvider, which takes strings from the start of the input and numbers from its end.
// Such an input must grow in the middle, where the solver would add to its end and so shift every number.
func provide(r *Request, p *Proposal) {
	t := &r.From.Trace
	if event := r.Edge.Event; event != nil && !t.Span(event.Label).Length || len(t.Layout) > 0 {
		return
	}
	if bytes.Contains(t.Input, []byte(spareNumbers[:8])) || !r.usesProvider() {
		return
	}
	tail := 0
	for i := range t.Events {
		if event := &t.Events[i]; isLookUp(event) && t.Span(event.Label).Length && r.isProvider(r.Blocks[t.Path[event.Step]].Func) {
			tail += int(event.Size)
		}
	}
	at := max(0, len(t.Input)-tail)
	r.add(p, slices.Concat(t.Input[:at], spareFields, t.Input[at:]), Origin{Step: graph.None, To: graph.None})
}

func (r *Request) isProvider(fn int32) bool {
	return strings.HasPrefix(r.Funcs[fn].Name, "_ZN18FuzzedDataProvider")
}

func (r *Request) usesProvider() bool {
	const mostLooks = 256
	frames := r.From.Frames
	return slices.ContainsFunc(frames[:min(len(frames), mostLooks)], func(frame graph.Frame) bool { return r.isProvider(frame.Func) })
}
