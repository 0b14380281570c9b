package move

import (
	"github.com/colorgo/colorgo/internal/search/frontier"
	"github.com/colorgo/colorgo/internal/target"
)

// hazard names as a sub-target the blocks that store or return a constant at which the place may fault.
// The input cannot cause the fault on this path, so something earlier must differ.
func hazard(r *Request, p *Proposal) {
	step := r.Visits[0]
	key := frontier.Key{A: r.From.Path[step], B: r.From.Frames[r.From.FrameAt[step]].Call}
	switch r.Target.Fault.Kind {
	case target.NullAccess:
		key.Kind = frontier.NullSuspects
	case target.ZeroDivisor:
		key.Kind = frontier.ZeroSuspects
	case target.OutOfBounds, target.WildAccess, target.LargeAllocation:
		key.Kind = frontier.NegativeSuspects
	case target.AnyFault:
		key.Kind = frontier.NullSuspects + frontier.Kind(r.Random.IntN(3))
	default:
		return
	}
	p.SubTarget, p.Since, p.Before = key, 0, step
}
