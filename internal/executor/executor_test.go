package executor

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/colorgo/colorgo/internal/program/graph"
)

func TestEveryWayOfRunningGivesTheSameCoverage(t *testing.T) {
	want := []BlockCount{{blockStart, 1}, {blockConstructor, 1}, {blockDestructor, 1}, {firstDigit + 1, 3}, {firstDigit + 7, 1}}
	configs := map[string]Config{
		"stdin":     {},
		"file":      {Args: fileArgs},
		"fork":      {Args: fileArgs, ForkEachRun: true},
		"extension": {Args: fileArgs, Extension: ".png"},
		"path":      {Args: []string{"--in=fixed"}, InputPath: "fixed", Scratch: true},
		"argument":  {Args: []string{"--deed=@@."}, InputAsArgument: true},
		"static":    {Program: build(t, "program.c", "-static")},
		"asan":      {Program: build(t, "program.c", asan)},
	}
	for name, config := range configs {
		t.Run(name, func(t *testing.T) {
			e := start(t, config)
			check := func(what string, result Result) {
				wantEnding(t, what, result, Exited, 0)
				if diff := cmp.Diff(want, e.Covered()); diff != "" || result.Work != 7 {
					t.Errorf("%s: work %d, coverage (-want +got):\n%s", what, result.Work, diff)
				}
			}
			for _, mode := range []Mode{Lean, Guided, Traced} {
				run(t, e, "22222222", mode)
				check(fmt.Sprint("mode ", mode), run(t, e, "1171", mode))
			}
			result, _, err := e.Confirm(save(t, "1171"))
			if err != nil {
				t.Fatal(err)
			}
			check("Confirm", result)
			if runners := e.Stats().Runners; runners != 2 && name != "fork" && name != "asan" {
				t.Errorf("it took %d runners", runners)
			}
		})
	}
}

func TestNoveltyAndFrequency(t *testing.T) {
	e := start(t, Config{})
	var got []Novelty
	for _, result := range runBatch(t, e, Lean, "1", "1", "11", "1111", "11111", "112", "") {
		got = append(got, result.Novel)
	}
	if want := []Novelty{NewBlock, None, NewCount, NewCount, None, NewBlock, None}; !slices.Equal(got, want) {
		t.Errorf("novelty %v, want %v", got, want)
	}
	if seen, frequency := e.Seen()[firstDigit+1], e.Frequency()[firstDigit+1]; seen != 0b1011 || frequency != 6 {
		t.Errorf("seen %b, frequency %d", seen, frequency)
	}
	e.Seen()[firstDigit+1] = 0
	if result := run(t, e, "1", Lean); result.Novel != NewBlock {
		t.Errorf("a forgotten block gave %+v", result)
	}
}

func TestProbesAndEarlyStop(t *testing.T) {
	for _, fork := range []bool{false, true} {
		t.Run(fmt.Sprint("fork=", fork), func(t *testing.T) {
			e := start(t, Config{ForkEachRun: fork})
			colours := make([]uint8, numBlocks)
			colours[firstDigit+9], colours[blockThread] = 1, 1
			e.Aim(colours, []bool{true}, []int32{firstDigit + 5})
			results := runBatch(t, e, Guided, "1", "95", "25", "5")
			if len(results) != 3 || results[0].Hit || results[1].Hit || results[1].Outcome != Stopped || !results[2].Hit {
				t.Errorf("got %+v", results)
			}
			if result := run(t, e, "1", Guided); result.Hit || !e.ProbeHit(firstDigit+1) || e.ProbeHit(firstDigit+2) {
				t.Error("probes outlast a run")
			}
			wantEnding(t, "a dead block in a thread", run(t, e, "thread", Guided), Exited, 0)
			if result := run(t, e, "95", Lean); result.Hit || result.Outcome != Exited {
				t.Errorf("a lean run gave %+v", result)
			}
			if result, _, _ := e.Confirm(save(t, "95")); !result.Hit || result.Outcome != Exited {
				t.Errorf("Confirm gave %+v", result)
			}
			e.SetEarlyStop(false)
			wantEnding(t, "without early stop", run(t, e, "95", Guided), Exited, 0)
			e.Aim(nil, []bool{false}, []int32{firstDigit + 5})
			if run(t, e, "5", Guided).Hit || !run(t, e, "5", Traced).Hit {
				t.Error("only a traced run should follow a function that is not guided")
			}
		})
	}
}

func TestHitSurvivesAKill(t *testing.T) {
	e := start(t, Config{TimeLimit: 200 * time.Millisecond})
	e.Aim(nil, []bool{true}, []int32{blockStart})
	if result := run(t, e, "sleep", Guided); !result.Hit || result.Outcome != TimedOut || len(e.Covered()) != 0 {
		t.Errorf("got %+v", result)
	}
}

