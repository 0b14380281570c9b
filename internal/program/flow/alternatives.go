package flow

import (
	"slices"

	"github.com/colorgo/colorgo/internal/program/graph"
)

// Alternatives returns the blocks that supply a computed value to a branch, in place of a constant that keeps it
// from going to side. In a look-up that returns null when it misses, that is the return of what it has found.
func (a *Analysis) Alternatives(block, side int32) []int32 {
	b := a.newBlamer(a.inquiriesAt(block, side))
	var blocks []int32
	for next := 0; next < len(b.queue); next++ {
		q := b.queue[next]
		switch a.Values[q.value].Kind {
		case graph.Load, graph.Parameter:
			continue
		case graph.Merge:
			operands := a.OperandsOf(q.value)
			fails := func(o graph.Operand) bool {
				return a.Values[o.Value].Kind == graph.Constant && !q.want.accepts(a.Values[o.Value].Detail)
			}
			for _, o := range operands {
				if o.From != graph.None && !fails(o) && slices.ContainsFunc(operands, fails) && !slices.Contains(blocks, o.From) {
					blocks = append(blocks, o.From)
				}
			}
		}
		b.follow(q)
	}
	return blocks
}
