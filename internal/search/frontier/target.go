package frontier

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/colorgo/colorgo/internal/program/distance"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/target"
)

const mostSubTargets, mostMasks = 24, 8

// Key names a set of blocks to get to.
type Key struct {
	Kind Kind  `json:"kind"`
	A    int32 `json:"a"`
	B    int32 `json:"b"`
}

// Kind says what a Key's numbers mean. Stored files have these values.
type Kind uint8

// The kinds of key. The zero Key names nothing.
const (
	// Step is step B of target A.
	Step Kind = 1 + iota
	// Block is block A.
	Block
	// CertainSuspects and AllSuspects are the blocks blamed for the branch A not going to B.
	CertainSuspects
	AllSuspects
	// These are the blocks that could give block A, under the call B, a value to fault at, in the order of flow.Hazard.
	NullSuspects
	ZeroSuspects
	NegativeSuspects
	// OpenEdge is block A, for a run that comes to the branch before it.
	OpenEdge
)

// SubTarget serves a target, which is still Distance away from it.
type SubTarget struct {
	Key      Key               `json:"key"`
	Distance distance.Distance `json:"distance"`
}

// Target is the search for one target.
type Target struct {
	*target.Target
	Index int
	// Blocks holds, for each step, the blocks of its probes, sorted.
	Blocks [][]int32
	// TriedAt is one more than the least distance from which it has had a first attempt, or zero.
	TriedAt atomic.Uint32

	// Furthest is the last input that went further round a loop on the way, and Resumed counts the pursuits from such inputs.
	Furthest atomic.Pointer[run.Case]
	Resumed  atomic.Uint32

	settled atomic.Bool
	mutex   sync.Mutex
	// These are replaced, never changed, so that a reader needs no lock.
	subTargets atomic.Pointer[[]SubTarget]
	masks      atomic.Pointer[[]Mask]
}

// New returns a frontier on which nothing has been tried.
func New(program *graph.Program, targets []target.Target) *Frontier {
	f := &Frontier{edges: make([]Edge, len(program.Blocks))}
	for i := range targets {
		t := &Target{Target: &targets[i], Index: i}
		for _, step := range t.Steps {
			t.Blocks = append(t.Blocks, blocksOf(program, step.Probes))
		}
		for _, hint := range t.Hints {
			for _, block := range blocksOf(program, hint.Probes) {
				t.AddSubTarget(SubTarget{Key: Key{Kind: Block, A: block}, Distance: distance.BranchCost})
			}
		}
		f.Targets = append(f.Targets, t)
	}
	return f
}

func blocksOf(program *graph.Program, probes []int32) []int32 {
	blocks := make([]int32, len(probes))
	for i, probe := range probes {
		blocks[i] = program.BlockOfProbe(probe)
	}
	slices.Sort(blocks)
	return slices.Compact(blocks)
}

// Settled reports whether the search for it has ended.
func (t *Target) Settled() bool { return t.settled.Load() }

// Importance is its weight, which is one unless another is given.
func (t *Target) Importance() float64 {
	if t.Weight <= 0 {
		return 1
	}
	return t.Weight
}

// Share is its weight against other targets. It falls with the branches that the corpus is still away.
func (t *Target) Share() float64 {
	const farOff = 16
	if tried := t.TriedAt.Load(); tried != 0 {
		return t.Importance() / float64(max(1, (tried-1)/uint32(distance.BranchCost)))
	}
	return t.Importance() / farOff
}

// LastStep returns the index of the step that is its place.
func (t *Target) LastStep() int { return len(t.Steps) - 1 }

// StepKey names one of its steps.
func (t *Target) StepKey(step int) Key { return Key{Kind: Step, A: int32(t.Index), B: int32(step)} }

func load[T any](list *atomic.Pointer[[]T]) []T {
	if items := list.Load(); items != nil {
		return *items
	}
	return nil
}

// keepLatest returns a copy of list with an item added, and without the oldest if it is full.
func keepLatest[T any](list []T, item T, most int) *[]T {
	return new(slices.Concat(list[max(0, len(list)+1-most):], []T{item}))
}

// SubTargets returns the nearest and the latest few, which the caller must not change.
func (t *Target) SubTargets() []SubTarget { return load(&t.subTargets) }

// AddSubTarget remembers a sub-target, so that inputs near it get attention too.
func (t *Target) AddSubTarget(sub SubTarget) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	known := t.SubTargets()
	switch i := slices.IndexFunc(known, func(other SubTarget) bool { return other.Key == sub.Key }); {
	case i < 0:
		if len(known) >= mostSubTargets { // a stream of far ones must not push out the one that matters
			older := known[:mostSubTargets*3/4]
			gone := slices.Index(older, slices.MaxFunc(older, func(a, b SubTarget) int { return int(a.Distance) - int(b.Distance) }))
			known = slices.Concat(known[:gone], known[gone+1:])
		}
		t.subTargets.Store(keepLatest(known, sub, mostSubTargets))
	case known[i] != sub:
		known = slices.Clone(known)
		known[i] = sub
		t.subTargets.Store(&known)
	}
}

// Mask is the bytes that meet a condition near a target, but send the run another way before it gets there.
// A record's type is often tested only after the record has been parsed, and so the graph
// shows nothing near about the inputs that are on their way to a valid record of that type.
type Mask struct {
	Offsets  []int32           `json:"offsets"`
	Values   []byte            `json:"values"`
	Distance distance.Distance `json:"distance"` // of the condition
}

// NewMask returns the bytes in which two inputs of one length differ.
func NewMask(before, after []byte, d distance.Distance) Mask {
	m := Mask{Offsets: run.ChangedBytes(nil, before, after), Distance: d}
	for _, offset := range m.Offsets {
		m.Values = append(m.Values, after[offset])
	}
	return m
}

// Fits reports whether an input has the mask's bytes.
func (m *Mask) Fits(input []byte) bool {
	for i, offset := range m.Offsets {
		if int(offset) >= len(input) || input[offset] != m.Values[i] {
			return false
		}
	}
	return len(m.Offsets) > 0
}

// Masks returns the latest few, which the caller must not change.
func (t *Target) Masks() []Mask { return load(&t.masks) }

// AddMask reports whether the mask is new.
func (t *Target) AddMask(m Mask) bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	same := func(other Mask) bool {
		return slices.Equal(other.Values, m.Values) && slices.Equal(other.Offsets, m.Offsets)
	}
	if slices.ContainsFunc(t.Masks(), same) {
		return false
	}
	t.masks.Store(keepLatest(t.Masks(), m, mostMasks))
	return true
}
