package executor

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/toolchain"
	"github.com/colorgo/colorgo/rt"
)

// The blocks of testdata/deeds.h.
const (
	blockStart = iota
	blockCheck
	blockConstructor
	blockDestructor
	blockHandler
	blockThread
	blockLoop
	firstDigit = 10
	numBlocks  = 100
)

const asan = "-fsanitize=address"

var (
	buildFolder string
	built       = map[string]string{}
)

func TestMain(m *testing.M) {
	if role := os.Getenv(victimVariable); role != "" {
		playVictim(role, os.Args[1])
	}
	os.Setenv("COLORGO_WERROR", "1")
	var err error
	if buildFolder, err = os.MkdirTemp("", "executor-test-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(buildFolder)
	m.Run()
}

// build compiles a file of testdata once for each set of flags.
func build(t testing.TB, source string, flags ...string) string {
	t.Helper()
	key := source + strings.Join(flags, " ")
	if path, ok := built[key]; ok {
		return path
	}
	clang, err := toolchain.FindClang()
	if err != nil {
		t.Fatal(err)
	}
	objects, err := rt.Build(clang)
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(buildFolder, fmt.Sprint("program", len(built)))
	args := append([]string{"-w", "-I", objects.Include, filepath.Join("testdata", source), "-o", path}, flags...)
	if !slices.Contains(flags, "-shared") {
		args = slices.Concat(args, []string{objects.Runtime, objects.HarnessMain}, objects.LinkFlags)
	}
	if output, err := exec.Command(clang, args...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	built[key] = path
	return path
}

// graphByHand returns the graph of testdata/by_hand.h for each hash.
func graphByHand(blocks int, hashes ...uint64) *graph.Program {
	var modules []*graph.Module
	symbols := []graph.Symbol{{Name: "setlocale", Func: graph.None}}
	for _, hash := range hashes {
		modules = append(modules, &graph.Module{Hash: hash, Files: []string{"by_hand.h"}, Symbols: symbols, Code: graph.Code{
			Funcs: make([]graph.Func, 1), Blocks: make([]graph.Block, blocks), Lines: make([]graph.Line, blocks),
		}})
	}
	return graph.Link(modules)
}

// start fills in what config lacks, and checks at the end that no process is left.
func start(t testing.TB, config Config) *Executor {
	t.Helper()
	if config.Program == "" {
		config.Program = build(t, "program.c")
	}
	if config.Graph == nil {
		config.Graph = graphByHand(numBlocks, 1)
	}
	if config.TimeLimit == 0 {
		config.TimeLimit = 20 * time.Second
	}
	config.Env = append(config.Env, mark(t))
	e, err := Start(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		e.Close()
		awaitProcesses(t, 0)
	})
	return e
}

// mark returns a variable by which to know the processes of a test.
func mark(t testing.TB) string { return fmt.Sprintf("EXECUTOR_TEST=%d-%s.", os.Getpid(), t.Name()) }

func countProcesses(t testing.TB) int {
	paths, _ := filepath.Glob("/proc/[0-9]*/environ")
	count := 0
	for _, path := range paths {
		if environment, _ := os.ReadFile(path); bytes.Contains(environment, []byte(mark(t))) {
			count++
		}
	}
	return count
}

func eventually(condition func() bool) bool {
	for start := time.Now(); time.Since(start) < 20*time.Second; time.Sleep(2 * time.Millisecond) {
		if condition() {
			return true
		}
	}
	return false
}

func awaitProcesses(t testing.TB, want int) {
	t.Helper()
	if !eventually(func() bool { return countProcesses(t) == want }) {
		t.Fatalf("%d processes are alive, want %d", countProcesses(t), want)
	}
}

func run(t testing.TB, e *Executor, input string, mode Mode) Result {
	t.Helper()
	result, err := e.Run([]byte(input), mode)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func runBatch(t testing.TB, e *Executor, mode Mode, inputs ...string) []Result {
	t.Helper()
	var batch Batch
	for _, input := range inputs {
		batch.Add([]byte(input))
	}
	results, err := e.RunBatch(&batch, mode)
	if err != nil {
		t.Fatal(err)
	}
	return slices.Clone(results)
}

func wantEnding(t testing.TB, what string, got Result, outcome Outcome, status int) {
	t.Helper()
	if got.Outcome != outcome || got.Status != status {
		t.Errorf("%s: %v with status %d, want %v with %d", what, got.Outcome, got.Status, outcome, status)
	}
}

func save(t testing.TB, input string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "saved é input")
	if err := os.WriteFile(path, []byte(input), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

var fileArgs = []string{"--in=@@"}
