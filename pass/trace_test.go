package pass

import (
	"bytes"
	"math/rand/v2"
	"os/exec"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/trace"
)

func testInputs() [][]byte {
	inputs := [][]byte{make([]byte, 64), bytes.Repeat([]byte{0xff}, 64), bytes.Repeat([]byte{0x80}, 64)}
	random := rand.NewChaCha8([32]byte{})
	for range 3 {
		input := make([]byte, 64)
		_, _ = random.Read(input) // it cannot fail
		inputs = append(inputs, input)
	}
	return inputs
}

func recipes(t *testing.T) []recipe {
	var list []recipe
	for _, clang := range clangs(t) {
		list = append(list, recipe{clang: clang, flags: []string{"-O2"}})
	}
	return append(list,
		recipe{clang: clangs(t)[0], flags: []string{"-O0", "-g"}},
		recipe{clang: newestClang(t), flags: []string{"-O0", "-fPIC", "-fcf-protection"}},
		recipe{clang: newestClang(t), flags: []string{"-O1", "-g", "-fsanitize=address,undefined", "-fno-sanitize=vptr"}})
}

func runAlone(path string, input []byte) (output string, status int) {
	cmd := exec.Command(path)
	cmd.Stdin = bytes.NewReader(input)
	text, _ := cmd.Output() // the status is part of the result
	return string(text), cmd.ProcessState.ExitCode()
}

func TestFamilies(t *testing.T) {
	for _, source := range []string{"integers.c", "floats.c", "memory.c", "calls.c", "vectors.c", "objects.cpp"} {
		plain := recipe{clang: newestClang(t)}.buildPlain(t, source)
		for _, r := range recipes(t) {
			t.Run(source+"/"+r.String(), func(t *testing.T) {
				t.Parallel()
				s := r.build(t, source)
				for _, input := range testInputs() {
					want, status := runAlone(plain, input)
					if got, _ := runAlone(s.path, input); got != want || want == "" {
						t.Fatalf("on %x it prints %q, and a plain build %q", input, got, want)
					}
					checkModes(t, s, input, status)
					checkTrace(t, s, source)
				}
			})
		}
	}
}

// checkModes ends with a traced run.
func checkModes(t *testing.T, s *subject, input []byte, status int) {
	var lean []executor.BlockCount
	for _, mode := range []executor.Mode{executor.Lean, executor.Guided, executor.Traced} {
		if result := s.run(t, input, mode); result.Outcome != executor.Exited || result.Status != status {
			t.Fatalf("mode %v on %x: %v with status %d, want status %d", mode, input, result.Outcome, result.Status, status)
		}
		if mode == executor.Lean {
			lean = slices.Clone(s.Covered())
		} else if diff := cmp.Diff(lean, s.Covered()); diff != "" {
			t.Fatalf("mode %v counts otherwise than lean bodies:\n%s", mode, diff)
		}
	}
}

func checkTrace(t *testing.T, s *subject, source string) {
	if err := s.Trace().Check(); err != nil {
		t.Fatal(err)
	}
	kept := map[int32]bool{}
	for _, event := range s.Trace().Events {
		block := s.Trace().Path[event.Step]
		switch {
		case event.Kind == trace.Branch && s.graph.Blocks[block].End != graph.EndBranch:
			t.Errorf("a branch event at %s is in no branching block", s.graph.Place(s.graph.LineOf(block)))
		case event.Kind == trace.Branch && guardsMix(s.graph, block):
			kept[s.eventLine(source, event.Step)] = true
		case event.Kind == trace.Loss && event.Cause != trace.Overwritten:
			t.Errorf("tracking is lost at %s: %v", s.graph.Place(s.graph.LineOf(block)), event.Cause)
		}
	}
	for _, line := range linesWith(t, source, "KEEP(") {
		if !kept[line] {
			t.Errorf("the value at line %d does not depend on the input", line)
		}
	}
	if t.Failed() {
		t.FailNow()
	}
}

// guardsMix tells KEEP's own branch from those in its argument.
func guardsMix(p *graph.Program, block int32) bool {
	name := p.CalleeName(p.Successors(block)[0].To)
	return name == "mix" || name == "_ZL3mixm"
}

func TestEvents(t *testing.T) {
	const source = "events.c"
	s := recipe{clang: newestClang(t), flags: []string{"-O2"}}.build(t, source)
	s.run(t, bytes.Repeat([]byte{3}, 64), executor.Traced)
	if err := s.Trace().Check(); err != nil {
		t.Fatal(err)
	}
	for name, matches := range map[string]func(trace.Event) bool{
		"switch":      func(e trace.Event) bool { return e.Kind == trace.Switch && e.Value == 3 },
		"divisor":     func(e trace.Event) bool { return e.Kind == trace.Divisor && e.Value == 4 },
		"callee":      func(e trace.Event) bool { return e.Kind == trace.Pin && e.Use == trace.Callee },
		"copy":        func(e trace.Event) bool { return e.Kind == trace.Pin && e.Use == trace.Size && e.Value == 3 },
		"allocation":  func(e trace.Event) bool { return e.Kind == trace.Pin && e.Use == trace.Allocation && e.Value == 12 },
		"stack":       func(e trace.Event) bool { return e.Kind == trace.Pin && e.Use == trace.Store && e.Limit-e.Base == 40 },
		"global":      func(e trace.Event) bool { return e.Kind == trace.Pin && e.Use == trace.Store && e.Limit-e.Base == 14 },
		"outside":     func(e trace.Event) bool { return e.Kind == trace.Loss && e.Cause == trace.OutsideCall },
		"assembly":    func(e trace.Event) bool { return e.Kind == trace.Loss && e.Cause == trace.Assembly },
		"intrinsic":   func(e trace.Event) bool { return e.Kind == trace.Loss && e.Cause == trace.Intrinsic },
		"instruction": func(e trace.Event) bool { return e.Kind == trace.Loss && e.Cause == trace.Instruction },
		"overwritten": func(e trace.Event) bool { return e.Kind == trace.Loss && e.Cause == trace.Overwritten },
	} {
		line := linesWith(t, source, "// "+name)[0]
		if !slices.ContainsFunc(s.Trace().Events, func(e trace.Event) bool { return matches(e) && s.eventLine(source, e.Step) == line }) {
			t.Errorf("no %s event at line %d", name, line)
		}
	}
}