func TestAddressesRepeat(t *testing.T) {
	if exec.Command("setarch", "-R", "true").Run() != nil {
		t.Skip("this kernel or container does not let us switch address randomisation off")
	}
	var statuses []int
	for range 3 {
		e := start(t, Config{})
		statuses = append(statuses, run(t, e, "address", Lean).Status)
		e.Close()
	}
	if len(slices.Compact(statuses)) != 1 {
		t.Errorf("the stack moved: %v", statuses)
	}
}

func TestHarness(t *testing.T) {
	for _, flags := range [][]string{nil, {asan}} {
		t.Run(fmt.Sprint(flags), func(t *testing.T) {
			e := start(t, Config{Program: build(t, "harness.c", flags...), Env: []string{"STARTUP=8"}})
			results := runBatch(t, e, Lean, slices.Repeat([]string{"1", "22"}, 100)...)
			if results[198].Work != 2 || results[199].Work != 3 || e.Stats().Runners > 3 {
				t.Errorf("got %+v in %d runners", results[198:], e.Stats().Runners)
			}
			e.Aim(nil, []bool{true}, []int32{firstDigit + 5})
			results = runBatch(t, e, Guided, "exit", "abort", "1", "5", "1")
			if len(results) != 4 || results[0].Status != 4 || results[1].Outcome != Crashed || !results[3].Hit {
				t.Errorf("got %+v", results)
			}
			e.Aim(nil, []bool{true}, []int32{firstDigit + 8})
			if results := runBatch(t, e, Guided, "1", "2"); len(results) != 1 || !results[0].Hit {
				t.Errorf("a line of LLVMFuzzerInitialize gave %+v", results)
			}
			if result, _, err := e.Confirm(save(t, "1")); err != nil || !result.Hit || !e.ProbeHit(firstDigit+1) {
				t.Errorf("Confirm gave %+v, %v", result, err)
			}
		})
	}
}

func TestHarnessOnItsOwn(t *testing.T) {
	for _, args := range [][]string{nil, {"-runs=1", "@@"}} {
		replayed, err := Replay(build(t, "harness.c"), args, save(t, "exit"), time.Minute)
		if err != nil || replayed.Status != 4 {
			t.Errorf("%v: got %+v, %v", args, replayed, err)
		}
	}
	replayed, _ := Replay(build(t, "harness.c"), []string{"missing"}, save(t, ""), time.Minute)
	if replayed.Status != 2 || !bytes.Contains(replayed.Stderr, []byte("cannot read missing")) {
		t.Errorf("a missing file gave %d, %s", replayed.Status, replayed.Stderr)
	}
}

func TestStartupThatForksCannotShare(t *testing.T) {
	for _, deed := range []string{"thread", "children"} {
		t.Run(deed, func(t *testing.T) {
			e := start(t, Config{Program: build(t, "harness.c"), Env: []string{"STARTUP=" + deed}})
			results := runBatch(t, e, Lean, "exit", "1")
			if results[0].Status != 4 || results[1].Status != 0 || !e.policy.forkFirst {
				t.Errorf("got %+v with %+v", results, e.policy)
			}
		})
	}
}

func TestSanitizerReportIsACrash(t *testing.T) {
	for source, deed := range map[string]string{"program.c": "overflow", "harness.c": "read_past"} {
		t.Run(source, func(t *testing.T) {
			e := start(t, Config{Program: build(t, source, asan), Env: []string{"ASAN_OPTIONS=abort_on_error=0"}})
			results := runBatch(t, e, Lean, "1", deed, "segv", "1")
			wantEnding(t, deed, results[1], Crashed, int(syscall.SIGABRT))
			wantEnding(t, "segv", results[2], Crashed, int(syscall.SIGSEGV))
			wantEnding(t, "the run after", results[3], Exited, 0)
			result, stderr, err := e.Confirm(save(t, deed))
			if err != nil || result.Outcome != Crashed || !bytes.Contains(stderr, []byte("heap-buffer-overflow")) {
				t.Errorf("Confirm gave %+v, %v, %s", result, err, stderr)
			}
		})
	}
}

func TestSanitizerMapsNothingForSmallBlocks(t *testing.T) {
	e := start(t, Config{Program: build(t, "program.c", asan)})
	result := run(t, e, "small_blocks", Lean)
	if e.policy.noSnapshot {
		t.Skip("this kernel cannot restore a sanitizer's runs")
	}
	wantEnding(t, "small_blocks", result, Exited, 0)
}

func TestLibraryOpenedByARun(t *testing.T) {
	library := build(t, "library.c", "-shared", "-fPIC", "-Wl,-z,defs")
	e := start(t, Config{})
	for range 2 {
		wantEnding(t, "unknown", run(t, e, library, Traced), Exited, 20)
	}
	if got := e.UnknownLibraries(); !slices.Equal(got, []string{library}) {
		t.Errorf("unknown libraries: %q", got)
	}
	e.Close()
	e = start(t, Config{Graph: graphByHand(numBlocks, 1, 2)})
	e.Aim(nil, []bool{true, true}, []int32{numBlocks})
	for range 2 {
		if result := run(t, e, library, Guided); !result.Hit || !slices.Contains(e.Covered(), BlockCount{numBlocks, 1}) {
			t.Errorf("known: got %+v, %v", result, e.Covered())
		}
	}
}

