package move

import (
	"slices"
	"testing"

	"github.com/colorgo/colorgo/internal/search/run/runtest"
	"github.com/colorgo/colorgo/internal/search/schedule"
	"github.com/colorgo/colorgo/internal/trace"
)

// thinned is a run whose second branch lies in the pause of a hot site.
func thinned(t *testing.T, labelled bool) *Request {
	b := runtest.New(gates(), "A").Enter(0).Pause(10).Enter(1)
	if labelled {
		b.Branch(b.Equal(b.Byte(0), 'K'))
	}
	return asked(t, b)
}

func asked(t *testing.T, b *runtest.Builder) *Request {
	r := newRequest(t, gates(), 2, b.Enter(4).Run())
	r.MayRetrace = true
	return r
}

// budgets lists what a move asks for in so many attempts.
func budgets(m Move, r *Request, attempts int) (list []int) {
	for range attempts {
		var p Proposal
		m.Propose(r, &p)
		list = append(list, p.Retrace.LaterBudget)
	}
	return list
}

func TestRetraceAsksMoreSeldomAndForMore(t *testing.T) {
	got := budgets(newRetrace(), thinned(t, false), 5)
	if got[0] <= 0 || got[1] <= got[0] || got[2] != 0 || got[3] <= got[1] || got[4] != 0 {
		t.Errorf("the budgets are %v", got)
	}
}

func TestRetraceRepeatsWhatHelped(t *testing.T) {
	m := newRetrace()
	helped := budgets(m, thinned(t, false), 2)[1]
	if got := slices.Concat(budgets(m, thinned(t, true), 1), budgets(m, thinned(t, false), 1)); !slices.Equal(got, []int{0, helped}) {
		t.Errorf("after %d, the budgets are %v", helped, got)
	}
}

func TestRetraceWaitsForALabelledEdgeToResist(t *testing.T) {
	m, r := newRetrace(), thinned(t, true)
	for failures := range schedule.FailuresBeforeRetrace + 1 {
		if got := budgets(m, r, 1)[0]; (got != 0) != (failures == schedule.FailuresBeforeRetrace) {
			t.Errorf("after %d failures the budget is %d", failures, got)
		}
		r.Frontier.Edge(2).Attempt()
	}
}

func TestRetraceIgnoresOtherLosses(t *testing.T) {
	b := runtest.New(gates(), "A").Enter(0).Event(trace.Event{Kind: trace.Loss, Cause: trace.Assembly}).Enter(1)
	if got := budgets(newRetrace(), asked(t, b), 1); got[0] != 0 {
		t.Errorf("the budget is %d", got[0])
	}
}
