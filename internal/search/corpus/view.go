package corpus

import (
	"slices"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/distance"
	"github.com/colorgo/colorgo/internal/program/graph"
)

// View is the part of a corpus that one job has taken in.
type View struct {
	*Corpus
	Entries []*Entry
	// Covered marks the counted blocks that some entry runs, and CoveredList lists them.
	Covered     []bool
	CoveredList []int32

	finders []*Entry // by block
}

// NewView returns a view that has taken nothing in yet.
func (c *Corpus) NewView() *View {
	return &View{Corpus: c, Covered: make([]bool, len(c.seen)), finders: make([]*Entry, len(c.seen))}
}

// Finder returns the entry that was first to run a block, or nil.
func (v *View) Finder(block int32) *Entry { return v.finders[block] }

// CatchUp takes in the entries that have joined the corpus, from any job, and returns them.
func (v *View) CatchUp() []*Entry {
	all := v.all()
	added := all[len(v.Entries):]
	for _, e := range added {
		for _, fresh := range e.Fresh {
			if !v.Covered[fresh.Block] {
				v.Covered[fresh.Block], v.finders[fresh.Block] = true, e
				v.CoveredList = append(v.CoveredList, fresh.Block)
			}
		}
	}
	v.Entries = all
	return added
}

// HasRun guesses whether a block has run, from the nearest counted block before it.
func (v *View) HasRun(cfg *distance.CFG, block int32) bool {
	for !v.Covered[block] {
		before := cfg.Predecessors(block)
		if len(before) != 1 || cfg.Decides(before[0]) {
			return len(before) > 1 && slices.ContainsFunc(before, func(b int32) bool { return v.Covered[b] })
		}
		block = before[0]
	}
	return true
}

// MayHaveRun reports whether a run with these counters may have entered any of some blocks, counted or not.
func (v *View) MayHaveRun(cfg *distance.CFG, counters []executor.BlockCount, blocks []int32) bool {
	hit, seen := map[int32]bool{}, map[int32]bool{}
	for _, counter := range counters {
		hit[counter.Block] = true
	}
	for queue := slices.Clone(blocks); len(queue) > 0; queue = queue[1:] {
		block := queue[0]
		before := cfg.Predecessors(block)
		switch counted := v.Covered[block] || len(before) == 1 && cfg.Decides(before[0]); {
		case hit[block] || !counted && len(before) == 0:
			return true
		case !counted && !seen[block]:
			seen[block], queue = true, append(queue, before...)
		}
	}
	return false
}

// Witness returns a covered block that leads to one with no choice made, or None.
func (v *View) Witness(cfg *distance.CFG, block int32) int32 {
	for !v.Covered[block] {
		before := cfg.Predecessors(block)
		if len(before) != 1 || cfg.Decides(before[0]) {
			return graph.None
		}
		block = before[0]
	}
	return block
}

// Nearest returns the covered block with the least of some distances, or None.
func (v *View) Nearest(distances []distance.Distance) int32 {
	if len(v.CoveredList) == 0 {
		return graph.None
	}
	return slices.MinFunc(v.CoveredList, func(a, b int32) int { return int(distances[a]) - int(distances[b]) })
}