func TestNamedInputFile(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	e := start(t, Config{Args: fileArgs, Extension: "png", Scratch: true})
	for i, result := range runBatch(t, e, Lean, "extension", "delete", "check", "rewrite", "check", "litter") {
		wantEnding(t, fmt.Sprint("input ", i), result, Exited, 0)
	}
	if left, _ := os.ReadDir(e.workspace.dir); len(left) > 0 {
		t.Errorf("runs left %v", left)
	}
	e.Close()
	if left, _ := os.ReadDir(os.TempDir()); len(left) > 0 {
		t.Errorf("%v are left", left)
	}
}

func TestConfirmKeepsTheFileAndBoundsOutput(t *testing.T) {
	e := start(t, Config{Args: fileArgs})
	for _, deed := range []string{"delete", "rewrite", "children"} {
		path := save(t, deed)
		result, _, err := e.Confirm(path)
		if content, _ := os.ReadFile(path); err != nil || result.Status != 0 || string(content) != deed {
			t.Errorf("%s: got %+v, %v, and the file holds %q", deed, result, err, content)
		}
	}
	_, stderr, _ := e.Confirm(save(t, "chatter"))
	text := string(stderr)
	if len(text) > 2*keptOutput+100 || !strings.HasPrefix(text, "line 0\n") || !strings.HasSuffix(text, "line 100000\n") {
		t.Errorf("%d bytes of stderr: %.20q ... %q", len(text), text, text[max(0, len(text)-20):])
	}
}

func TestReplay(t *testing.T) {
	replayed, err := Replay("sh", []string{"-c", "cat; echo no >&2; sleep 1000 & exit 3"}, save(t, "text"), time.Minute)
	if err != nil || replayed.Status != 3 || string(replayed.Stdout) != "text" || string(replayed.Stderr) != "no\n" {
		t.Errorf("got %+v, %v", replayed, err)
	}
	for _, deed := range []string{"flood", "child_and_sleep"} {
		config := Config{Program: build(t, "program.c"), TimeLimit: 30 * time.Millisecond, Env: []string{mark(t)}}
		if replayed, err := ReplayWith(config, save(t, deed)); err != nil || replayed.Outcome != TimedOut {
			t.Errorf("%s: got %+v, %v", deed, replayed.Result, err)
		}
	}
	awaitProcesses(t, 0)
}

func TestErrors(t *testing.T) {
	harness := build(t, "harness.c")
	for want, config := range map[string]Config{
		graph.ErrIncompatible.Error(): {Program: build(t, "program.c", "-DABI=0")},
		"has changed":                 {Program: harness, Graph: graphByHand(numBlocks, 5)},
		"no such file":                {Program: "./missing"},
		"answered: line 0":            {Program: "sh", Args: []string{"-c", "echo line 0 >&2"}},
		"did not start within":        {Program: harness, Env: []string{"STARTUP=sleep"}, StartLimit: 20 * time.Millisecond},
		"is taken":                    {Program: harness, InputPath: save(t, "precious")},
		"must hold one @@":            {Program: harness, InputAsArgument: true},
		"over the limit of 16 MiB":    {Program: harness},
	} {
		if config.Graph == nil {
			config.Graph = graphByHand(numBlocks, 1)
		}
		e, err := Start(config)
		if err == nil {
			input := []byte{}
			if strings.Contains(want, "limit") {
				input = make([]byte, MaxInputSize+1)
			}
			_, err = e.Run(input, Lean)
			e.Close()
		}
		if err == nil || errors.Is(err, ErrInterrupted) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSanitizedRunsLeaveNothingBehind(t *testing.T) {
	e := start(t, Config{Program: build(t, "program.c", asan)})
	for range 3 {
		for i, result := range runBatch(t, e, Lean, "blocks", "check", "overflow", "blocks", "check") {
			if i != 2 {
				wantEnding(t, fmt.Sprint("run ", i), result, Exited, 0)
			}
		}
	}
}

func TestConfirmLeavesNoTailInTheInputFile(t *testing.T) {
	e := start(t, Config{Args: fileArgs, Extension: ".in"})
	run(t, e, "1", Lean)
	if _, _, err := e.Confirm(save(t, "1111")); err != nil {
		t.Fatal(err)
	}
	run(t, e, "1", Lean)
	if !slices.Contains(e.Covered(), BlockCount{firstDigit + 1, 1}) {
		t.Errorf("a run of one digit covered %v", e.Covered())
	}
}
