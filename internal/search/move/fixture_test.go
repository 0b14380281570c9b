package move

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/colorgo/colorgo/internal/program/distance"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/program/graph/graphtest"
	"github.com/colorgo/colorgo/internal/search/corpus"
	"github.com/colorgo/colorgo/internal/search/frontier"
	"github.com/colorgo/colorgo/internal/search/goal"
	"github.com/colorgo/colorgo/internal/search/mutate"
	"github.com/colorgo/colorgo/internal/search/query"
	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/search/schedule"
	"github.com/colorgo/colorgo/internal/target"
	"github.com/colorgo/colorgo/solvers"
)

// gates has two checks, in blocks 0 and 1, before the target in block 2. They fail to 3 and 4.
func gates() *graph.Program {
	return graphtest.Program("main: branch 1 3 | branch 2 4 | return | return | return")
}

// loop goes round 0, 1, 0 ... and leaves by 2 for a check. The target is in block 3.
func loop() *graph.Program {
	return graphtest.Program("main: branch 1 2 | jump 0 | branch 3 4 | return | return")
}

// newRequest asks about a run for the target in a block, with the run as the corpus's one entry.
func newRequest(t *testing.T, program *graph.Program, block int32, from *run.Run) *Request {
	const maxLength = 256
	backend, err := solvers.New("auto")
	if err != nil {
		t.Fatal(err)
	}
	targets := []target.Target{{Steps: []target.Step{{Probes: []int32{block}}}, Fault: &target.Fault{}}}
	guide := &goal.Guide{
		Colourer: distance.NewColourer(distance.NewCFG(program)), Frontier: frontier.New(program, targets),
		Corpus: corpus.New(len(program.Blocks)).NewView(), Random: rand.New(rand.NewPCG(1, 2)), Clock: &schedule.Clock{},
		Frequency: make([]uint32, len(program.Blocks)), Relevant: slices.Repeat([]bool{true}, len(program.Blocks)),
	}
	entry := &corpus.Entry{Case: from.Case}
	guide.Corpus.Admit(entry, nil, guide.Relevant, guide.Random)
	guide.Corpus.CatchUp()
	for _, entered := range from.Path {
		guide.Corpus.Covered[entered] = true
	}
	guide.SetFocus(guide.Frontier.Targets[0])
	solver := query.New(query.Config{
		Context: t.Context(), Backend: backend, Program: program, MaxLength: maxLength, Clock: guide.Clock, Failures: &query.FailureLog{},
	})
	t.Cleanup(func() { _ = solver.Close() })
	r := &Request{
		Tools: &Tools{Guide: guide, Texts: &Texts{}, Solver: solver, Mutator: mutate.New(guide.Random, maxLength), MaxLength: maxLength, LeadsNowhere: func(int32) bool { return false }},
		From:  from, Pick: goal.Pick{Entry: entry}, MostInputs: 100, Target: guide.Target, Last: query.Sat,
		Visits: guide.Visits(from, guide.Focus, 0),
	}
	if deviations := guide.Deviations(from, guide.Focus, goal.Span{To: int32(len(from.Path))}); len(deviations) > 0 {
		r.Edge = &deviations[0]
	}
	return r
}

func propose(m Move, r *Request) (inputs []string, p *Proposal) {
	p = &Proposal{}
	m.Propose(r, p)
	for i := range p.Inputs.Len() {
		inputs = append(inputs, string(p.Inputs.Input(i)))
	}
	return inputs, p
}

func wantInputs(t *testing.T, m Move, r *Request, want ...string) *Proposal {
	t.Helper()
	got, p := propose(m, r)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("inputs (-want +got):\n%s", diff)
	}
	return p
}
