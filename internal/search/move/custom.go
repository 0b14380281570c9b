package move

import (
	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/search/schedule"
)

// custom has the harness's own mutator and cross-over vary an input. They may know a checksum, a compression or a grammar.
type custom struct{}

func newCustom() Move { return custom{} }

func (t *Tools) defines(function string) bool {
	name := t.Lookup(function)
	return name != nil && len(name.Funcs) > 0
}

func (custom) Ready(t *Tools) bool {
	return len(t.Mutator.Layout) == 0 && (t.defines(executor.CustomMutator) || t.defines(executor.CustomCrossOver))
}

func (custom) Propose(r *Request, p *Proposal) {
	const leastRoom, crossOverEvery = 4096, 4 // libFuzzer gives that room at least
	p.Parent = r.Affordable(pickForHavoc).Entry
	p.Parent.Mutations.Add(1)
	mutates, crosses, entries := r.defines(executor.CustomMutator), r.defines(executor.CustomCrossOver), r.Corpus.Entries
	for range min(r.MostInputs, schedule.MostHavocRuns, max(2, int(int64(schedule.HavocTime)/p.Parent.Price()))) {
		m := executor.Mutation{Input: p.Parent.Input, Seed: r.Random.Uint32(), MaxLength: min(r.MaxLength, max(leastRoom, 2*len(p.Parent.Input)))}
		if crosses && (!mutates || r.oneIn(crossOverEvery)) {
			m.Other = append([]byte{}, entries[r.Random.IntN(len(entries))].Input...)
		}
		p.Mutations = append(p.Mutations, m)
	}
}
