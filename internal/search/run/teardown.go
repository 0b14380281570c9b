package run

import (
	"strings"

	"github.com/colorgo/colorgo/internal/program/graph"
)

// Teardown returns the call that ends a run, takes much of it, and frees far more than it allocates. It is nil if there is none.
func (r *Run) Teardown(p *graph.Program) *graph.Frame {
	const shortest, leastShare, mostAfter, fewestFrees, freesPerAllocation = 1 << 11, 3, 64, 16, 4
	used, end := int32(r.FirstRead()), int32(len(r.Path))
	for i := range r.Frames {
		frame := &r.Frames[i]
		steps := frame.Return - frame.Start
		if frame.Parent == graph.None || frame.Start <= used || steps < shortest || steps*leastShare < end-used || end-frame.Return > mostAfter {
			continue
		}
		frees, allocations := 0, 0
		for _, block := range r.Path[frame.Start:frame.Return] {
			switch name := p.CalleeName(block); {
			case name == "free" || strings.HasPrefix(name, "_Zd"):
				frees++
			case name == "malloc" || name == "calloc" || name == "realloc" || strings.HasPrefix(name, "_Zn"):
				allocations++
			}
		}
		if frees >= max(fewestFrees, freesPerAllocation*allocations) {
			return frame
		}
	}
	return nil
}
