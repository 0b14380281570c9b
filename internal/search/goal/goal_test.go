package goal

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/distance"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/program/graph/graphtest"
	"github.com/colorgo/colorgo/internal/search/corpus"
	"github.com/colorgo/colorgo/internal/search/frontier"
	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/search/run/runtest"
	"github.com/colorgo/colorgo/internal/search/schedule"
	"github.com/colorgo/colorgo/internal/target"
)

// twoWays has a short way to block 1, and a longer one by block 3 to block 5. Both are on the target's line.
func twoWays() *Guide {
	program := graphtest.Program("main: branch 1 2 | return | branch 3 4 | branch 5 6 | return | return | return")
	return &Guide{
		Colourer: distance.NewColourer(distance.NewCFG(program)), Corpus: corpus.New(len(program.Blocks)).NewView(),
		Frontier: frontier.New(program, []target.Target{{Steps: []target.Step{{Probes: []int32{1, 5}}}}}),
		Random:   rand.New(rand.NewPCG(1, 2)), Clock: &schedule.Clock{}, Relevant: slices.Repeat([]bool{true}, len(program.Blocks)),
	}
}

func TestAnEdgeThatResistsLosesItsPlace(t *testing.T) {
	d := twoWays()
	r, g := runtest.New(d.Program, "").Enter(0, 2, 4).Run(), d.Step(d.Frontier.Targets[0], 0)
	order := func() (edges []int32) {
		for _, deviation := range d.Deviations(r, g, Span{To: 3}) {
			edges = append(edges, deviation.Edge)
		}
		return edges
	}
	if got := order(); !slices.Equal(got, []int32{1, 3}) {
		t.Errorf("at first the order is %v", got)
	}
	for range 8 {
		d.Frontier.Edge(1).Attempt()
	}
	if got := order(); !slices.Equal(got, []int32{3, 1}) {
		t.Errorf("after failures the order is %v", got)
	}
}

func TestApproachFindsAnInputAtTheBranch(t *testing.T) {
	d := twoWays()
	if _, block, _ := d.Approach(d.Frontier.Targets[0]); block != graph.None {
		t.Errorf("with no coverage the nearest block is %d", block)
	}
	d.Corpus.Admit(&corpus.Entry{Case: run.Seed(nil)}, []executor.BlockCount{{Block: 6, Count: 1}}, d.Relevant, d.Random)
	d.Corpus.CatchUp()
	if _, block, away := d.Approach(d.Frontier.Targets[0]); block != 6 || away != distance.BranchCost {
		t.Errorf("block %d is %d away", block, away)
	}
}

func TestAFailedCheckComesBeforeTheEndOfItsLoop(t *testing.T) {
	d := twoWays()
	program := graphtest.Program("main: jump 1 | branch 2 4 | branch 3 5 | jump 1 | return | return")
	d.Colourer, d.Frontier = distance.NewColourer(distance.NewCFG(program)), frontier.New(program, []target.Target{{Steps: []target.Step{{Probes: []int32{4}}}}})
	b := runtest.New(program, "x").Enter(0, 1, 2)
	r := b.Branch(b.Equal(b.Byte(0), '7')).Enter(5).Run()
	if got := d.Deviations(r, d.Step(d.Frontier.Targets[0], 0), Span{To: 4}); len(got) != 2 || got[0].To != 3 || got[1].To != 4 {
		t.Errorf("got %+v", got)
	}
}

func TestEachBlockLiesBehindItsNearestBlocker(t *testing.T) {
	d := twoWays()
	d.Corpus.Admit(&corpus.Entry{Case: run.Seed(nil)}, []executor.BlockCount{{Block: 4, Count: 1}}, d.Relevant, d.Random)
	d.Corpus.CatchUp()
	blockers := d.FindBlockers()
	for block, want := range []Blocker{noBlocker, {0, 1}, noBlocker, {2, 3}, noBlocker, {2, 3}, {2, 3}} {
		if got := blockers.Before(int32(block)); got != want || blockers.Ran(int32(block)) != (want == noBlocker) {
			t.Errorf("block %d lies behind %v, and has run: %t", block, got, blockers.Ran(int32(block)))
		}
	}
}

func TestABlockerSeemsClosedUntilItsBranchHasALabel(t *testing.T) {
	d := twoWays()
	d.Corpus.Admit(&corpus.Entry{Case: run.Seed(nil)}, []executor.BlockCount{{Block: 4, Count: 1}}, d.Relevant, d.Random)
	d.Corpus.CatchUp()
	closed := func() bool { return d.SeemsClosed(d.FindBlockers(), Blocker{2, 3}) }
	if closed() {
		t.Error("it seems closed before any attempt")
	}
	if d.Frontier.Edge(3).Note(frontier.NoLabel); !closed() {
		t.Error("it seems open, though nothing sets what it tests")
	}
	if d.Frontier.Edge(4).Note(frontier.UnsatOnPath); closed() {
		t.Error("it seems closed, though its other edge has had a label")
	}
}
