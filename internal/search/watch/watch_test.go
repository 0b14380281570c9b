package watch

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/program/graph/graphtest"
	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/search/run/runtest"
	"github.com/colorgo/colorgo/internal/search/schedule"
	"github.com/colorgo/colorgo/internal/trace"
	"github.com/colorgo/colorgo/rt"
)

func TestGap(t *testing.T) {
	for _, c := range []struct {
		trace.Comparison
		want uint64
	}{
		{trace.Comparison{Op: rt.OpEq, Width: 32, A: 3, B: 20}, 17},
		{trace.Comparison{Op: rt.OpEq, Width: 32, A: 3, B: 1<<32 - 2}, 5},
		{trace.Comparison{Op: rt.OpEq, Width: 32, A: 3, B: 0xdeadbeef}, 0xdeadbeef - 3},
		{trace.Comparison{Op: rt.OpULt, Width: 8, A: 0xff, B: 1}, 0xfe},
		{trace.Comparison{Op: rt.OpSLt, Width: 8, A: 0xff, B: 1}, 2},
		{trace.Comparison{Op: rt.OpSGt, Width: 64, A: 1 << 63, B: 0}, 1 << 63},
		{trace.Comparison{Op: rt.OpFCmp + 1, Width: 64, A: math.Float64bits(-1), B: math.Float64bits(math.Nextafter(-1, 0))}, 1},
		{trace.Comparison{Op: rt.OpFCmp + 1, Width: 32, A: 1<<31 + 2, B: 2}, 5},
	} {
		if got := Gap(&c.Comparison); got != c.want {
			t.Errorf("%+v has the gap %d, want %d", c.Comparison, got, c.want)
		}
	}
}

// Block 0 chooses by the input, 1 and 2 compare, and 3 is the branch, which has yet to go to 4.
var program = graphtest.Program("main: branch 1 3 | branch 2 2 | branch 0 0 | branch 4 0 | return")

func ending(input string, operands ...trace.Comparison) *run.Run {
	b := runtest.New(program, input)
	for _, c := range operands {
		b.Enter(0, 3).Compare(c)
	}
	return b.Run()
}

func equal(a, b uint64) trace.Comparison { return trace.Comparison{Op: rt.OpEq, A: a, B: b} }

// drain returns the inputs of the states that have had no turn, with their steps.
func drain(w *Watch) (inputs []string, steps []int32) {
	random := rand.New(rand.NewPCG(1, 2))
	for s := w.Next(random); s != nil; s = w.Next(random) {
		if s.Turns == 0 {
			inputs, steps = append(inputs, string(s.Input)), append(steps, s.Step)
		}
		w.Charge(s, 1)
	}
	slices.Sort(inputs)
	slices.Sort(steps)
	return inputs, steps
}

func TestTheFirstStateIsNoChangeOfAnother(t *testing.T) {
	root := ending("root", equal(1, 0x70))
	root.Parent = run.Seed([]byte("boot"))
	w := New(program, 3, 4)
	if w.Start(root, nil); w.Next(rand.New(rand.NewPCG(1, 2))).Changed != -1 {
		t.Error("the first state names a changed byte")
	}
}

func TestEachMeasureKeepsItsNearest(t *testing.T) {
	w := New(program, 3, 4)
	w.Start(ending("root", equal(1, 0x70)), nil)
	for _, c := range []struct {
		input  string
		value  uint64
		record bool
	}{{"below", 0x6f, true}, {"far above", 0x9f, false}, {"above", 0x77, true}, {"bits", 0x30, true}, {"worse", 0x0f, false}} {
		if got := w.Observe(ending(c.input, equal(c.value, 0x70)), 1, false); got != c.record {
			t.Errorf("%s is a record: %v", c.input, got)
		}
	}
	if got, _ := drain(w); !slices.Equal(got, []string{"above", "below", "bits"}) || !slices.Equal(w.Helpful, []int32{1}) {
		t.Errorf("it goes on from %q, helped by %v", got, w.Helpful)
	}
}

func TestANewAddressIsANewState(t *testing.T) {
	cell := func(address uint64) trace.Comparison {
		return trace.Comparison{Op: rt.OpEq, A: ' ', B: '#', Address: address}
	}
	w := New(program, 3, 4)
	w.Start(ending("root", cell(100)), nil)
	drain(w)
	w.Observe(ending("back", cell(100), cell(100)), graph.None, true)
	w.Observe(ending("not exploring", cell(100), cell(102)), graph.None, false)
	w.Observe(ending("on", cell(100), cell(101), cell(100)), graph.None, true)
	if got, steps := drain(w); !slices.Equal(got, []string{"on"}) || steps[0] != 3 {
		t.Errorf("it goes on from %q at %v", got, steps)
	}
}

func TestALoopsCounterIsNoPartOfTheState(t *testing.T) {
	walk := func(input string, places ...uint64) *run.Run {
		b := runtest.New(program, input)
		for i, place := range places {
			b.Enter(0).Branch(b.Equal(b.Byte(0), 'x'))
			b.Enter(1).Compare(trace.Comparison{Op: rt.OpULt, A: uint64(i), B: 100})
			b.Enter(2).Compare(equal(place, 9))
		}
		return b.Enter(0, 3).Compare(equal(0, 1)).Run()
	}
	w := New(program, 3, 4)
	w.Start(walk("root", 1, 2, 1, 2, 1), nil)
	drain(w)
	w.Observe(walk("longer", 1, 2, 1, 2, 1, 2, 1, 2), graph.None, true)
	w.Observe(walk("further", 1, 2, 3, 2), graph.None, true)
	if got, steps := drain(w); !slices.Equal(got, []string{"further"}) || steps[0] != 8 {
		t.Errorf("it goes on from %q at %v", got, steps)
	}
}

func TestASwitchIsComparedWithItsCase(t *testing.T) {
	program := graphtest.Program("main: call get 1 | switch 2 3 4 | return | return | return", "get: return")
	r := runtest.New(program, "").Enter(0, 5).Compare(trace.Comparison{Op: rt.OpConstant, A: 7, Address: 100}).
		Enter(1).Compare(trace.Comparison{Op: rt.OpConstant, A: 7}).Enter(2).Run()
	want := trace.Comparison{Step: 2, Op: rt.OpEq, Width: 32, A: 7, B: 2, Address: 100}
	if got, _ := New(program, 1, 4).Operands(r, 2); got != want {
		t.Errorf("the operands are %+v", got)
	}
}

func TestAStaleWatchStartsAgain(t *testing.T) {
	w, same, random := New(program, 3, 4), ending("root", equal(1, 2)), rand.New(rand.NewPCG(1, 2))
	for start := range 2 {
		runs := 0
		for w.Start(same, nil); w.Next(random) != nil; runs++ {
			w.Observe(same, graph.None, true)
		}
		if want := schedule.RunsBeforeRestart << start; runs != want {
			t.Errorf("start %d lasts %d runs, want %d", start, runs, want)
		}
	}
}
