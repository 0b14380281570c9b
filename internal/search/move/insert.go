package move

import (
	"slices"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/run"
)

// insert answers a contradiction in a text. The character that is wanted goes before the one
// that was tested, which an earlier look ahead may have needed.
func insert(r *Request, p *Proposal) {
	d, input := r.Edge, r.From.Input
	if r.From.Trace.Filler() == 0 || !r.mayFlip(d.Event) {
		return
	}
	solved := r.solver().Relax(r.toward(d.Event, d.To)).Input
	if changed := run.ChangedBytes(nil, input, solved); len(changed) == 1 && len(solved) == len(input) {
		r.add(p, slices.Concat(solved[:changed[0]+1], input[changed[0]:]), Origin{Step: graph.None, To: graph.None})
	}
}
