package flow

import "github.com/colorgo/colorgo/internal/graph"

// BlameNull returns the blocks that could put a null in a pointer that a block reads or writes through,
// or hands to outside code.
func (a *Analysis) BlameNull(block int32) []Suspect {
	b := blamer{Analysis: a, asked: map[int32][]want{}}
	for id := range int32(len(a.Values)) {
		value := &a.Values[id]
		if value.Block != block {
			continue
		}
		var pointers []int32
		switch value.Kind {
		case graph.Load, graph.Store, graph.Transfer:
			pointers = append(pointers, a.operand(id, 0))
		}
		// The flow does not say whose field an access is to, so any pointer that the block fetches or passes counts.
		if value.Pointer && (value.Kind == graph.Load || value.Kind == graph.Merge || value.Kind == graph.Parameter) {
			pointers = append(pointers, id)
		} else if value.Kind == graph.Call && len(a.Callees(block)) == 0 {
			for _, operand := range a.OperandsOf(id) {
				pointers = append(pointers, operand.Value)
			}
		}
		for _, pointer := range pointers {
			if a.Values[pointer].Pointer {
				b.queue = append(b.queue, inquiry{value: pointer, want: equalTo(0), chooser: graph.None})
			}
		}
	}
	for next := 0; next < min(len(b.queue), maxInquiries) && len(b.suspects) < maxSuspects; next++ {
		b.follow(b.queue[next])
	}
	return b.suspects
}
