package executor

import (
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/colorgo/colorgo/internal/compiler"
	"github.com/colorgo/colorgo/internal/input"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/trace"
)

// buildPrelude builds testdata/prelude.c as `colorgo cc` does.
func buildPrelude(t *testing.T, flags ...string) Config {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program")
	if status, err := compiler.Run(compiler.C, append([]string{"-g", "-O1", "testdata/prelude.c", "-o", program}, flags...)); status != 0 || err != nil {
		t.Fatalf("build: status %d, %v", status, err)
	}
	read, err := graph.Read(program)
	if err != nil {
		t.Fatal(err)
	}
	return Config{Program: program, Graph: read}
}

func mustResume(t *testing.T, e *Executor) {
	t.Helper()
	if resumes, err := e.TryResuming([]byte("seed")); !resumes || err != nil {
		t.Fatalf("TryResuming = %v, %v", resumes, err)
	}
}

func TestResumedRunsEndAsWholeOnesDo(t *testing.T) {
	stdin := buildPrelude(t)
	file := stdin
	file.Args = []string{"@@"}
	for name, config := range map[string]Config{"stdin": stdin, "file": file, "harness": buildPrelude(t, "-DHARNESS", "-fsanitize=fuzzer")} {
		t.Run(name, func(t *testing.T) {
			whole, resumed := start(t, config), start(t, config)
			defer whole.Close() // the first clean-up expects no process at all
			mustResume(t, resumed)
			for _, mode := range []Mode{Lean, Traced, Guided, Traced, Lean} {
				for _, input := range []string{"aaaa", "abab", "", "!abc", "a longer one", "zzzz"} {
					want := run(t, whole, input, mode)
					wantEnding(t, input, run(t, resumed, input, mode), want.Outcome, want.Status)
					if !slices.Equal(resumed.Covered(), whole.Covered()) {
						t.Errorf("%q in mode %v covers %v, want %v", input, mode, resumed.Covered(), whole.Covered())
					}
					if mode == Traced && input != "" {
						wantSameAfterPrelude(t, resumed.Trace(), whole.Trace())
					}
				}
			}
		})
	}
}

func wantSameAfterPrelude(t *testing.T, got, want *trace.Trace) {
	t.Helper()
	if dropped := len(want.Path) - len(got.Path); dropped < ShortestPrelude {
		t.Errorf("%q: only %d steps are dropped", want.Input, dropped)
	}
	sameEvent := func(a, b trace.Event) bool {
		return a.Kind == b.Kind && got.Path[a.Step] == want.Path[b.Step] && got.Span(a.Label) == want.Span(b.Label)
	}
	if len(want.Events) == 0 || !slices.EqualFunc(got.Events, want.Events, sameEvent) {
		t.Errorf("%q: events are %v, want %v", want.Input, got.Events, want.Events)
	}
}

func TestAStaleCheckpointIsDropped(t *testing.T) {
	e := start(t, buildPrelude(t, "-DSTAMPED"))
	mustResume(t, e)
	time.Sleep(250 * time.Millisecond)
	wantEnding(t, "from the old checkpoint", run(t, e, "seed", Lean), Exited, 1)
	for range requestsBetweenChecks {
		if run(t, e, "seed", Lean).Status == 0 {
			return
		}
	}
	t.Error("runs still start from the old checkpoint")
}

func TestInputsOfSeveralPartsAreNotResumed(t *testing.T) {
	config := buildPrelude(t)
	config.Parts = input.Layout{{Kind: input.Variable, Name: "MODE"}}
	if resumes, err := start(t, config).TryResuming(config.Parts.Of([]byte("seed"))); resumes || err != nil {
		t.Errorf("TryResuming = %v, %v", resumes, err)
	}
}
