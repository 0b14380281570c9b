package move

import (
	"math/bits"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/schedule"
)

// Retrace names the move without which nothing may be thinned out.
const Retrace = "retrace"

// retrace asks for the same input's trace with all labels in the steps before an edge, where hot sites
// were thinned out. Most conditions without a label have none anyway, so it asks ever more seldom, and for more steps.
type retrace struct {
	attempts map[int32]uint32
	// awaited is the edge that had no label when it last asked.
	awaited int32
}

func newRetrace() Move { return &retrace{attempts: map[int32]uint32{}, awaited: graph.None} }

func (m *retrace) Propose(r *Request, p *Proposal) {
	var step, edge int32
	labelled := false
	if d := r.Edge; d != nil {
		step, edge, labelled = d.Step, d.Edge, d.Event != nil
	} else {
		step, edge = r.Visits[0], r.From.Path[r.Visits[0]]
	}
	if edge == m.awaited && labelled {
		m.attempts[edge]-- // what has helped is asked for again next time
	}
	m.awaited = graph.None
	if !r.MayRetrace || !r.From.Trace.IsThinned(0, step) || labelled && r.Frontier.Edge(edge).Failures() < schedule.FailuresBeforeRetrace {
		return
	}
	m.attempts[edge]++
	attempts := m.attempts[edge]
	if bits.OnesCount32(attempts) != 1 {
		return
	}
	steps := schedule.RetracedSteps(attempts)
	if from := max(0, int(step)-steps); r.From.Trace.IsThinned(int32(from), step) {
		p.Retrace, p.Before = executor.Thinning{From: from, LaterBudget: 2 * steps}, step
		if !labelled {
			m.awaited = edge
		}
	}
}
