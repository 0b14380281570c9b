package pass

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/graph"
)

func (s *subject) probesOf(source string, line int32) []int32 {
	var probes []int32
	for probe, at := range s.graph.Lines {
		if at.Number == line && filepath.Base(s.graph.Files[at.File]) == source {
			probes = append(probes, int32(probe))
		}
	}
	return probes
}

// expectLines runs the program once for each line that holds a comment.
func (s *subject) expectLines(t *testing.T, source, comment, input string, want bool) {
	t.Helper()
	for _, line := range linesWith(t, source, "// "+comment) {
		probes := s.probesOf(source, line)
		if len(probes) == 0 && comment != "never" {
			t.Errorf("line %d has no probe", line)
		}
		s.Aim(make([]uint8, len(s.graph.Blocks)), slices.Repeat([]bool{true}, len(s.graph.Funcs)), probes)
		if got := s.run(t, []byte(input), executor.Guided).Hit; got != want {
			t.Errorf("line %d is reported to run: %v, want %v", line, got, want)
		}
	}
}

func TestProbesFollowTheSource(t *testing.T) {
	for _, r := range recipes(t) {
		t.Run(r.String(), func(t *testing.T) {
			t.Parallel()
			s := r.build(t, "lines.cpp")
			s.expectLines(t, "lines.cpp", "runs", "", true)
			s.expectLines(t, "lines.cpp", "skipped", "", false)
			s.expectLines(t, "lines.cpp", "never", "", false)
		})
	}
}

func TestNoProbeAfterACrash(t *testing.T) {
	const source = "crashes.c"
	s := recipe{clang: newestClang(t), flags: []string{"-O2"}}.build(t, source)
	s.expectLines(t, source, "loads", "n", true)
	s.expectLines(t, source, "after the load", "n", false)
	s.expectLines(t, source, "divides", "d", true)
	s.expectLines(t, source, "after the division", "d", false)
}

func TestEarlyStop(t *testing.T) {
	s := recipe{clang: newestClang(t), flags: []string{"-O2"}}.build(t, "crashes.c")
	colourAll := func(mainColour uint8) {
		colours := make([]uint8, len(s.graph.Blocks))
		for block := range colours {
			colours[block] = colourDead | colourDeadAfterCall
			if s.graph.FuncOf(int32(block)).Name == "main" {
				colours[block] = mainColour
			}
		}
		s.aim(colours, func(string) bool { return true })
	}
	colourAll(0)
	if result := s.run(t, []byte("o"), executor.Guided); result.Outcome != executor.Exited {
		t.Errorf("under a live frame the run is %v", result.Outcome)
	}
	colourAll(colourDeadAfterCall)
	result := s.run(t, []byte("o"), executor.Guided)
	path := s.Trace().Path
	if last := s.graph.FuncOf(path[len(path)-1]).Name; result.Outcome != executor.Stopped || last != "relay" {
		t.Errorf("under a dead frame the run is %v in %s", result.Outcome, last)
	}
}

func TestOnlyGuidedFunctionsRunFull(t *testing.T) {
	s := recipe{clang: newestClang(t), flags: []string{"-O2"}}.build(t, "crashes.c")
	s.aim(make([]uint8, len(s.graph.Blocks)), func(name string) bool { return name != "overflow" })
	s.run(t, []byte("o"), executor.Guided)
	var names []string
	for _, block := range s.Trace().Path {
		names = append(names, s.graph.FuncOf(block).Name)
	}
	if got := slices.Compact(names); !slices.Equal(got, []string{"main", "relay", "main"}) {
		t.Errorf("the path goes through %v", got)
	}
}

func TestReportsNameTheUsersFrames(t *testing.T) {
	const source = "crashes.c"
	s := recipe{clang: newestClang(t), flags: []string{"-O1", "-fsanitize=address"}}.build(t, source)
	symbolizer := strings.TrimSpace(string(command(t, nil, newestClang(t), "-print-prog-name=llvm-symbolizer")))
	if _, err := exec.LookPath(symbolizer); err != nil {
		t.Skip("no llvm-symbolizer")
	}
	input := filepath.Join(t.TempDir(), "input")
	if err := os.WriteFile(input, []byte("o"), 0o600); err != nil {
		t.Fatal(err)
	}
	lean := exec.Command(s.path)
	lean.Stdin, lean.Env = strings.NewReader("o"), []string{"ASAN_OPTIONS=symbolize=0"}
	leanReport, _ := lean.CombinedOutput() // it fails by design
	_, fullReport, err := s.Confirm(input)
	if err != nil {
		t.Fatal(err)
	}
	for _, report := range [][]byte{leanReport, fullReport} {
		frames := strings.Fields(string(command(t, firstStack(string(report), s.path), symbolizer, "--output-style=GNU", "-s", "-e", s.path)))
		want := []string{
			"overflow", fmt.Sprint(source, ":", linesWith(t, source, "// overflows")[0]),
			"relay", fmt.Sprint(source, ":", linesWith(t, source, "// relays")[0]), "main",
		}
		frames = slices.DeleteFunc(frames, func(word string) bool { return strings.ContainsAny(word, "()") })
		if len(frames) < len(want) || !slices.Equal(frames[:len(want)], want) {
			t.Errorf("the frames are %v, want %v\n%s", frames, want, report)
		}
	}
}

// firstStack returns the program's offsets in a report's first stack, one a line.
func firstStack(report, program string) []byte {
	stack, _, _ := strings.Cut(report, "\n\n")
	var offsets []byte
	for _, frame := range strings.Split(stack, program+"+")[1:] {
		offset, _, _ := strings.Cut(frame, ")")
		offsets = append(offsets, offset+"\n"...)
	}
	return offsets
}

func TestPlainFunctionsStayInTheGraph(t *testing.T) {
	const source = "plain_parts.c"
	options := Options{Untraced: func(file, function string) bool { return filepath.Base(file) == source && function == "listed" }}
	for _, clang := range clangs(t) {
		s := recipe{clang: clang, flags: []string{"-O2"}, options: options}.build(t, source)
		var untraced []string
		for _, f := range s.graph.Funcs {
			if f.Untraced {
				untraced = append(untraced, f.Name)
			}
		}
		if slices.Sort(untraced); !slices.Equal(untraced, []string{"bare", "listed"}) || len(s.notices) != 1 {
			t.Errorf("%s leaves %v untraced, with notices %q", clang, untraced, s.notices)
		}
		if status := s.run(t, []byte{1}, executor.Traced).Status; status != 16 {
			t.Errorf("%s: status %d, want 16", clang, status)
		}
		s.expectLines(t, source, "inner", "x", true)
	}
}

func TestSymbolsSayHowFunctionsAreEntered(t *testing.T) {
	s := recipe{clang: newestClang(t)}.build(t, "calls.c")
	flags := map[string]graph.SymbolFlags{}
	for _, name := range s.graph.Names {
		flags[name.Text] = name.Flags
	}
	for name, want := range map[string]graph.SymbolFlags{"tenth": graph.Local, "worker": graph.Local | graph.Escapes, "swap": 0} {
		if got, listed := flags[name]; !listed || got != want {
			t.Errorf("%s has flags %b, want %b", name, got, want)
		}
	}
	if !slices.Equal(s.graph.Lookup("renamed").Funcs, s.graph.Lookup("square").Funcs) {
		t.Error("an alias does not name its function")
	}
}
