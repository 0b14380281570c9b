package move

import (
	"slices"

	"github.com/colorgo/colorgo/internal/program/flow"
	"github.com/colorgo/colorgo/internal/search/frontier"
)

// blame names as a sub-target the stores, returns and assignments that could give a condition the value that it lacks.
func blame(r *Request, p *Proposal) {
	d := r.Edge
	block := r.From.Path[d.Step]
	suspects := r.Blame(block, d.Side())
	if len(suspects) == 0 || !suspects[0].Certain && usually(r) || r.Bold && r.oneIn(4) {
		if blocks, since := r.Bypassed(r.From, d); len(blocks) > 0 {
			p.SubTarget, p.Since, p.Before = frontier.Key{Kind: frontier.Block, A: blocks[r.Random.IntN(len(blocks))]}, since, d.Step
			return
		}
	}
	// What computes a labelled value has mostly run already.
	if len(suspects) == 0 || d.Event != nil && !suspects[0].Certain && r.Bold && !r.oneIn(4) {
		return
	}
	p.SubTarget = frontier.Key{Kind: frontier.AllSuspects, A: block, B: d.Side()}
	draw := 0
	if r.Bold {
		draw = r.Random.IntN(4)
	}
	switch {
	case len(suspects) == 1 || draw == 3:
		one := suspects[r.Random.IntN(1+r.Random.IntN(len(suspects)))] // favour the front of the list
		p.SubTarget, suspects = frontier.Key{Kind: frontier.Block, A: one.Block}, []flow.Suspect{one}
	case suspects[0].Certain && draw < 2:
		p.SubTarget.Kind = frontier.CertainSuspects
		if first := slices.IndexFunc(suspects, func(s flow.Suspect) bool { return !s.Certain }); first >= 0 {
			suspects = suspects[:first]
		}
	}
	p.Since, p.Before = r.earliestCause(suspects), d.Step
}

// earliestCause returns the step from which suspects may matter. A value that was returned,
// or chosen by a branch, owes nothing to earlier calls of the function that made it.
func (r *Request) earliestCause(suspects []flow.Suspect) int32 {
	if slices.ContainsFunc(suspects, func(s flow.Suspect) bool { return s.Remote }) && (!r.Bold || !r.oneIn(3)) {
		return 0
	}
	var funcs []int32
	for _, suspect := range suspects {
		funcs = append(funcs, r.Blocks[suspect.Block].Func)
	}
	slices.Sort(funcs)
	for step := r.Edge.Step; step >= 0; step-- {
		frame := &r.From.Frames[r.From.FrameAt[step]]
		if _, suspected := slices.BinarySearch(funcs, frame.Func); suspected {
			return frame.Start
		}
	}
	return 0
}
