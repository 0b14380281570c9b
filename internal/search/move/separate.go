package move

import (
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/chunk"
)

// separate gives bytes of their own to regions that overlap. The solver changes as little as it can,
// and so a table that it brings to life lies at offset zero, on top of the header.
func separate(r *Request, p *Proposal) {
	layout := chunk.RegionsOf(&r.From.Trace)
	r.add(p, layout.Separated(), Origin{Step: graph.None, To: graph.None})
}
