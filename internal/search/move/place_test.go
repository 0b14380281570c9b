package move

import (
	"strings"
	"testing"

	"github.com/colorgo/colorgo/internal/program/graph/graphtest"
	"github.com/colorgo/colorgo/internal/search/frontier"
	"github.com/colorgo/colorgo/internal/search/run/runtest"
	"github.com/colorgo/colorgo/internal/target"
	"github.com/colorgo/colorgo/internal/trace"
	"github.com/colorgo/colorgo/rt"
)

// indexing is a run that, at the target, reads byte input[offset] of a table of 100.
func indexing(t *testing.T, input string, offset int) *Request {
	const table = 0x10000
	b := runtest.New(gates(), input).Enter(0, 1, 2)
	b.Event(trace.Event{Kind: trace.Pin, Use: trace.Load, Size: 1, Base: table, Limit: table + 100, Label: b.With(rt.OpAdd, b.Byte(offset), table)})
	return newRequest(t, gates(), 2, b.Run())
}

func TestFaultGoesJustPastTheEnd(t *testing.T) {
	r := indexing(t, "A", 0)
	r.Target.Fault.Kind = target.OutOfBounds
	wantInputs(t, Func(fault), r, "d")
	r.Target.Fault.Kind = target.ZeroDivisor
	wantInputs(t, Func(fault), r)
}

func TestPadNumberKeepsTheValue(t *testing.T) {
	wantInputs(t, Func(padNumber), indexing(t, "n=42;", 3), "n=0000000042;")
	wantInputs(t, Func(padNumber), indexing(t, "n=42;", 0))
}

func TestHazardNamesTheConstantToLookFor(t *testing.T) {
	r := indexing(t, "A", 0)
	for kind, want := range map[target.FaultKind]frontier.Kind{target.NullAccess: frontier.NullSuspects, target.ZeroDivisor: frontier.ZeroSuspects, target.Inherent: 0} {
		r.Target.Fault.Kind = kind
		if _, p := propose(Func(hazard), r); p.SubTarget.Kind != want {
			t.Errorf("for fault %d: %+v", kind, p.SubTarget)
		}
	}
}

func TestRecurseRepeatsOneRound(t *testing.T) {
	program := graphtest.Program("nest: branch 1 2 | call nest 2 | return")
	b := runtest.New(program, "([.")
	for offset := range 2 {
		b.Enter(0).Branch(b.With(rt.OpNe, b.Byte(offset), '.')).Enter(1)
	}
	r := newRequest(t, program, 1, b.Enter(0, 2).Run())
	r.Target.Fault.Kind = target.DeepRecursion
	wantInputs(t, Func(recurse), r, "("+strings.Repeat("[", r.MaxLength-2)+".")
}

func TestSweepOnlyInAHuntAndEverLessOften(t *testing.T) {
	r, m := indexing(t, "A", 0), newSweep()
	wantInputs(t, m, r)
	r.Hunting = true
	wantInputs(t, m, r, "d")
	wantInputs(t, m, r, "d")
	wantInputs(t, m, r)
}

func TestBoundaryTriesBothSidesOfAChangedComparison(t *testing.T) {
	for _, branches := range []bool{true, false} {
		b := runtest.New(gates(), "A").Enter(0)
		if below := b.With(rt.OpULt, b.Byte(0), 'm'); branches {
			b.Branch(below)
		}
		r := newRequest(t, gates(), 2, b.Enter(1, 2).Run())
		r.Changed = []int32{0}
		wantInputs(t, newBoundary(), r, "m", "n", "l")
	}
}
