package trace_test

import (
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/internal/compiler"
	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/trace"
	"github.com/colorgo/colorgo/solvers"
)

// Each puzzle in testdata turns on one model. It must be solved from its traces alone,
// by a search too simple to hide a gap, and every trace on the way must pass Check.
func TestPuzzles(t *testing.T) {
	builds := []struct{ source, flags string }{
		{"libc.c", "-O0"},
		{"libc.c", "-O2 -D_FORTIFY_SOURCE=2"},
		{"libc.c", "-O1 -fsanitize=address"},
		{"streams.cpp", "-O0"},
		{"streams.cpp", "-O2"},
	}
	header := regexp.MustCompile(`(?m)^PUZZLE\((\w+), (".*?")\)`)
	for _, b := range builds {
		t.Run(b.source+b.flags, func(t *testing.T) {
			config := build(t, b.source, strings.Fields(b.flags)...)
			source, _ := os.ReadFile(filepath.Join("testdata", b.source))
			for _, puzzle := range header.FindAllStringSubmatch(string(source), -1) {
				seed, _ := strconv.Unquote(puzzle[2])
				config.Args = []string{puzzle[1], "@@"}
				t.Run(puzzle[1], func(t *testing.T) { solve(t, start(t, config), seed) })
			}
		})
	}
}

func build(t testing.TB, source string, flags ...string) executor.Config {
	t.Helper()
	language, program := compiler.C, filepath.Join(t.TempDir(), "program")
	if filepath.Ext(source) == ".cpp" {
		language = compiler.CXX
	}
	args := append(flags, "-w", filepath.Join("testdata", source), "-lm", "-o", program)
	if status, err := compiler.Run(language, args); status != 0 || err != nil {
		t.Fatalf("compile: status %d, %v", status, err)
	}
	g, err := graph.Read(program)
	if err != nil {
		t.Fatal(err)
	}
	return executor.Config{Program: program, Graph: g}
}

func start(t testing.TB, config executor.Config) *executor.Executor {
	t.Helper()
	e, err := executor.Start(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	return e
}

// solve flips the last few branches of each run, breadth first.
func solve(t *testing.T, e *executor.Executor, seed string) {
	const maxRuns, solved = 300, 77
	solver, err := solvers.New("")
	if err != nil {
		t.Fatal(err)
	}
	f := flipper{t: t, solver: solver, pool: expr.NewPool()}
	queue := []string{seed}
	for run := 0; run < min(len(queue), maxRuns); run++ {
		result, err := e.Run([]byte(queue[run]), executor.Traced)
		if err != nil || result.Outcome != executor.Exited {
			t.Fatalf("on %q: %+v, %v", queue[run], result, err)
		}
		if err := e.Trace().Check(); err != nil {
			t.Fatalf("on %q: %v", queue[run], err)
		}
		if result.Status == solved {
			return
		}
		for _, input := range f.successors(e.Trace()) {
			if !slices.Contains(queue, input) {
				queue = append(queue, input)
			}
		}
	}
	t.Errorf("not solved by %d inputs: %.60q", len(queue), queue[:min(len(queue), 30)])
}

type flipper struct {
	t      *testing.T
	solver solvers.Solver
	pool   *expr.Pool
	lifter trace.Lifter
}

func (f *flipper) successors(tr *trace.Trace) (inputs []string) {
	f.pool.Reset()
	f.lifter.Reset(tr, f.pool)
	for i, tries := len(tr.Events)-1, 0; i >= 0 && tries < 2; i-- {
		switch e := tr.Events[i]; e.Kind {
		case trace.Text:
			inputs = append(inputs, string(slices.Concat(tr.Input[:e.Offset], e.Bytes, tr.Input[e.Offset+e.Length:])))
		case trace.Branch:
			tries++
			for _, freeLength := range []bool{false, true} {
				if input, ok := f.flip(tr.Events[:i], e, freeLength); ok {
					inputs = append(inputs, string(input))
					break
				}
			}
		}
	}
	return inputs
}

func (f *flipper) flip(before []trace.Event, branch trace.Event, freeLength bool) ([]byte, bool) {
	f.lifter.FocusAll(freeLength, math.MaxInt)
	holds := func(e trace.Event) expr.Node {
		n := f.lifter.Lift(e.Label)
		return f.pool.Binary(expr.Eq, n, f.pool.Const(e.Value, f.pool.Width(n)))
	}
	query := solvers.Query{Pool: f.pool, Goal: f.pool.Not(holds(branch)), Current: f.lifter.Current()}
	query.Path = append(query.Path, f.pool.Binary(expr.Ult, f.lifter.Length(), f.pool.Const(1<<13, 64)))
	for _, e := range before {
		if e.Kind == trace.Branch {
			query.Path = append(query.Path, holds(e))
		}
	}
	query.Budget = 100 * solvers.DefaultBudget
	answer, err := f.solver.Solve(f.t.Context(), query)
	if err != nil {
		f.t.Fatal(err)
	}
	return f.lifter.Apply(answer), answer.Status == solvers.Sat
}
