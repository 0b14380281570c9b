package search

import (
	"runtime/debug"
	"time"

	"github.com/colorgo/colorgo/internal/program/colour"
	"github.com/colorgo/colorgo/internal/trace"
)

// A trace of so many steps or labels leaves hundreds of megabytes behind, which are given back after a while.
const hugeTrace, hugeTraceKept = 1 << 20, time.Second

func (w *worker) noteTraceSize(t *trace.Trace) {
	if max(len(t.Path), t.NumLabels()) > hugeTrace {
		w.slimAt = w.clock.now() + hugeTraceKept
	}
}

// slim gives back the memory of a huge trace, if there has been none for a while.
func (w *worker) slim() {
	if w.slimAt == 0 || w.clock.now() < w.slimAt {
		return
	}
	w.slimAt, w.route, w.course, w.bearing = 0, colour.Route{}, colour.Bearing{}, colour.Bearing{}
	w.widener.openings, w.finder.groups = nil, nil
	solver := w.flipper.solver
	w.flipper = flipper{}
	w.flipper.init(w, solver)
	w.exec.DropTrace()
	debug.FreeOSMemory()
}
