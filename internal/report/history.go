package report

import (
	"slices"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search"
)

// History says how a target's input differs from the seed that it grew from, and why.
type History struct {
	SeedLength int `json:"seed_length"`
	// Steps counts the inputs after the seed, up to and including this one.
	Steps int `json:"steps"`
	// Edits are in the order of their offsets.
	Edits []Edit `json:"edits,omitempty"`
}

// Edit is a run of bytes that one step gave their final values.
type Edit struct {
	Offset int `json:"offset"`
	Length int `json:"length"`
	// Was holds the seed's bytes. It is empty for bytes that were added.
	Was []byte `json:"was,omitempty"`
	// Step counts from 1.
	Step int `json:"step"`
	// Branch is the one that the solver changed the bytes for. It is nil for a mutation.
	Branch *Frame `json:"branch,omitempty"`
}

// mostEdits bounds the size of a history.
const mostEdits = 1024

// origin says where a byte of an input came from.
type origin struct {
	seedOffset int32 // None for a byte that was added
	step       int32 // the last that changed it, or zero
}

func newHistory(p *graph.Program, verdict *search.Verdict) History {
	if len(verdict.History) == 0 {
		return History{}
	}
	seed := verdict.History[0].Input
	h := History{SeedLength: len(seed), Steps: len(verdict.History) - 1}
	if h.Steps == 0 {
		return h
	}
	origins := make([]origin, len(seed))
	for i := range origins {
		origins[i].seedOffset = int32(i)
	}
	for step := 1; step <= h.Steps; step++ {
		origins = carry(origins, verdict.History[step-1].Input, verdict.History[step].Input, int32(step))
	}
	origins = carry(origins, verdict.History[h.Steps].Input, verdict.Input, 0) // minimising
	h.Edits = findEdits(seed, verdict.Input, origins)
	for i := range h.Edits {
		if step := h.Edits[i].Step; step > 0 && verdict.History[step].Branch != graph.None {
			h.Edits[i].Branch = new(NewFrame(p, verdict.History[step].Branch))
		}
	}
	return h
}

// carry follows the bytes of an input through a step that changes some, and adds or removes one run.
func carry(origins []origin, before, after []byte, step int32) []origin {
	shared := min(len(before), len(after))
	cut := bestCut(before, after)
	added := slices.Repeat([]origin{{seedOffset: graph.None, step: step}}, len(after)-shared)
	origins = slices.Replace(origins, cut, cut+len(before)-shared, added...)
	for i := range shared {
		from, to := i, i
		if i >= cut {
			from, to = i+len(before)-shared, i+len(after)-shared
		}
		if before[from] != after[to] {
			origins[to].step = step
		}
	}
	return origins
}

// bestCut returns where adding or removing one run leaves the fewest other bytes changed. Ties go to the end.
func bestCut(before, after []byte) int {
	shared := min(len(before), len(after))
	best, saved, mostSaved := shared, 0, 0
	for cut := shared - 1; cut >= 0 && len(before) != len(after); cut-- {
		if before[cut] != after[cut] {
			saved++
		}
		if before[cut+len(before)-shared] != after[cut+len(after)-shared] {
			saved--
		}
		if saved > mostSaved {
			best, mostSaved = cut, saved
		}
	}
	return best
}

func findEdits(seed, input []byte, origins []origin) []Edit {
	var edits []Edit
	for offset, from := range origins {
		added := from.seedOffset == graph.None
		if !added && seed[from.seedOffset] == input[offset] {
			continue
		}
		if n := len(edits); n == 0 || !edits[n-1].continuesAt(offset, int(from.step), added) {
			if n == mostEdits {
				break
			}
			edits = append(edits, Edit{Offset: offset, Step: int(from.step)})
		}
		edit := &edits[len(edits)-1]
		edit.Length++
		if !added {
			edit.Was = append(edit.Was, seed[from.seedOffset])
		}
	}
	return edits
}

func (e *Edit) continuesAt(offset, step int, added bool) bool {
	return e.Offset+e.Length == offset && e.Step == step && (len(e.Was) == 0) == added
}
