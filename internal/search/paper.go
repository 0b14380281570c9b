package search

import (
	"hash/maphash"

	"github.com/colorgo/colorgo/internal/program/colour"
	"github.com/colorgo/colorgo/internal/trace"
)

// followPaper runs the ColorGo paper's search, or its baseline, for each target in turn:
// a stack of inputs, a colouring that stops at reverse edges, and nothing else.
func (w *worker) followPaper() {
	w.painter.StopAtLoops = true
	seeds := w.options.Seeds
	if len(seeds) == 0 {
		seeds = [][]byte{nil}
	}
	for _, q := range w.aim.open {
		w.setFocus(q)
		seen := map[uint64]bool{}
		var stack []*version
		for i := range seeds { // the first seed on top
			stack = append(stack, seedVersion(seeds[len(seeds)-1-i]))
		}
		for len(stack) > 0 && !q.done.Load() && w.working() {
			v := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			if _, ok := w.traceRun(v); !ok {
				continue
			}
			if v.parent == nil {
				w.calibrate()
			}
			for _, child := range w.paperFlips(q, v) {
				if hash := maphash.Bytes(inputSeed, child.input); !seen[hash] {
					seen[hash] = true
					stack = append(stack, child)
				}
			}
		}
	}
}

// paperFlips solves for the coloured sides that the current trace passed over: where it
// left the colour, or for the baseline, everywhere. An unsatisfiable side is dropped for this path alone.
func (w *worker) paperFlips(q *quest, v *version) []*version {
	g, _ := w.stage(q)
	w.bearing.Orient(&w.route, g.legs)
	t := w.flipper.trace
	var children []*version
	for i := range t.Events {
		event := &t.Events[i]
		if event.Kind != trace.Branch && event.Kind != trace.Switch || int(event.Step)+1 >= len(t.Path) || !w.working() {
			continue
		}
		block, taken := t.Path[event.Step], t.Path[event.Step+1]
		coloured := func(side int32) bool { return w.bearing.LocalDistance(event.Step, side) != colour.Far }
		if w.options.Strategy == FastDepthFirst && coloured(taken) {
			continue
		}
		for _, edge := range w.atlas.Successors(block) {
			if edge.To != taken && coloured(edge.To) {
				wanted := w.flipper.towards(event, edge.To)
				wanted.mayShrink = true
				if result := w.flipper.solve(wanted); result.input != nil && !result.relaxed {
					children = append(children, v.child(result.input, block))
				}
			}
		}
	}
	return children
}
