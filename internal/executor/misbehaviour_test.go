package executor

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

func TestNoDeedAffectsTheNextRun(t *testing.T) {
	deeds := []struct {
		name    string
		outcome Outcome
		status  syscall.Signal
		undone  bool // without a new process
	}{
		{"return", Exited, 3, true},
		{"exit", Exited, 4, true},
		{"_exit", Exited, 5, true},
		{"quick_exit", Exited, 6, true},
		{"abort", Crashed, syscall.SIGABRT, true},
		{"segv", Crashed, syscall.SIGSEGV, true},
		{"recurse", Crashed, syscall.SIGSEGV, true},
		{"catch", Exited, syscall.SIGSEGV, true},
		{"memory", Exited, 0, true},
		{"signals", Exited, 0, true},
		{"leak", Exited, 0, true},
		{"close", Exited, 0, true},
		{"delete", Exited, 0, true},
		{"rewrite", Exited, 0, true},
		{"random", Exited, 0, true},
		{"terminate", Crashed, syscall.SIGTERM, false},
		{"loop", TimedOut, 0, true},
		{"sleep", TimedOut, 0, false},
		{"stop", TimedOut, 0, false},
		{"flood", TimedOut, 0, true},
		{"children_and_sleep", TimedOut, 0, false},
		{"close_range", Exited, 0, false},
		{"write_all", Exited, 0, false},
		{"children", Exited, 0, false},
		{"thread", Exited, 0, false},
		{"exec", Exited, 9, false},
		{"chdir", Exited, 0, false},
		{"rlimit", Exited, 0, false},
		{"scribble", Crashed, syscall.SIGSEGV, false},
		{"kill_group", Crashed, syscall.SIGKILL, false},
		{"kill_server", Crashed, syscall.SIGKILL, false},
		{"stop_server", TimedOut, 0, false},
	}
	for _, fork := range []bool{false, true} {
		for _, deed := range deeds {
			t.Run(fmt.Sprintf("%s/fork=%v", deed.name, fork), func(t *testing.T) {
				e := start(t, Config{Args: fileArgs, ForkEachRun: fork})
				first := run(t, e, "check", Lean)
				wantEnding(t, "the first check", first, Exited, 0)
				if deed.outcome == TimedOut {
					e.SetTimeLimit(30 * time.Millisecond)
				}
				result := run(t, e, deed.name, Lean)
				wantEnding(t, "the deed", result, deed.outcome, int(deed.status))
				e.SetTimeLimit(time.Minute)
				if n := countProcesses(t); n > 2 && deed.name != "kill_server" {
					t.Errorf("%d processes are alive between runs", n)
				}
				for range 3 {
					again := run(t, e, "check", Lean)
					wantEnding(t, "a later check", again, Exited, 0)
					if again.Coverage != first.Coverage || again.Novel != None {
						t.Errorf("a later check gave %+v, the first %+v", again, first)
					}
				}
				starved := deed.outcome == TimedOut && result.Work == 0 && deed.undone // killed on a busy machine
				if runners := e.Stats().Runners; !fork && (runners == 1) != deed.undone && !starved {
					t.Errorf("it took %d runners", runners)
				}
			})
		}
	}
}

func TestBatchGoesOnPastMisbehaviour(t *testing.T) {
	e := start(t, Config{})
	inputs := []string{"1", "segv", "check", "exec", "check", "return", "scribble", "check", "kill_server", "exit"}
	want := []int{0, 11, 0, 9, 0, 3, 11, 0, 9, 4}
	results := runBatch(t, e, Lean, inputs...)
	if len(results) != len(inputs) {
		t.Fatalf("%d results for %d inputs", len(results), len(inputs))
	}
	for i, result := range results {
		if result.Status != want[i] {
			t.Errorf("%s: status %d, want %d", inputs[i], result.Status, want[i])
		}
	}
}

func TestRunnerTimesItselfOut(t *testing.T) {
	e := start(t, Config{})
	runBatch(t, e, Lean, "1")
	clear(e.Seen())
	e.SetTimeLimit(100 * time.Millisecond)
	results := runBatch(t, e, Lean, "loop", "nap", "return")
	if len(results) != 3 || results[0].Outcome != TimedOut || results[0].Novel != NewBlock || results[0].Work == 0 {
		t.Fatalf("got %+v", results)
	}
	wantEnding(t, "a sleep across several ticks", results[1], Exited, 0)
	if e.Seen()[blockLoop] != 0 {
		t.Error("a run that timed out was remembered")
	}
	e.SetTimeLimit(time.Millisecond)
	wantEnding(t, "a traced loop", run(t, e, "loop", Traced), TimedOut, 0)
	e.SetTimeLimit(time.Minute)
	wantEnding(t, "the next run", run(t, e, "check", Traced), Exited, 0)
}

func TestBatchEndsAtAKill(t *testing.T) {
	e := start(t, Config{TimeLimit: 100 * time.Millisecond})
	results := runBatch(t, e, Lean, "1", "2", "sleep", "3")
	if len(results) != 3 || results[1].Outcome != Exited || results[2].Outcome != TimedOut {
		t.Errorf("got %+v", results)
	}
}

