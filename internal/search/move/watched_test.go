package move

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/program/graph/graphtest"
	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/search/run/runtest"
	"github.com/colorgo/colorgo/internal/search/watch"
	"github.com/colorgo/colorgo/internal/trace"
	"github.com/colorgo/colorgo/rt"
)

// watching asks about the nearest state of a watch on the edge into a block, at a step of a run.
func watching(t *testing.T, program *graph.Program, to int32, from *run.Run, step int32) *Request {
	r := newRequest(t, program, to, from)
	w := watch.New(program, r.Predecessors(to)[0], to)
	w.Start(from, nil)
	r.Tried = w.Tried
	r.Follow(w, &watch.State{Case: from.Case, Step: step, Nearest: true, Changed: -1})
	return r
}

// counting tests each byte in block 0, counts it in block 1, and compares the count in block 3.
func counting() *graph.Program {
	return graphtest.Program("main: branch 1 2 | jump 2 | branch 0 3 | branch 4 5 | return | return")
}

func countOfX(t *testing.T, input string, wanted uint64) *Request {
	b := runtest.New(counting(), input)
	for i := range input {
		if b.Enter(0).Branch(b.Equal(b.Byte(i), 'x')); input[i] == 'x' {
			b.Enter(1)
		}
		b.Enter(2)
	}
	from := b.Enter(3).Compare(trace.Comparison{Op: rt.OpEq, A: uint64(strings.Count(input, "x")), B: wanted}).Enter(5).Run()
	return watching(t, counting(), 4, from, int32(len(from.Path)-2))
}

func TestClimbTakesAHelpfulEdgeOften(t *testing.T) {
	wantInputs(t, Func(climb), countOfX(t, "x......", 6), "x.....x")
	r := countOfX(t, "x......", 6)
	r.Watch.Helpful = []int32{1}
	wantInputs(t, Func(climb), r, "x.....x", "x....xx", "x..xxxx", "x.xxxxx")
}

func TestExtrapolateRepeatsWhatWasCounted(t *testing.T) {
	r := countOfX(t, "xxx", 8)
	r.Watch.Helpful = []int32{1}
	wantInputs(t, Func(extrapolate), r, "xxxxxxxx", "xxxxxxxxx", "xxxxx")
	wantInputs(t, Func(extrapolate), countOfX(t, "xxx", 1<<30))
}

func TestExtrapolateGoesOnWithAPattern(t *testing.T) {
	program := graphtest.Program("main: branch 2 1 | branch 0 3 | return | return")
	const input = "abcabcab"
	b := runtest.New(program, input+"!")
	for i := range input {
		b.Enter(0).Compare(trace.Comparison{Op: rt.OpEq, A: uint64(2 * i), B: 24}).Enter(1).Branch(b.Equal(b.Byte(i), uint64(input[i])))
	}
	from := b.Enter(0).Compare(trace.Comparison{Op: rt.OpEq, A: 16, B: 24}).Enter(1, 3).Run()
	wantInputs(t, Func(extrapolate), watching(t, program, 2, from, 16), "abcabcabcabc!", "abcabcabcabca!")
}

func TestWalkTakesEachWayOutOfOneRound(t *testing.T) {
	program := graphtest.Program("main: branch 5 1 | switch 2 3 4 | jump 0 | jump 0 | jump 0 | return")
	b := runtest.New(program, "\x01\x01\x01")
	for i := range 3 {
		b.Enter(0, 1).Event(trace.Event{Kind: trace.Switch, Label: b.Byte(i)}).Enter(3)
	}
	got, p := propose(Func(walk), watching(t, program, 5, b.Run(), 3))
	if len(got) != 2 || got[0][1] == 1 || got[0][1] == 2 || got[0][0] != 1 || got[0][2] != 1 || got[1] != "\x01\x02\x01" || !p.Origins[1].Keep {
		t.Errorf("the inputs are %q, for %+v", got, p.Origins)
	}
}

func TestWalkGoesOnAlongAChainOfTests(t *testing.T) {
	program := graphtest.Program("main: branch 3 1 | branch 3 2 | branch 3 3 | branch 4 5 | return | return")
	b := runtest.New(program, "??")
	b.Enter(0).Branch(b.Equal(b.Byte(0), 'w'))
	b.Enter(1).Branch(b.Equal(b.Byte(0), 's'))
	b.Enter(2).Branch(b.Equal(b.Byte(1), 'a'))
	wantInputs(t, Func(walkOn), watching(t, program, 4, b.Enter(3, 5).Run(), 0), "s?")
}

func twoDigits(t *testing.T) *Request {
	b := runtest.New(gates(), "<12>").Enter(0, 1)
	b.Branch(b.Equal(b.Apply(rt.OpAdd, b.With(rt.OpMul, b.Byte(1), 10), b.Byte(2)), 12345))
	return watching(t, gates(), 2, b.Enter(4).Run(), 1)
}

