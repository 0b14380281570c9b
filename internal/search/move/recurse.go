package move

import (
	"bytes"
	"slices"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/target"
)

// recurse repeats the part of the input that one round of a recursion has read, as often as there is room for.
func recurse(r *Request, p *Proposal) {
	if r.Target.Fault.Kind != target.DeepRecursion {
		return
	}
	outer, inner := r.Visits[0], int32(graph.None)
	for _, step := range r.Visits {
		if step > outer && (inner == graph.None || step < inner) && runsWithin(r.From, step, outer) {
			inner = step
		}
	}
	if inner == graph.None {
		return
	}
	input, start, end := r.From.Input, r.From.ReadBefore(outer), r.From.ReadBefore(inner)
	if start >= end || len(input) >= r.MaxLength/2 {
		return
	}
	rounds := (r.MaxLength - len(input)) / (end - start)
	r.add(p, slices.Concat(input[:start], bytes.Repeat(input[start:end], rounds), input[start:]), Origin{Step: outer, To: graph.None})
}

// runsWithin reports whether a step lies beneath the call that an earlier one made.
func runsWithin(r *run.Run, step, call int32) bool {
	frame := r.Frames[r.FrameAt[step]].Parent
	for frame > r.FrameAt[call] {
		frame = r.Frames[frame].Parent
	}
	return frame == r.FrameAt[call]
}