func TestScribblingSetsNoProbe(t *testing.T) {
	e := start(t, Config{})
	e.Aim(nil, []bool{true}, []int32{firstDigit})
	if result := run(t, e, "scribble", Guided); result.Hit || e.ProbeHit(firstDigit) || len(e.Trace().Path) > 0 {
		t.Errorf("Run believed the scribbles: %+v", result)
	}
	if result, _, err := e.Confirm(save(t, "scribble")); err != nil || result.Hit || e.ProbeHit(firstDigit) {
		t.Errorf("Confirm believed the scribbles: %+v, %v", result, err)
	}
}

func TestMemoryLimit(t *testing.T) {
	for _, flags := range [][]string{nil, {asan}} {
		t.Run(fmt.Sprint(flags), func(t *testing.T) {
			config := Config{Program: build(t, "program.c", flags...), MemoryLimit: 64 << 20, TimeLimit: time.Minute}
			e := start(t, config)
			if result := run(t, e, "allocate", Lean); result.Outcome != TimedOut || !result.OutOfMemory {
				t.Errorf("Run gave %+v", result)
			}
			wantEnding(t, "the next run", run(t, e, "return", Lean), Exited, 3)
			if replayed, err := ReplayWith(config, save(t, "allocate")); err != nil || !replayed.OutOfMemory {
				t.Errorf("Replay gave %+v, %v", replayed.Result, err)
			}
		})
	}
}

func TestSnapshotsReturnAfterARareGivingUp(t *testing.T) {
	e := start(t, Config{})
	for range 100 {
		run(t, e, "chdir", Lean)
	}
	if runners := e.Stats().Runners; runners > 115 {
		t.Errorf("100 runs that need a fork took %d runners", runners)
	}
	for range 200 {
		run(t, e, "1", Lean)
	}
	before := e.Stats().Runners
	runBatch(t, e, Lean, "1", "2", "3", "4", "5", "6")
	if runners := e.Stats().Runners - before; runners != 0 {
		t.Errorf("harmless runs still took %d runners", runners)
	}
}

func TestProgramThatDiffersUnderSnapshotsIsForked(t *testing.T) {
	e := start(t, Config{ForkEachRun: true})
	forked := run(t, e, "same_process", Lean)
	e.Close()
	e = start(t, Config{})
	if got := runBatch(t, e, Lean, "same_process")[0]; got.Coverage != forked.Coverage || !e.policy.alwaysFork {
		t.Errorf("got %+v, want %+v", got, forked)
	}
}

func TestInterrupt(t *testing.T) {
	e := start(t, Config{TimeLimit: time.Hour})
	runBatch(t, e, Lean, "1")
	var batch Batch
	batch.Add([]byte("return"))
	batch.Add([]byte("children_and_sleep"))
	go func() {
		eventually(func() bool { return countProcesses(t) == 4 })
		e.Interrupt()
	}()
	if results, err := e.RunBatch(&batch, Lean); !errors.Is(err, ErrInterrupted) || len(results) != 1 {
		t.Errorf("got %+v, %v", results, err)
	}
	awaitProcesses(t, 0)
	if result, _, err := e.Confirm(save(t, "return")); err != nil || result.Status != 3 {
		t.Errorf("Confirm then gave %+v, %v", result, err)
	}
}

const victimVariable = "EXECUTOR_TEST_VICTIM"

// playVictim is the process that TestNothingOutlivesSIGKILL kills.
func playVictim(role, program string) {
	config := Config{
		Program: program, Args: fileArgs, Graph: graphByHand(numBlocks, 1),
		Extension: "txt", Scratch: true, TimeLimit: time.Hour,
	}
	e, err := Start(config)
	switch {
	case err != nil:
	case role == "run":
		_, err = e.Run([]byte("children_and_sleep"), Lean)
	case role == "confirm":
		_, _, err = e.Confirm(os.Args[2])
	default:
		_, err = ReplayWith(config, os.Args[2])
	}
	panic(err)
}

func TestNothingOutlivesSIGKILL(t *testing.T) {
	for _, c := range []struct {
		role, deed string
		processes  int
	}{{"run", "", 5}, {"confirm", "children_and_sleep", 6}, {"replay", "child_and_sleep", 4}} {
		t.Run(c.role, func(t *testing.T) {
			victim := exec.Command(os.Args[0], build(t, "program.c"), save(t, c.deed))
			temporary := t.TempDir()
			victim.Env = append(os.Environ(), victimVariable+"="+c.role, mark(t), "TMPDIR="+temporary)
			if err := victim.Start(); err != nil {
				t.Fatal(err)
			}
			defer victim.Process.Kill() //nolint:errcheck // for a test that fails early
			awaitProcesses(t, c.processes)
			files := func() []string {
				paths, _ := filepath.Glob(filepath.Join(temporary, "*"))
				return paths
			}
			if len(files()) == 0 {
				t.Error("there are no temporary files to remove")
			}
			_ = victim.Process.Kill()
			_ = victim.Wait()
			awaitProcesses(t, 0)
			if !eventually(func() bool { return len(files()) == 0 }) {
				t.Errorf("%v are left", files())
			}
		})
	}
}
