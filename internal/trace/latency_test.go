package trace

import (
	"math"
	"testing"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/rt"
	"github.com/colorgo/colorgo/solvers"
)

// BenchmarkEventToInput is the latency from a branch in shared memory, on a 32-bit field, to the input that flips it.
func BenchmarkEventToInput(b *testing.B) {
	w := newWriter("AAAA")
	magic := w.add(rt.Record{Op: rt.OpEq, Width: 1, A: w.load(0, 4), Constant: 0x46464952})
	w.event(rt.Event{Kind: rt.EventBranch, Label: magic})
	solver, err := solvers.New("auto")
	if err != nil {
		b.Fatal(err)
	}
	var decoded Trace
	var lifter Lifter
	pool := expr.NewPool()
	b.ReportAllocs()
	for b.Loop() {
		decoded.Decode(w.region, w.input, 10)
		pool.Reset()
		lifter.Reset(&decoded, pool)
		lifter.FocusAll(false, math.MaxInt)
		goal := lifter.Lift(decoded.Events[0].Label)
		answer, err := solver.Solve(b.Context(), solvers.Query{Pool: pool, Goal: goal, Current: lifter.Current()})
		if input := lifter.Apply(answer); err != nil || string(input) != "RIFF" {
			b.Fatalf("got %q, error %v", input, err)
		}
	}
}
