package search

import (
	"slices"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/search/schedule"
)

// teardown is the call in which a program frees all that it has built. In an interpreter that takes longer than
// a short script does. Most batches stop there, and an input that shows anything new before it is run again, whole.
type teardown struct {
	function int32 // or None
	looks    int
	batches  int
	skipNext bool
}

// next returns the function at which the next batch stops, or None.
func (t *teardown) next(whole bool) int32 {
	skip := t.skipNext
	if t.skipNext = false; !skip {
		t.batches++
	}
	if !skip && (whole || t.batches%schedule.WholeBatchEvery == 0) {
		return graph.None
	}
	return t.function
}

// lookForTeardown looks at a search's first few whole runs.
func (r *runner) lookForTeardown(whole *run.Run) {
	const mostLooks = 8
	t := &r.teardown
	if t.function != graph.None || t.looks >= mostLooks || r.options.NoEarlyStop || whole.Trace.Cut {
		return
	}
	t.looks++
	frame := whole.Teardown(r.cfg.Program)
	if frame == nil || r.cfg.Escapes(frame.Func) {
		return
	}
	// One that other code calls may also come in the middle of a run.
	isElsewhere := func(call int32) bool { return r.cfg.Blocks[call].Func != r.cfg.Blocks[frame.Call].Func }
	if !slices.ContainsFunc(r.cfg.DirectCallers(frame.Func), isElsewhere) {
		t.function = frame.Func
	}
}
