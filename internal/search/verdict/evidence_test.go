package verdict

import (
	"errors"
	"slices"
	"syscall"
	"testing"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/program/graph/graphtest"
	"github.com/colorgo/colorgo/internal/program/symbolizer"
	"github.com/colorgo/colorgo/internal/target"
)

// testProgram has block n on line 10(n+1). Its last block, 10, also has line 111, with probe 11.
func testProgram() *graph.Program {
	m := graphtest.Module("/src/test.c",
		"main: branch 1 2 | call check 3 | call parse 4 | call parse 5 | call puts 5 | return",
		"parse: jump 1 | branch 4 2 | call puts 3 | return | jump 1",
	)
	m.Blocks[10].NumLines, m.Lines = 2, append(m.Lines, graph.Line{Number: 111})
	return graph.Link([]*graph.Module{m})
}

// fake is a program whose runs are given.
type fake struct {
	replay, unwound *Replay
	guided          *Run
	runs            int
	err             error
}

func (f *fake) Replay(_ string, backtrace bool) (*Replay, error) {
	if f.runs++; backtrace && f.unwound != nil {
		return f.unwound, f.err
	}
	return f.replay, f.err
}

func (f *fake) Guide(string) (*Run, []byte, error) {
	f.runs++
	return f.guided, nil, f.err
}

var (
	exited  = executor.Result{}
	failed  = executor.Result{Status: 1}
	faulted = executor.Result{Outcome: executor.Crashed, Status: int(syscall.SIGSEGV)}
	aborted = executor.Result{Outcome: executor.Crashed, Status: int(syscall.SIGABRT)}
)

// guided runs the first line of each block of a path, and line 111 if it goes on from there.
func guided(result executor.Result, path ...int32) *Run {
	run := &Run{Result: result, Route: &graph.Route{}}
	run.ProbeHit = func(probe int32) bool {
		return slices.Contains(path, probe) || probe == 11 && slices.Contains(path[:len(path)-1], 10)
	}
	run.Route.Follow(testProgram(), path, nil)
	return run
}

func replayed(result executor.Result, marked []int32, lines ...int32) *Replay {
	replay := &Replay{Result: result, Marked: marked}
	for _, line := range lines {
		replay.Stack = append(replay.Stack, symbolizer.Frame{File: "/build/test.c", Line: line})
	}
	return replay
}

func line(probes ...int32) *target.Target {
	t := &target.Target{}
	for _, probe := range probes {
		t.Steps = append(t.Steps, target.Step{Probes: []int32{probe}})
	}
	return t
}

// fault is a crash at probe 10, whose line must be known.
func fault() *target.Target {
	t := line(10)
	t.Fault = &target.Fault{Matches: func(death target.Death) bool { return !death.LineUnknown }}
	return t
}

