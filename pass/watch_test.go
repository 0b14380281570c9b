package pass

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/trace"
	"github.com/colorgo/colorgo/rt"
)

func TestWatchedRunsLogComparisons(t *testing.T) {
	const source = "watched.c"
	for _, r := range recipes(t) {
		t.Run(r.String(), func(t *testing.T) {
			t.Parallel()
			s, input := r.build(t, source), bytes.Repeat([]byte{1}, 64)
			s.SetWatching(true)
			if result := s.run(t, input, executor.Traced); result.Outcome != executor.Exited {
				t.Fatalf("the run ends with %+v", result)
			}
			watched, events := s.Trace(), len(s.Trace().Events)
			at := func(name string) trace.Comparison {
				line := linesWith(t, source, "// "+name)[0]
				for _, c := range slices.Backward(watched.Comparisons) {
					if s.eventLine(source, c.Step) == line {
						c.Step = 0
						return c
					}
				}
				t.Fatalf("nothing is logged at line %d", line)
				return trace.Comparison{}
			}
			third := at("switch").Address
			for name, want := range map[string]trace.Comparison{
				"counter": {Op: rt.OpEq, Width: 32, A: 5, B: 20},
				"negated": {Op: rt.OpSLt, Width: 32, A: 1<<32 - 2, B: 3, Address: third - 2},
				"float":   {Op: rt.OpFCmp + greater, Width: 64, A: math.Float64bits(1.5), B: math.Float64bits(2)},
				"switch":  {Op: rt.OpConstant, Width: 32, A: 9, Address: third},
				"result":  {Op: rt.OpConstant, Width: 32, A: 9, Address: third},
			} {
				if diff := cmp.Diff(want, at(name)); diff != "" {
					t.Errorf("%s (-want +got):\n%s", name, diff)
				}
			}
			if a, b := watched.Texts(new(at("texts"))); string(a) != "plum" || string(b) != "pear" {
				t.Errorf("the texts are %q and %q", a, b)
			}
			s.SetWatching(false)
			if s.run(t, input, executor.Traced); len(s.Trace().Comparisons) != 0 || len(s.Trace().Events) != events {
				t.Errorf("the next run has %d comparisons, and %d events for %d", len(s.Trace().Comparisons), len(s.Trace().Events), events)
			}
		})
	}
}
