package pass

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/rt"
)

// clangs lists the installed versions, oldest first.
func clangs(t *testing.T) []string {
	var found []string
	for _, name := range []string{"clang-14", "clang-19", "clang-22"} {
		if _, err := exec.LookPath(name); err == nil {
			found = append(found, name)
		}
	}
	if len(found) > 0 {
		return found
	}
	if _, err := exec.LookPath("clang"); err != nil {
		t.Skip("no clang")
	}
	return []string{"clang"}
}

func newestClang(t *testing.T) string { return slices.Max(clangs(t)) }

func command(t *testing.T, input []byte, name string, args ...string) []byte {
	t.Helper()
	cmd := exec.Command(name, args...)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", name, strings.Join(args, " "), err, &stderr)
	}
	return output
}

// A recipe says how to build a program of testdata.
type recipe struct {
	clang   string
	flags   []string
	options Options
}

func (r recipe) String() string { return r.clang + strings.Join(r.flags, "") }

func (r recipe) run(t *testing.T, input []byte, args ...string) []byte {
	t.Helper()
	return command(t, input, r.clang, slices.Concat([]string{"-w", "-gline-tables-only"}, r.flags, args)...)
}

func (r recipe) emitIR(t *testing.T, source string) []byte {
	return r.run(t, nil, "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-o", "-", filepath.Join("testdata", source))
}

func libraries(source string) []string {
	if strings.HasSuffix(source, ".cpp") {
		return []string{"-lstdc++", "-lm"}
	}
	return []string{"-lm"}
}

func (r recipe) buildPlain(t *testing.T, source string) string {
	path := filepath.Join(t.TempDir(), "plain")
	r.run(t, nil, append([]string{filepath.Join("testdata", source), "-o", path}, libraries(source)...)...)
	return path
}

// A subject is an instrumented program under an executor.
type subject struct {
	*executor.Executor
	path    string
	graph   *graph.Program
	notices []string
}

func (r recipe) build(t *testing.T, source string) *subject {
	t.Helper()
	text, notices, err := Instrument(r.emitIR(t, source), r.options)
	if err != nil {
		t.Fatal(err)
	}
	runtime, err := rt.Build(r.clang)
	if err != nil {
		t.Fatal(err)
	}
	s := &subject{path: filepath.Join(t.TempDir(), "program"), notices: notices}
	args := []string{"-x", "ir", "-", "-x", "none", runtime.Runtime, "-o", s.path}
	if r.clang != "clang-14" && r.clang != "clang" {
		args = append(args, "-fverify-intermediate-code")
	}
	r.run(t, text, slices.Concat(args, runtime.LinkFlags, libraries(source))...)
	if s.graph, err = graph.Read(s.path); err != nil {
		t.Fatal(err)
	}
	s.Executor, err = executor.Start(executor.Config{Program: s.path, Graph: s.graph, TimeLimit: 10 * time.Second})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	s.aim(make([]uint8, len(s.graph.Blocks)), func(string) bool { return true })
	return s
}

// aim guides the chosen functions, and watches no line.
func (s *subject) aim(colours []uint8, isGuided func(name string) bool) {
	guided := make([]bool, len(s.graph.Funcs))
	for i, f := range s.graph.Funcs {
		guided[i] = isGuided(f.Name)
	}
	s.Aim(colours, guided, nil)
}

func (s *subject) run(t *testing.T, input []byte, mode executor.Mode) executor.Result {
	t.Helper()
	result, err := s.Run(input, mode)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// linesWith returns the numbers of the lines of a source that hold some text.
func linesWith(t *testing.T, source, text string) []int32 {
	content, err := os.ReadFile(filepath.Join("testdata", source))
	if err != nil {
		t.Fatal(err)
	}
	var numbers []int32
	for i, line := range strings.Split(string(content), "\n") {
		if strings.Contains(line, text) {
			numbers = append(numbers, int32(i+1))
		}
	}
	return numbers
}

// eventLine returns the line of the source at which a step of the path ends, or zero for another file.
func (s *subject) eventLine(source string, step int32) int32 {
	line := s.graph.LineOf(s.Trace().Path[step])
	if line.File == graph.None || filepath.Base(s.graph.Files[line.File]) != source {
		return 0
	}
	return line.Number
}
