package frontier

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/colorgo/colorgo/internal/program/graph/graphtest"
	"github.com/colorgo/colorgo/internal/target"
)

func newFrontier(probes ...int32) *Frontier {
	var targets []target.Target
	for _, probe := range probes {
		targets = append(targets, target.Target{Steps: []target.Step{{Probes: []int32{probe}}}})
	}
	return New(graphtest.Program("main: branch 1 2 | return | return"), targets)
}

func savedFrontier(t *testing.T) ([]byte, *Frontier) {
	f := newFrontier(1, 2)
	f.Edge(2).Attempt()
	f.Edge(2).Note(UnsatOnPath)
	f.Targets[1].AddSubTarget(SubTarget{Key: Key{Kind: AllSuspects, A: 0, B: 2}, Distance: 8})
	f.Targets[1].AddMask(NewMask([]byte("abc"), []byte("aXc"), 4))
	f.Settle(f.Targets[0])
	text, err := f.Save()
	if err != nil {
		t.Fatal(err)
	}
	return text, f
}

func TestResumedSearchGoesOnFromTheSavedFrontier(t *testing.T) {
	text, before := savedFrontier(t)
	after := newFrontier(2) // the settled target is no longer listed
	if err := after.Load(text); err != nil {
		t.Fatal(err)
	}
	view := func(f *Frontier, t *Target) []any {
		return []any{f.Edge(2).Failures(), f.Edge(2).Outcomes(), t.SubTargets(), t.Masks()}
	}
	if diff := cmp.Diff(view(before, before.Targets[1]), view(after, after.Targets[0])); diff != "" {
		t.Error(diff)
	}
	if mask := after.Targets[0].Masks()[0]; !mask.Fits([]byte(".X")) || mask.Fits([]byte("abc")) || mask.Fits([]byte("a")) {
		t.Errorf("the mask is %+v", mask)
	}
}

func TestDamagedFrontierIsLeftOutWhole(t *testing.T) {
	text, _ := savedFrontier(t)
	for old, damaged := range map[string]string{
		`"frontier_version":1`: `"frontier_version":2`, `"blocks":3`: `"blocks":4`, `"block":2`: `"block":3`,
		`"b":2`: `"b":9`, `"kind":4`: `"kind":1`, `"offsets":[1]`: `"offsets":[1,2]`, `]}]}`: ``,
	} {
		f := newFrontier(2)
		if err := f.Load(bytes.Replace(text, []byte(old), []byte(damaged), 1)); err == nil || f.Edge(2).Failures() != 0 {
			t.Errorf("with %s: %v", damaged, err)
		}
	}
}

func TestOnlyARecordIsFurther(t *testing.T) {
	var e Edge
	var got []bool
	for _, times := range []int{1, 2, 2, 5, 3} {
		got = append(got, e.Further(times))
	}
	if diff := cmp.Diff([]bool{false, true, false, true, false}, got); diff != "" {
		t.Error(diff)
	}
}

func TestANearSubTargetOutlastsFarOnes(t *testing.T) {
	goal, near := &Target{}, SubTarget{Key: Key{Kind: AllSuspects}, Distance: 8}
	goal.AddSubTarget(near)
	for block := range int32(4 * mostSubTargets) {
		goal.AddSubTarget(SubTarget{Key: Key{Kind: Block, A: block}, Distance: 99})
	}
	if subs := goal.SubTargets(); len(subs) != mostSubTargets || subs[0] != near {
		t.Errorf("got %v", subs)
	}
}

func TestOnlyTheLatestSubTargetsAreKept(t *testing.T) {
	goal := newFrontier(1).Targets[0]
	for block := range int32(2 * mostSubTargets) {
		goal.AddSubTarget(SubTarget{Key: Key{Kind: Block, A: block}})
		goal.AddSubTarget(SubTarget{Key: Key{Kind: Block, A: block}, Distance: 3})
	}
	if subs := goal.SubTargets(); len(subs) != mostSubTargets || subs[0] != (SubTarget{Key: Key{Kind: Block, A: mostSubTargets}, Distance: 3}) {
		t.Errorf("got %+v", subs)
	}
}

func TestPartialsKeepTheNearestAndTakeTurns(t *testing.T) {
	var f Frontier
	goal, random := &Target{}, rand.New(rand.NewPCG(1, 2))
	var kept []bool
	for _, p := range []Partial{{Distance: 16}, {Distance: 24, Breadth: 9}, {Distance: 16, Breadth: 1}, {Distance: 16, Breadth: 1}, {Block: 1, Distance: 40}} {
		p.Target = goal
		kept = append(kept, f.NotePartial(p))
	}
	if !slices.Equal(kept, []bool{true, false, true, false, true}) {
		t.Errorf("kept %v", kept)
	}
	var turns [2]int
	for range 100 {
		p, _ := f.NextPartial(random)
		turns[p.Block]++
	}
	f.Settle(goal)
	if _, ok := f.NextPartial(random); ok || turns[1] == 0 || turns[0] <= turns[1] {
		t.Errorf("turns were %v, and a settled target has one: %v", turns, ok)
	}
}
