package search

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/colorgo/colorgo/internal/program/graph"
)

// logging is for those who work on the search: with COLORGO_SEARCH_LOG set, it tells each move on stderr.
var logging = os.Getenv("COLORGO_SEARCH_LOG") != ""

// log writes a line about an input. Callers on hot paths check logging first.
func (w *worker) log(input []byte, format string, arguments ...any) {
	const shown = 96
	fmt.Fprintf(os.Stderr, "%9.4f %s | %d %q\n", w.clock.now().Seconds(), fmt.Sprintf(format, arguments...), len(input), input[:min(len(input), shown)])
}

func (w *worker) places(blocks ...int32) string {
	const shown = 6
	var places []string
	for _, block := range blocks[:min(len(blocks), shown)] {
		if block != graph.None {
			places = append(places, w.atlas.Place(w.atlas.LineOf(block)))
		}
	}
	return strings.Join(places, " ")
}

func (w *worker) logEntry(e *entry) {
	var blocks []int32
	for _, fresh := range e.fresh {
		if fresh.first {
			blocks = append(blocks, fresh.block)
		}
	}
	w.log(e.input, "keep (%v, distance %d) from [%s], new: %s", time.Duration(e.took.Load()), w.freshDistance(e), w.places(e.branch), w.places(blocks...))
}

func (p *pursuit) logMove(m *move) {
	var errands []string
	for _, errand := range p.errands {
		errands = append(errands, p.places(errand.legs[0].Ends...))
	}
	p.log(m.input, "move at step %d %s, relaxed %v, errands %q", m.step, p.places(p.route.Path[m.step]), m.relaxed, errands)
}
