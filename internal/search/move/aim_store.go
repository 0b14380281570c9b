package move

import (
	"slices"

	"github.com/colorgo/colorgo/internal/search/query"
	"github.com/colorgo/colorgo/internal/trace"
)

// aimStore moves a store, whose address the input chooses, to where the watched branch loads from.
// The value that it brings may have a label, and is then solved for in the follow-up.
func aimStore(r *Request, p *Proposal) {
	var done []uint64
	for _, load := range r.Watch.Around(r.From, r.Edge.Step) {
		if load.Address != 0 && load.Step >= r.Edge.Step && !slices.Contains(done, load.Address) {
			done = append(done, load.Address)
			r.aimStoresAt(p, &load)
		}
	}
}

func (r *Request) aimStoresAt(p *Proposal, load *trace.Comparison) {
	const mostStores = 16
	origin := exploring(load.Step)
	origin.FollowUp = true
	events, left := r.From.Trace.Events[:r.From.FirstEventAt(load.Step+1)], mostStores
	for i := range slices.Backward(events) {
		store := &events[i]
		if store.Kind != trace.Pin || store.Use != trace.Store || store.Limit != 0 && (load.Address < store.Base || load.Address >= store.Limit) {
			continue
		}
		// The pin of one field of an entry stands for those of the others.
		for _, covers := range []query.Range{between(load.Address-uint64(max(store.Size, 1))+1, load.Address), r.sameEntry(store, load.Address)} {
			if r.add(p, r.solver().Solve(query.Goal{Event: store, Condition: covers.Contains}).Input, origin) {
				break
			}
		}
		if left--; left == 0 {
			return
		}
	}
}

// sameEntry returns the addresses of a store that lie in one entry of its array with an address.
func (r *Request) sameEntry(store *trace.Event, address uint64) query.Range {
	stride := r.From.Trace.Stride(store.Label)
	start := address - (address-store.Base)%stride
	return between(start, start+stride-1)
}
