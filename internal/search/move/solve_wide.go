package move

import (
	"math/bits"

	"github.com/colorgo/colorgo/internal/search/frontier"
	"github.com/colorgo/colorgo/internal/search/query"
)

// solveWide answers a query that was unsat only in its window: it frees all the bytes of the condition, and solves
// it together with the branches that tie others to them. That is dear in a bit reader, so it backs off.
func solveWide(r *Request, p *Proposal) {
	d := r.Edge
	if r.Last != query.UnsatInWindow || !r.Bold || !r.mayFlip(d.Event) {
		return
	}
	if misses := r.Frontier.Edge(d.Edge).Count(frontier.UnsatInWindow); r.Random.IntN(1+bits.Len32(misses)*bits.Len32(misses)/4) != 0 {
		return
	}
	r.add(p, r.note(d.Edge, r.solver().SolveWide(r.toward(d.Event, d.To))), Origin{Step: d.Step, To: d.To})
}
