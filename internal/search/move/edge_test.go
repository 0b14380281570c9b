package move

import (
	"strings"
	"testing"

	"github.com/colorgo/colorgo/internal/program/flow"
	"github.com/colorgo/colorgo/internal/program/graph/graphtest"
	"github.com/colorgo/colorgo/internal/search/frontier"
	"github.com/colorgo/colorgo/internal/search/goal"
	"github.com/colorgo/colorgo/internal/search/query"
	"github.com/colorgo/colorgo/internal/search/run/runtest"
	"github.com/colorgo/colorgo/internal/trace"
	"github.com/colorgo/colorgo/rt"
)

// checksummed is a run on "AA" that passes input[0] == input[1], and fails input[0] == 'K'.
func checksummed(t *testing.T) *Request {
	b := runtest.New(gates(), "AA")
	b.Enter(0).Branch(b.Apply(rt.OpEq, b.Byte(0), b.Byte(1)))
	b.Enter(1).Branch(b.Equal(b.Byte(0), 'K'))
	return newRequest(t, gates(), 2, b.Enter(4).Run())
}

// contradictory is a run on "A" that passes input[0] == 'A', and fails input[0] == 'K'.
func contradictory(t *testing.T) *Request {
	b := runtest.New(gates(), "A")
	b.Enter(0).Branch(b.Equal(b.Byte(0), 'A'))
	b.Enter(1).Branch(b.Equal(b.Byte(0), 'K'))
	return newRequest(t, gates(), 2, b.Enter(4).Run())
}

func TestSolveKeepsThePath(t *testing.T) {
	r := checksummed(t)
	if p := wantInputs(t, Func(solve), r, "KK"); p.Origins[0] != (Origin{Step: 1, To: 2}) {
		t.Errorf("the input is for %+v", p.Origins[0])
	}
	r.Tried = func(input []byte) bool { return string(input) == "KK" }
	wantInputs(t, Func(solve), r)
}

func TestSolveTellsTheFrontierOfAContradiction(t *testing.T) {
	r := contradictory(t)
	if wantInputs(t, Func(solve), r); r.Frontier.Edge(2).Count(frontier.UnsatOnPath) != 1 {
		t.Errorf("the outcomes are %v", r.Frontier.Edge(2).Outcomes())
	}
}

func TestSolveWideAnswersAnUnsatWindow(t *testing.T) {
	const size = 80
	b := runtest.New(gates(), strings.Repeat("A", size)).Enter(0, 1)
	differs := b.With(rt.OpXor, b.Byte(0), 'K')
	for offset := 1; offset < size; offset++ {
		differs = b.Apply(rt.OpOr, differs, b.With(rt.OpXor, b.Byte(offset), 'K'))
	}
	r := newRequest(t, gates(), 2, b.Branch(b.Equal(differs, 0)).Enter(4).Run())
	r.Bold = true
	wantInputs(t, Func(solveWide), r)
	if wantInputs(t, Func(solve), r); r.Last != query.UnsatInWindow {
		t.Fatalf("the narrow query ended with %v", r.Last)
	}
	wantInputs(t, Func(solveWide), r, strings.Repeat("K", size))
}

func TestRelaxDropsThePath(t *testing.T) {
	if p := wantInputs(t, Func(relax), contradictory(t), "K"); !p.Origins[0].OffPath {
		t.Error("the input is said to keep its path")
	}
}

func TestRepairLeavesLockedBytes(t *testing.T) {
	b := runtest.New(gates(), "KA")
	b.Enter(0).Branch(b.Apply(rt.OpEq, b.Byte(0), b.Byte(1)))
	r := newRequest(t, gates(), 2, b.Enter(3).Run())
	r.Locked = []int32{0}
	wantInputs(t, Func(repair), r, "KK")
}

func TestSpliceMakesRoomForAWord(t *testing.T) {
	b := runtest.New(gates(), "<ab>").Enter(0, 1)
	same := b.Equal(b.Byte(1), 'b')
	b.Event(trace.Event{Kind: trace.Text, Label: same, Offset: 1, Length: 2, Bytes: []byte("body")}).Branch(same)
	wantInputs(t, Func(splice), newRequest(t, gates(), 2, b.Enter(4).Run()), "<body>")
	wantInputs(t, Func(splice), checksummed(t))
}

