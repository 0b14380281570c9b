package convert

import (
	"slices"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/search"
)

// mostEdits bounds the size of a history.
const mostEdits = 1024

// origin says where a byte of an input came from.
type origin struct {
	seedOffset int32 // None for a byte that was added
	step       int32 // the last that changed it, or zero
}

func newHistory(p *graph.Program, verdict *search.Verdict) report.History {
	if len(verdict.History) == 0 {
		return report.History{}
	}
	seed := verdict.History[0].Input
	h := report.History{SeedLength: len(seed), Steps: len(verdict.History) - 1}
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

func findEdits(seed, input []byte, origins []origin) []report.Edit {
	var edits []report.Edit
	for offset, from := range origins {
		added := from.seedOffset == graph.None
		if !added && seed[from.seedOffset] == input[offset] {
			continue
		}
		if n := len(edits); n == 0 || !continuesAt(&edits[n-1], offset, int(from.step), added) {
			if n == mostEdits {
				break
			}
			edits = append(edits, report.Edit{Offset: offset, Step: int(from.step)})
		}
		edit := &edits[len(edits)-1]
		edit.Length++
		if !added {
			edit.Was = append(edit.Was, seed[from.seedOffset])
		}
	}
	return edits
}

func continuesAt(e *report.Edit, offset, step int, added bool) bool {
	return e.Offset+e.Length == offset && e.Step == step && (len(e.Was) == 0) == added
}
