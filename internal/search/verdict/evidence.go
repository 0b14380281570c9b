package verdict

import (
	"fmt"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/target"
)

// Evidence is what new processes show of one saved file, which must stay as it is while targets are asked about.
type Evidence struct {
	*Judge
	path string
	err  error // the first failure to run the program

	// Each of these is nil until it is needed.
	replayed, unwound *Replay
	guided            *Run
	guidedStderr      []byte
	implied           map[int32]bool
	death             *death
}

// Examine runs nothing yet.
func (j *Judge) Examine(path string) *Evidence { return &Evidence{Judge: j, path: path} }

func (e *Evidence) replayOnce(kept **Replay, backtrace bool) *Replay {
	if *kept == nil && e.err == nil {
		*kept, e.err = e.runner.Replay(e.path, backtrace)
	}
	if e.err != nil {
		return &Replay{}
	}
	return *kept
}

func (e *Evidence) replay() *Replay { return e.replayOnce(&e.replayed, false) }

// guide returns nil if the program could not be run.
func (e *Evidence) guide() *Run {
	if e.guided == nil && e.err == nil {
		e.guided, e.guidedStderr, e.err = e.runner.Guide(e.path)
	}
	return e.guided
}

// Result tells how the replay ends.
func (e *Evidence) Result() (executor.Result, error) {
	result := e.replay().Result
	return result, e.err
}

// TimedOut reports whether a run that has been needed so far was ended by its limit.
func (e *Evidence) TimedOut() bool {
	return e.replayed != nil && e.replayed.Outcome == executor.TimedOut || e.guided != nil && e.guided.Outcome == executor.TimedOut
}

// Crashes reports whether the replay crashes. It must do so twice, since a crash may hang on an address or a race.
func (e *Evidence) Crashes() (bool, error) {
	crashes := e.crashesTwice()
	return crashes, e.err
}

func (e *Evidence) crashesTwice() bool {
	return e.replay().Outcome == executor.Crashed && e.replayOnce(&e.unwound, true).Outcome == executor.Crashed
}

// Executes reports whether the replay runs one of a line's probes. No run need have claimed it.
func (e *Evidence) Executes(probes []int32) (bool, error) {
	executes := slices.ContainsFunc(probes, func(probe int32) bool { return e.executes(probe) && e.guidedHits(probe) })
	return executes, e.err
}

// Doubt says why the replay does not show what a run has claimed for a target, or returns "" if it does.
func (e *Evidence) Doubt(t *target.Target) (string, error) {
	doubt := e.doubt(t)
	if e.err != nil {
		return "the program could not be run", e.err
	}
	return doubt, nil
}

func (e *Evidence) doubt(t *target.Target) string {
	if needsCrash(t) {
		if doubt := e.doubtOfCrash(t); doubt != "" {
			return doubt
		}
	}
	for i := range t.Steps {
		isCrashSite := needsCrash(t) && i == len(t.Steps)-1
		if !isCrashSite && !slices.ContainsFunc(t.Steps[i].Probes, e.executes) {
			return fmt.Sprintf("it %s and is not seen to run %s", ending(e.replay().Result), e.place(t.Steps[i].Probes[0]))
		}
	}
	if needsOrder(t) && t.Fault == nil && (e.guide() == nil || !e.Meets(t, e.guided)) {
		return "it does not take the steps in their order, or through their calls"
	}
	return ""
}

func (e *Evidence) place(probe int32) string { return e.program.Place(e.program.Lines[probe]) }

func ending(r executor.Result) string {
	switch r.Outcome {
	case executor.Crashed:
		return "dies of " + unix.SignalName(syscall.Signal(r.Status))
	case executor.TimedOut:
		return "runs out of time or memory"
	}
	return fmt.Sprint("exits with ", r.Status)
}

func (e *Evidence) guidedHits(probe int32) bool { return e.guide() != nil && e.guided.ProbeHit(probe) }

// executes reports whether the replay runs a probe's line.
func (e *Evidence) executes(probe int32) bool {
	replay, block := e.replay(), e.program.BlockOfProbe(probe)
	crashed := replay.Outcome == executor.Crashed
	if slices.Contains(replay.Marked, block) && (!crashed || probe == e.program.Blocks[block].FirstLine) {
		return true
	}
	if crashed {
		// The run may have ended anywhere after a mark, so only a guided run that dies as it does can tell how far it got.
		return e.marks.Completed(replay.Marked)[block] ||
			e.guidedHits(probe) && e.compareDeaths().difference == "" && e.isImplied(block, e.death.stack)
	}
	if e.implied == nil {
		e.implied = e.marks.Implied(replay.Marked)
	}
	if e.implied[block] {
		return true
	}
	return e.followsTailCall(block) && e.guidedHits(probe) && e.guided.Outcome == replay.Outcome && e.guided.Status == replay.Status
}

func (e *Evidence) isImplied(block int32, stack []int32) bool {
	if e.implied == nil {
		e.implied = e.marks.Implied(slices.Concat(e.replayed.Marked, stack))
	}
	return e.implied[block] || e.followsTailCall(block)
}

// followsTailCall reports whether a block has no mark only because it leads out of its function after a call that was made.
func (e *Evidence) followsTailCall(block int32) bool {
	fn := e.program.FuncOf(block)
	for call := fn.Entry; call < fn.Entry+fn.NumBlocks; call++ {
		if e.implied[call] && slices.Contains(e.marks.TailAfter(call), block) {
			return true
		}
	}
	return false
}
