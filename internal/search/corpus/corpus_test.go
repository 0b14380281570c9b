package corpus

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/distance"
	"github.com/colorgo/colorgo/internal/program/graph/graphtest"
	"github.com/colorgo/colorgo/internal/search/run"
)

func TestAdmitsOnlyWhatIsNewAndRelevant(t *testing.T) {
	c, random := New(3), rand.New(rand.NewPCG(1, 2))
	admit := func(block int32, count uint8, kept bool) bool {
		return c.Admit(&Entry{Case: run.Seed(nil), Kept: kept}, []executor.BlockCount{{Block: block, Count: count}}, []bool{true, true, false}, random)
	}
	got := []bool{admit(0, 4, false), admit(0, 7, false), admit(0, 8, false), admit(2, 1, false), admit(0, 4, true), admit(1, 1, false)}
	if want := []bool{true, false, true, false, true, true}; !slices.Equal(got, want) {
		t.Errorf("admitted %v, want %v", got, want)
	}
	view := c.NewView()
	if added := view.CatchUp(); len(added) != 4 || len(view.CatchUp()) != 0 || !slices.Equal(view.CoveredList, []int32{0, 1}) {
		t.Errorf("a view took in %d entries, which cover %v", len(added), view.CoveredList)
	}
}

func TestCheapestHolderIsRemembered(t *testing.T) {
	c, random := New(2), rand.New(rand.NewPCG(1, 2))
	long, short := run.Seed(make([]byte, 1000)), run.Seed(nil)
	for i, input := range []*run.Case{long, short} {
		c.Admit(&Entry{Case: input}, []executor.BlockCount{{Block: 0, Count: uint8(i + 1)}}, []bool{true, true}, random)
	}
	if !c.IsQuickestTo(0, short) || c.IsQuickestTo(0, long) || c.Holder(1, random) != nil {
		t.Error("the short input is not the quickest to block 0, or block 1 has a holder")
	}
}

func TestAncestorsCountOnceTowardTheBound(t *testing.T) {
	c, random := New(2), rand.New(rand.NewPCG(1, 2))
	admit := func(parent *run.Case, block int32, count uint8) bool {
		return c.Admit(&Entry{Case: parent.Child(nil, 0, 0)}, []executor.BlockCount{{Block: block, Count: count}}, []bool{true, true}, random)
	}
	large := make([]byte, MaxBytes/2+1)
	first, second := run.Seed(large), run.Seed(large)
	got := []bool{admit(first, 0, 1), admit(first, 0, 2), admit(second, 0, 3), admit(second, 0, 4), admit(second, 1, 1)}
	if want := []bool{true, true, true, false, true}; !slices.Equal(got, want) {
		t.Errorf("admitted %v, want %v", got, want)
	}
}

func TestWhereWaysMeetHasRunOnlyIfOneOfThemHas(t *testing.T) {
	cfg := distance.NewCFG(graphtest.Program("main: branch 1 5 | branch 2 3 | jump 4 | jump 4 | return | return"))
	view := New(len(cfg.Blocks)).NewView()
	for side, want := range map[int32]bool{2: true, 3: true, 5: false} {
		if got := view.MayHaveRun(cfg, []executor.BlockCount{{Block: side, Count: 1}}, []int32{4}); got != want {
			t.Errorf("after block %d: got %t", side, got)
		}
	}
	if !view.MayHaveRun(cfg, nil, []int32{0}) {
		t.Error("an entry without a counter is ruled out")
	}
}