func TestFlipRecentChangesTheLastChoice(t *testing.T) {
	b := runtest.New(gates(), "A")
	b.Enter(0).Branch(b.With(rt.OpNe, b.Byte(0), 'K'))
	wantInputs(t, Func(flipRecent), newRequest(t, gates(), 2, b.Enter(1, 4).Run()), "K")
}

func TestBlameLooksOnlyAtTheLastCall(t *testing.T) {
	program := graphtest.Program("main: call ok 1 | call ok 2 | branch 3 4 | return | return", "ok: branch 1 2 | return | return")
	r := newRequest(t, program, 3, runtest.New(program, "").Enter(0, 5, 7, 1, 5, 7, 2, 4).Run())
	for remote, since := range map[bool]int32{false: 4, true: 0} {
		r.Blamed = map[[2]int32]goal.Causes{{2, 3}: {Suspects: []flow.Suspect{{Block: 6, Certain: true, Remote: remote}}}}
		if _, p := propose(Func(blame), r); p.SubTarget != (frontier.Key{Kind: frontier.Block, A: 6}) || p.Since != since || p.Before != 6 {
			t.Errorf("through memory %v: %+v between %d and %d", remote, p.SubTarget, p.Since, p.Before)
		}
	}
}

func TestBlameNamesTheReturnThatALookUpPassedOver(t *testing.T) {
	program := graphtest.Program("main: call find 1 | branch 2 3 | return | return", "find: branch 1 2 | return | return")
	for returned, want := range map[int32]int32{6: 5, 5: 0} {
		r := newRequest(t, program, 2, runtest.New(program, "").Enter(0, 4, returned, 1, 3).Run())
		r.Blamed = map[[2]int32]goal.Causes{{1, 2}: {Alternatives: []int32{5}}}
		if _, p := propose(Func(blame), r); p.SubTarget.A != want {
			t.Errorf("after block %d: %+v", returned, p.SubTarget)
		}
	}
}

func TestDoubleFeedsALongLoop(t *testing.T) {
	program := graphtest.Program("main: branch 1 4 | branch 2 3 | jump 0 | return | return")
	for rounds, want := range map[int][]string{4: nil, 100: {strings.Repeat("\x01", 100) + strings.Repeat("\x00", 100)}} {
		b := runtest.New(program, strings.Repeat("\x01", rounds))
		for range rounds {
			b.Enter(0, 1, 2)
		}
		b.Enter(0).Branch(b.With(rt.OpNe, b.Length(), uint64(rounds)))
		r := newRequest(t, program, 3, b.Enter(4).Run())
		r.Edge = &r.Deviations(r.From, r.Focus, goal.Span{From: int32(3 * rounds), To: int32(len(r.From.Path))})[0]
		wantInputs(t, Func(double), r, want...)
	}
}

func TestRelocateMovesWhatAnOffsetPointsAt(t *testing.T) {
	// input[0] says where a '!' must stand, and must be 4.
	b := runtest.New(gates(), "\x02.!...").Enter(0)
	b.Event(trace.Event{Kind: trace.Pin, Use: trace.Load, Size: 1, Label: b.With(rt.OpAdd, b.Byte(0), 0x1000)})
	b.Branch(b.Equal(b.Byte(2), '!')).Enter(1).Branch(b.Equal(b.Byte(0), 4))
	r := newRequest(t, gates(), 2, b.Enter(4).Run())
	wantInputs(t, Func(relocate), r)
	r.Frontier.Edge(2).Note(frontier.Diverged)
	wantInputs(t, Func(relocate), r, "\x04.!.!.")
}

func TestThePapersMoves(t *testing.T) {
	// Both edges of block 0 lead to the check in block 3.
	program := graphtest.Program("main: branch 1 2 | jump 3 | jump 3 | branch 4 5 | return | return")
	b := runtest.New(program, "AA")
	b.Enter(0).Branch(b.Equal(b.Byte(0), 'J'))
	b.Enter(2, 3).Branch(b.Equal(b.Byte(1), 'K'))
	r := newRequest(t, program, 4, b.Enter(5).Run())
	wantInputs(t, Func(leaveColour), r, "AK")
	wantInputs(t, Func(everyColouredEdge), r, "JA", "AK")
}
