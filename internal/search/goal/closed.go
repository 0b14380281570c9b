package goal

import (
	"slices"

	"github.com/colorgo/colorgo/internal/program/flow"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/frontier"
)

// SeemsClosed guesses whether a blocker tests something that no input sets, such as an option: no attempt there has seen a label,
// and each place that could change it is not called, or lies behind such a blocker too.
func (d *Guide) SeemsClosed(blockers *Blockers, b Blocker) bool {
	return b.From != graph.None && d.Frontier.Edge(b.To).Count(frontier.NoLabel) > 0 && d.staysClosed(blockers, b)
}

func (d *Guide) staysClosed(blockers *Blockers, b Blocker) bool {
	if closed, known := blockers.closed[b]; known {
		return closed
	}
	if !d.Decides(b.From) || slices.ContainsFunc(d.Successors(b.From), func(e graph.Edge) bool { return d.Frontier.Edge(e.To).WasLabelled() }) {
		return false
	}
	suspects := d.Blame(b.From, b.To)
	blockers.closed[b] = true // what lies behind a blocker cannot open it
	blockers.closed[b] = !slices.ContainsFunc(suspects, func(s flow.Suspect) bool {
		gate := blockers.Before(s.Block)
		return (s.Certain || !suspects[0].Certain) && (blockers.Ran(s.Block) || gate.From != graph.None && !d.staysClosed(blockers, gate))
	})
	return blockers.closed[b]
}
