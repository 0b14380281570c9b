package verdict

import (
	"path/filepath"
	"slices"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/program/symbolizer"
)

// Replay is a run of the printed command.
type Replay struct {
	executor.Result
	Stderr []byte
	// Marked lists the blocks that its lean bodies marked.
	Marked []int32
	// Stack lists the frames of a crash, innermost first, if a backtrace was asked for.
	Stack []symbolizer.Frame
}

// Runner starts the program anew on a saved file. What it returns outlives later runs.
type Runner interface {
	Replay(path string, backtrace bool) (*Replay, error)
	Guide(path string) (run *Run, stderr []byte, err error)
}

// Judge holds runs of one program against targets. One goroutine uses it at a time.
type Judge struct {
	program *graph.Program
	runner  Runner
	marks   *graph.Marks
}

// New returns a judge that borrows an executor between that one's own runs.
func New(program *graph.Program, exec *executor.Executor) *Judge {
	return newJudge(program, &processes{program: program, exec: exec})
}

func newJudge(program *graph.Program, runner Runner) *Judge {
	return &Judge{program: program, runner: runner, marks: program.NewMarks()}
}

// processes is the Runner of real programs.
type processes struct {
	program    *graph.Program
	exec       *executor.Executor
	symbolizer symbolizer.Symbolizer
}

func (p *processes) Replay(path string, backtrace bool) (*Replay, error) {
	alone, err := p.exec.RunAlone(path, backtrace)
	replay := &Replay{Result: alone.Result, Stderr: alone.Stderr, Marked: alone.Marked}
	for _, frame := range alone.Stack {
		if !isSystemLibrary(frame.File) {
			replay.Stack = append(replay.Stack, p.symbolizer.Frames(frame.File, frame.Address)...)
		}
	}
	return replay, err
}

// isSystemLibrary spares reading the files that are on most stacks, and never in the graph.
func isSystemLibrary(path string) bool {
	return slices.Contains([]string{"libc.so.6", "libgcc_s.so.1"}, filepath.Base(path))
}

func (p *processes) Guide(path string) (*Run, []byte, error) {
	result, stderr, err := p.exec.Confirm(path)
	if err != nil {
		return nil, nil, err
	}
	hit, trace := p.exec.ProbesHit(), p.exec.Trace()
	run := &Run{Result: result, Route: &graph.Route{Path: slices.Clone(trace.Path)}, Cut: trace.Cut}
	run.ProbeHit = func(probe int32) bool {
		_, found := slices.BinarySearch(hit, probe)
		return found
	}
	run.Follow = func() { run.Route.Follow(p.program, run.Route.Path, nil) }
	return run, stderr, nil
}
