package move

import (
	"slices"
	"testing"

	"github.com/colorgo/colorgo/internal/search/run/runtest"
	"github.com/colorgo/colorgo/internal/trace"
	"github.com/colorgo/colorgo/rt"
)

func TestGenerationalFlipsTheNearestFirst(t *testing.T) {
	b := runtest.New(loop(), "\x01\x01")
	b.Enter(0).Branch(b.Equal(b.Byte(0), 7))
	b.Enter(2).Branch(b.Equal(b.Byte(1), 9))
	r := newRequest(t, loop(), 3, b.Enter(4).Run())
	m := newGenerational()
	wantInputs(t, m, r, "\x01\x09", "\x07\x01")
	r.Corpus.Covered[1], r.Corpus.Covered[3] = true, true
	wantInputs(t, m, r)
}

func TestGenerationalTriesEachKeyOfATable(t *testing.T) {
	flips := func(key func(round uint64) uint64) int {
		b := runtest.New(loop(), "\x00")
		for round := range uint64(20) {
			b.Enter(0).Branch(b.Equal(b.Byte(0), key(round))).Enter(1)
		}
		r := newRequest(t, loop(), 3, b.Enter(0, 2, 4).Run())
		r.Pick.Took.Store(1)
		inputs, _ := propose(newGenerational(), r)
		return len(inputs)
	}
	table, counter := flips(func(round uint64) uint64 { return 3 + 7*round }), flips(func(round uint64) uint64 { return 1 + round })
	if table != 20 || counter >= 10 {
		t.Errorf("%d flips for the keys of a table, and %d for a counter", table, counter)
	}
}

func TestCalleesEnumeratesATableOnce(t *testing.T) {
	b := runtest.New(gates(), "\x00")
	b.Enter(0).Branch(b.With(rt.OpULt, b.Byte(0), 3))
	b.Enter(1).Event(trace.Event{Kind: trace.Pin, Use: trace.Callee, Label: b.With(rt.OpMul, b.Byte(0), 16)})
	r, m := newRequest(t, gates(), 2, b.Enter(4).Run()), newCallees()
	inputs, p := propose(m, r)
	if slices.Sort(inputs); !slices.Equal(inputs, []string{"\x01", "\x02"}) || !p.Origins[0].Keep {
		t.Errorf("got %q for %+v", inputs, p.Origins)
	}
	wantInputs(t, m, r)
}

func TestHavocVariesItsInputWithinTheBudget(t *testing.T) {
	const seed = "some text to vary"
	r := newRequest(t, gates(), 2, runtest.New(gates(), seed).Enter(0, 3).Run())
	inputs, p := propose(newHavoc(), r)
	distinct := slices.Compact(slices.Sorted(slices.Values(inputs)))
	if len(inputs) != r.MostInputs || len(p.Origins) != len(inputs) || len(distinct) < len(inputs)/2 || string(r.Pick.Input) != seed {
		t.Errorf("%d inputs, of which %d differ, from %q", len(inputs), len(distinct), r.Pick.Input)
	}
}

func TestEveryMoveCanBeSwitchedOff(t *testing.T) {
	for _, name := range Names(Hybrid) {
		list, err := Without(Hybrid, name)
		if err != nil || slices.Contains(Names(list), name) || len(Names(list)) != len(Names(Hybrid))-1 {
			t.Errorf("without %s: %v, %v", name, Names(list), err)
		}
	}
	if _, err := Without(Hybrid, "levitate"); err == nil {
		t.Error("an unknown move was switched off")
	}
}
