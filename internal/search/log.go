package search

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/colorgo/colorgo/internal/input"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/corpus"
	"github.com/colorgo/colorgo/internal/search/schedule"
)

// logging is for those who work on the search: with COLORGO_SEARCH_LOG set, it tells each move on stderr.
var logging = os.Getenv("COLORGO_SEARCH_LOG") != ""

// separator is shown as a bar.
var separator = []byte(input.Separator)

// log writes a line about an input. Callers on hot paths check logging first.
func (r *runner) log(input []byte, format string, arguments ...any) {
	const shown = 96
	text := bytes.ReplaceAll(input, separator, []byte("|"))
	fmt.Fprintf(os.Stderr, "%9.4f %s | %d %q\n", r.clock.Now().Seconds(), fmt.Sprintf(format, arguments...), len(input), text[:min(len(text), shown)])
}

func (r *runner) places(blocks ...int32) string {
	const shown = 6
	var places []string
	for _, block := range blocks[:min(len(blocks), shown)] {
		if block != graph.None {
			places = append(places, r.cfg.Place(r.cfg.LineOf(block)))
		}
	}
	return strings.Join(places, " ")
}

func (r *runner) logEntry(e *corpus.Entry) {
	var blocks []int32
	for _, fresh := range e.Fresh {
		if fresh.First {
			blocks = append(blocks, fresh.Block)
		}
	}
	r.log(e.Input, "keep (%v, distance %d) from [%s], new: %s", time.Duration(e.Took.Load()), r.guide.FreshDistance(e), r.places(e.Branch), r.places(blocks...))
}

func (r *runner) logShares(shares schedule.Shares) {
	for _, a := range shares {
		r.log(nil, "activity %s: gained %.0f in %.2f s", a.Name, a.Gained, a.Spent)
	}
}

func (p *pursuit) logChoice(next *choice) {
	var serves []string
	for _, sub := range p.subTargets {
		serves = append(serves, p.places(sub.Blocks()...))
	}
	p.log(next.Input, "%s at step %d %s, sub-targets %q", p.totals.moves[next.Move].name, next.Step, p.places(next.Branch), serves)
}