func TestDoubt(t *testing.T) {
	once, twice := guided(faulted, 0, 2, 6, 7, 10), guided(faulted, 0, 2, 6, 7, 10, 7, 10)
	tests := map[string]struct {
		target *target.Target
		fake
		doubt    string
		mostRuns int
	}{
		"a marked line":      {line(1), fake{replay: replayed(exited, []int32{1})}, "", 1},
		"an implied line":    {line(7), fake{replay: replayed(exited, []int32{2})}, "", 1},
		"the other side":     {line(1), fake{replay: replayed(failed, []int32{2})}, "it exits with 1 and is not seen to run test.c:20", 1},
		"a call that exits":  {line(3), fake{replay: replayed(failed, []int32{1})}, "it exits with 1 and is not seen to run test.c:40", 1},
		"a line that aborts": {line(1), fake{replay: replayed(aborted, []int32{1})}, "", 1},

		"after a tail call": {line(9), fake{replay: replayed(exited, []int32{2, 8}), guided: guided(exited, 0, 2, 6, 7, 8, 9)}, "", 2},
		"after a tail call that ends otherwise": {
			line(9), fake{replay: replayed(failed, []int32{2, 8}), guided: guided(exited, 0, 2, 6, 7, 8, 9)},
			"it exits with 1 and is not seen to run test.c:100", 2,
		},
		"a line after the crash": {
			line(11), fake{replay: replayed(faulted, []int32{2, 10}, 110, 30), guided: guided(exited, 0, 2, 6, 7, 10, 7, 8)},
			"it dies of SIGSEGV and is not seen to run test.c:111", 3,
		},
		"a crashing line whose mark was still in a register": {line(10), fake{replay: replayed(faulted, []int32{2}, 110, 30), guided: once}, "", 3},

		"steps in order": {line(2, 8), fake{replay: replayed(exited, []int32{2, 8}), guided: guided(exited, 0, 2, 6, 7, 8)}, "", 2},
		"steps out of order": {
			line(8, 2), fake{replay: replayed(exited, []int32{2, 8}), guided: guided(exited, 0, 2, 6, 7, 8)},
			"it does not take the steps in their order, or through their calls", 2,
		},

		"the same crash":      {fault(), fake{replay: replayed(faulted, []int32{2}, 110, 30), guided: once}, "", 3},
		"a lost frame":        {fault(), fake{replay: replayed(faulted, []int32{2}, 110), guided: once}, "", 3},
		"a stripped program":  {fault(), fake{replay: replayed(faulted, []int32{2}), guided: once}, "", 3},
		"optimised away":      {fault(), fake{replay: replayed(exited, []int32{2, 10}), guided: once}, "it exits with 0", 1},
		"another signal":      {fault(), fake{replay: replayed(aborted, []int32{2}, 110, 30), guided: once}, "it crashes with abort", 3},
		"the next line":       {fault(), fake{replay: replayed(faulted, []int32{2}, 111, 30), guided: once}, "it crashes at test.c:111, called from test.c:30", 3},
		"another caller":      {fault(), fake{replay: replayed(faulted, []int32{2}, 110, 40), guided: once}, "it crashes at test.c:110, called from test.c:40", 3},
		"stripped and astray": {fault(), fake{replay: replayed(faulted, []int32{2, 8}), guided: once}, "it takes other branches before it crashes", 3},
		"by luck": {
			fault(), fake{replay: replayed(faulted, nil), unwound: replayed(exited, nil), guided: once}, "it crashes only now and then", 2,
		},

		"in a loop":                   {fault(), fake{replay: replayed(faulted, []int32{2}, 110, 30), guided: twice}, "", 3},
		"in a loop, on the next line": {fault(), fake{replay: replayed(faulted, []int32{2}, 111), guided: twice}, "it crashes at test.c:111", 3},
		"in a loop, on no known line": {fault(), fake{replay: replayed(faulted, []int32{2}), guided: twice}, OtherFault, 3},
	}
	for name, test := range tests {
		doubt, err := newJudge(testProgram(), &test.fake).Examine("input").Doubt(test.target)
		if err != nil || doubt != test.doubt || test.runs > test.mostRuns {
			t.Errorf("%s: %q, %v after %d runs; want %q after %d", name, doubt, err, test.runs, test.doubt, test.mostRuns)
		}
	}
}

func TestCrashesOnlyIfEachReplayDoes(t *testing.T) {
	for want, f := range map[bool]*fake{
		true:  {replay: replayed(faulted, nil)},
		false: {replay: replayed(faulted, nil), unwound: replayed(exited, nil)},
	} {
		if got, err := newJudge(testProgram(), f).Examine("input").Crashes(); got != want || err != nil {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
	}
}

func TestFailureToRunIsNoVerdict(t *testing.T) {
	broken := errors.New("no such program")
	for _, goal := range []*target.Target{line(1), line(1, 3), fault()} {
		doubt, err := newJudge(testProgram(), &fake{replay: replayed(exited, []int32{1}), err: broken}).Examine("input").Doubt(goal)
		if doubt == "" || !errors.Is(err, broken) {
			t.Errorf("got %q, %v", doubt, err)
		}
	}
}

func TestMeetsACallChain(t *testing.T) {
	run, judge := guided(exited, 0, 2, 6, 7, 8, 9, 4, 5), newJudge(testProgram(), nil)
	for call, want := range map[int32]bool{2: true, 3: false} {
		goal := line(8)
		goal.Place().Calls, goal.Place().Strict = [][]int32{{call}}, true
		if got := judge.Meets(goal, run); got != want {
			t.Errorf("through the call in block %d: got %v", call, got)
		}
	}
}