func TestResizeRepeatsAndDropsTheFirstByte(t *testing.T) {
	if got, p := propose(Func(resize), twoDigits(t)); got[0] != "<112>" || got[3] != "<111112>" || got[len(got)-1] != "<2>" || !p.Origins[0].FollowUp {
		t.Errorf("the inputs are %q, for %+v", got, p.Origins)
	}
}

func TestDescendTakesTheBytesInTurn(t *testing.T) {
	r := twoDigits(t)
	for _, want := range []string{"<Z2>", "<1Z>"} {
		if got, _ := propose(Func(descend), r); len(got) != '~'-' ' || !slices.Contains(got, want) {
			t.Errorf("the inputs lack %q: %q", want, got)
		}
		r.State.Turns++
	}
	wantInputs(t, Func(descend), r)
}

func TestDescendCarriesInANumberThatWasLost(t *testing.T) {
	b := runtest.New(gates(), "\x00\x02!").Enter(0)
	b.Event(trace.Event{Kind: trace.Loss, Label: b.Apply(rt.OpOr, b.Byte(0), b.Byte(1))})
	if got, _ := propose(Func(descend), watching(t, gates(), 2, b.Enter(1, 4).Run(), 1)); !slices.Contains(got, "\xff\x01!") {
		t.Errorf("the inputs are %q", got)
	}
}

func TestAimStore(t *testing.T) {
	for address, want := range map[uint64][]string{0x1000 + 8*'K': {"K"}, 0x1004 + 8*'L': {"L"}, 0x3000: nil} {
		b := runtest.New(gates(), "A").Enter(0)
		entry := b.With(rt.OpAdd, b.With(rt.OpMul, b.Byte(0), 8), 0x1000)
		b.Event(trace.Event{Kind: trace.Pin, Use: trace.Store, Label: entry, Size: 4, Base: 0x1000, Limit: 0x2000})
		b.Enter(1).Compare(trace.Comparison{Op: rt.OpEq, B: 1, Address: address})
		wantInputs(t, Func(aimStore), watching(t, gates(), 2, b.Enter(4).Run(), 1), want...)
	}
}

func TestPatchNumbers(t *testing.T) {
	equal := func(a, b uint64) trace.Comparison { return trace.Comparison{Op: rt.OpEq, A: a, B: b} }
	for _, c := range []struct {
		input string
		trace.Comparison
		want []string
	}{
		{"<abcd>", equal(0x64636261, 0x46464952), []string{"<RIFF>"}},
		{"<abcd>", equal(0x52494646, 0x61626364), []string{"<RIFF>"}},
		{"<ab>", equal(0x6162, 0x4f4b), []string{"<OK>"}},
		{"<ab>", equal(0x6162, 0x4f4b4f4b), nil},
		{"a=17,b=170", equal(17, 90210), []string{"a=90210,b=170"}},
		{"a=-7;", equal(1<<32-7, 300), []string{"a=300;"}},
		{"n=400", trace.Comparison{Op: rt.OpUGt, A: 400, B: 999}, []string{"n=999", "n=1000", "n=998"}},
		{"v10.0.2.1", equal(0x0a000201, 0xc6336407), []string{"v198.51.100.7"}},
		{"x=2.50", trace.Comparison{Op: rt.OpFCmp + 1, Width: 64, A: math.Float64bits(2.5), B: math.Float64bits(0.125)},
			[]string{"x=0.125", "x=0.12500000000000003", "x=0.12499999999999999"}},
	} {
		from := runtest.New(gates(), c.input).Enter(0, 1).Compare(c.Comparison).Enter(4).Run()
		wantInputs(t, Func(patch), watching(t, gates(), 2, from, 1), c.want...)
	}
}

func TestPatchTexts(t *testing.T) {
	for _, c := range [][]string{
		{"<ab>", "body", "ab", "<body>"},
		{"<long>", "long", "ok", "<ok>", "<ok\x00g>"},
		{"<ab>", "/tmp/ab", "/tmp/key", "<key>"},
		{"<AB>", "id-16961", "id-19279", "<OK>"},
	} {
		from := runtest.New(gates(), c[0]).Enter(0, 1, 4).Run()
		from.Trace.AddTexts(0, c[1], c[2])
		wantInputs(t, Func(patch), watching(t, gates(), 2, from, 1), c[3:]...)
	}
}

func TestPatchTellsEqualPlacesApart(t *testing.T) {
	from := runtest.New(gates(), strings.Repeat("\x00", 40)).Enter(0, 1).Compare(trace.Comparison{Op: rt.OpEq, B: 0x46464952}).Enter(4).Run()
	got, _ := propose(Func(patch), watching(t, gates(), 2, from, 1))
	if !slices.ContainsFunc(got, func(input string) bool { return strings.Count(input, "\x00") == mostPlaces }) {
		t.Errorf("the inputs are %q", got)
	}
}
