package frontier

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/colorgo/colorgo/internal/program/distance"
	"github.com/colorgo/colorgo/internal/search/run"
)

const mostPartials = 64

// Partial is the input that gets nearest to a target among those that meet one of its sub-targets.
// Coverage does not keep such an input: others have met the sub-target, and others have come nearer.
type Partial struct {
	Target *Target
	// Block is where it meets the sub-target.
	Block    int32
	Case     *run.Case
	Distance distance.Distance
	// Breadth decides between equals.
	Breadth int

	turns uint32
}

type partials struct {
	mutex sync.Mutex
	list  []Partial
}

func (p *Partial) priority() int { return Priority(p.Distance/2, p.turns, 2*distance.BranchCost) }

// NotePartial reports whether an input is nearer than the one that was kept for its sub-target.
func (f *Frontier) NotePartial(next Partial) bool {
	f.partials.mutex.Lock()
	defer f.partials.mutex.Unlock()
	list := f.partials.list
	switch i := slices.IndexFunc(list, func(p Partial) bool { return p.Block == next.Block }); {
	case i < 0 && len(list) < mostPartials:
		f.partials.list = append(list, next)
	case i < 0:
		last := slices.Index(list, slices.MaxFunc(list, func(a, b Partial) int { return a.priority() - b.priority() }))
		list[last] = next
	case list[i].Target != next.Target || cmp.Or(cmp.Compare(list[i].Distance, next.Distance), next.Breadth-list[i].Breadth) <= 0:
		return false
	default:
		next.turns, list[i] = list[i].turns/2, next
	}
	return true
}

// HasPartials reports whether NextPartial may have one.
func (f *Frontier) HasPartials() bool {
	f.partials.mutex.Lock()
	defer f.partials.mutex.Unlock()
	return len(f.partials.list) > 0
}

// NextPartial gives a turn to one that is near and has had few.
func (f *Frontier) NextPartial(random *rand.Rand) (next Partial, ok bool) {
	f.partials.mutex.Lock()
	defer f.partials.mutex.Unlock()
	f.partials.list = slices.DeleteFunc(f.partials.list, func(p Partial) bool { return p.Target.Settled() })
	var best *Partial
	first := 0
	for i := range f.partials.list {
		p := &f.partials.list[i]
		if priority := p.priority() + random.IntN(2*int(distance.BranchCost)); best == nil || priority < first {
			best, first = p, priority
		}
	}
	if best == nil {
		return Partial{}, false
	}
	best.turns++
	return *best, true
}
