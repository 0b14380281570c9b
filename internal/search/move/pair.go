package move

import (
	"github.com/colorgo/colorgo/internal/input"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/corpus"
	"github.com/colorgo/colorgo/internal/search/goal"
)

// pair puts each conversation that has brought new blocks before one that is near the target. The state that a server
// lacks is often kept in code that many commands share, so blame cannot tell which of them to send.
type pair struct {
	firsts []*corpus.Entry
	taken  int // entries
	// paired counts, for a near entry, the firsts that it has followed.
	paired map[*corpus.Entry]int
}

func newPair() Move { return &pair{paired: map[*corpus.Entry]int{}} }

func (m *pair) Ready(t *Tools) bool {
	if !t.Mutator.Layout.Has(input.Message) {
		return false
	}
	for ; m.taken < len(t.Corpus.Entries); m.taken++ {
		if e := t.Corpus.Entries[m.taken]; e.NewBlocks > 0 && !e.Crashed {
			m.firsts = append(m.firsts, e)
		}
	}
	return len(m.firsts) > 1
}

func (m *pair) Propose(r *Request, p *Proposal) {
	const perTurn = 16
	second := r.Affordable((*goal.Guide).PickNear).Entry
	if block := r.Corpus.Nearest(r.Focus.Plain); r.oneIn(2) && block != graph.None {
		second = r.Corpus.Finder(block)
	}
	p.Parent, p.BlocksOnly = second, true
	for next := m.paired[second]; next < len(m.firsts) && p.Inputs.Len() < min(perTurn, r.MostInputs); next++ {
		m.paired[second] = next + 1
		r.add(p, conversation(r.Mutator.Layout, trimmed(m.firsts[next]), trimmed(second)), Origin{Step: graph.None, To: graph.None})
	}
}

func trimmed(e *corpus.Entry) []byte {
	if standIn := e.StandIn.Load(); standIn != nil {
		return standIn.Input
	}
	return e.Input
}
