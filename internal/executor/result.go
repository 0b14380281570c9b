package executor

import (
	"errors"
	"syscall"
	"time"
)

// ErrInterrupted is the error of runs after [Executor.Interrupt].
var ErrInterrupted = errors.New("interrupted")

// Mode says how much a run records.
type Mode uint8

const (
	// Lean counts blocks.
	Lean Mode = iota
	// Guided adds line probes, early stop and the path, in the functions given to Aim.
	Guided
	// Traced does so in every function, and labels the input.
	Traced
)

// Outcome says how a run ended.
type Outcome uint8

const (
	Exited Outcome = iota
	// Stopped means that the run could no longer reach a target.
	Stopped
	// Crashed covers signals and the reports of sanitizers.
	Crashed
	// TimedOut means that we ended the run, for its time or its memory.
	TimedOut
)

func (o Outcome) String() string {
	return [...]string{"exited", "stopped early", "crashed", "timed out"}[o]
}

// Novelty says what a run added to [Executor.Seen].
type Novelty uint8

const (
	None Novelty = iota
	NewCount
	NewBlock
)

// Result describes one run. A run that had to be killed, or that left by exec, has no coverage.
// A TimedOut run with coverage has its Novel, but adds nothing to Seen or Frequency.
type Result struct {
	Outcome Outcome
	Novel   Novelty
	// Hit means that a watched probe was set.
	Hit bool
	// OutOfMemory marks a TimedOut run that met the memory limit first.
	OutOfMemory bool
	// Work is the sum of the counters.
	Work uint32
	// Status is the exit code, or the signal of a crash.
	Status int
	// Coverage is a hash of the bucketed counters.
	Coverage uint64
	Duration time.Duration
}

// Blocks is the part of Coverage that does not depend on how often a block ran.
func (r *Result) Blocks() uint32 { return uint32(r.Coverage) }

func (r *Result) setStatus(status syscall.WaitStatus) {
	if status.Signaled() {
		r.Outcome, r.Status = Crashed, int(status.Signal())
	} else {
		r.Outcome, r.Status = Exited, status.ExitStatus()
	}
}

// BlockCount says how often a run entered a block, modulo 256.
type BlockCount struct {
	Block int32
	Count uint8
}

func duration(nanoseconds uint64) time.Duration {
	return time.Duration(min(nanoseconds, uint64(24*time.Hour)))
}
