package goal

import (
	"slices"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/frontier"
)

// Blocker is an edge, or a call through a pointer, from a block that has run to one that has not.
type Blocker struct{ From, To int32 }

var noBlocker = Blocker{graph.None, graph.None}

// Blockers says, by block, whether it has run, and if not, which is the nearest blocker that it lies behind.
type Blockers struct {
	ran    []bool
	behind []Blocker
	closed map[Blocker]bool
}

// Of returns the blocker of a target's place. From is None if there is none.
func (b *Blockers) Of(t *frontier.Target) Blocker {
	for _, block := range t.Blocks[t.LastStep()] {
		if b.behind[block] != noBlocker {
			return b.behind[block]
		}
	}
	return noBlocker
}

// Before returns the blocker of a block.
func (b *Blockers) Before(block int32) Blocker { return b.behind[block] }

// Ran reports whether a run seems to have entered a block.
func (b *Blockers) Ran(block int32) bool { return b.ran[block] }

// HasRun reports the same of a target's place.
func (b *Blockers) HasRun(t *frontier.Target) bool {
	return slices.ContainsFunc(t.Blocks[t.LastStep()], b.Ran)
}

// FindBlockers spreads from all blockers at once: first from branches and pointers, then from exceptions that were never
// thrown, and last from calls that cannot return.
func (d *Guide) FindBlockers() *Blockers {
	ran, behind := d.blocksRun(), slices.Repeat([]Blocker{noBlocker}, len(d.Blocks))
	var queue []int32
	const ordinary, thrown, cut = 0, 1, 2
	// A blocker of its own is made of each way out, if there is none to pass on.
	leave := func(from int32, worst int, passed Blocker) {
		offer := func(to int32) {
			if ran[to] || behind[to] != noBlocker {
				return
			}
			if behind[to], queue = passed, append(queue, to); passed == noBlocker {
				behind[to] = Blocker{from, to}
			}
		}
		for _, entry := range d.Entered(from) {
			offer(entry)
		}
		for i, edge := range d.Successors(from) {
			if d.Decides(from) || i == 0 && (worst == cut || !d.NeverReturns(from)) || i > 0 && worst >= thrown {
				offer(edge.To)
			}
		}
	}
	for worst := ordinary; worst <= cut; worst++ {
		for from := range int32(len(ran)) {
			if b := behind[from]; ran[from] || b != noBlocker && worst == cut && d.NeverReturns(from) {
				leave(from, worst, noBlocker)
			} else if b != noBlocker && worst > ordinary { // in the first round it waits in the queue, so that nearer blockers come first
				leave(from, worst, b)
			}
		}
		for ; len(queue) > 0; queue = queue[1:] {
			leave(queue[0], worst, behind[queue[0]])
		}
	}
	return &Blockers{ran, behind, map[Blocker]bool{}}
}

// AllBefore returns the blocker on each way to a block that has not run. It fails if there are more than most.
func (d *Guide) AllBefore(blockers *Blockers, block int32, most int) (all []Blocker, ok bool) {
	seen := map[int32]bool{block: true}
	for queue := []int32{block}; len(queue) > 0 && len(all) <= most; queue = queue[1:] {
		before := d.Predecessors(queue[0])
		if d.IsEntry(queue[0]) {
			before = d.Callers(d.Blocks[queue[0]].Func)
		}
		for _, from := range before {
			if blockers.Ran(from) {
				all = append(all, Blocker{from, queue[0]})
			} else if !seen[from] {
				seen[from], queue = true, append(queue, from)
			}
		}
	}
	return all, len(all) <= most
}

// blocksRun adds to the covered blocks those that come before and after them with no choice made.
func (d *Guide) blocksRun() []bool {
	ran, queue := slices.Clone(d.Corpus.Covered), slices.Clone(d.Corpus.CoveredList)
	mark := func(block int32) {
		if !ran[block] {
			ran[block], queue = true, append(queue, block)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		block := queue[0]
		if before := d.Predecessors(block); len(before) == 1 {
			mark(before[0])
		}
		if edges := d.Successors(block); len(edges) > 0 && !d.Decides(block) && !d.NeverReturns(block) {
			mark(edges[0].To)
		}
		if callee := d.Blocks[block].Callee; callee != graph.None {
			for _, fn := range d.Names[callee].Funcs {
				mark(d.Funcs[fn].Entry)
			}
		}
	}
	return ran
}
