package report

import (
	"github.com/ianlancetaylor/demangle"
)

// Version is that of report.json. Fields may be added without changing it.
const Version = 1

// Report is the outcome of a search.
type Report struct {
	Version int `json:"version"`
	// Command is the program and its arguments, with @@ for the input.
	Command []string `json:"command"`
	Run     Run      `json:"run"`
	// Finished is false while the search runs, and if it was killed.
	Finished bool     `json:"finished"`
	Targets  []Target `json:"targets"`
	Crashes  []Crash  `json:"crashes,omitempty"`
	// Blockers groups the misses of a search with several by what they lie behind, the largest first.
	Blockers []Blocker `json:"blockers,omitempty"`
	Coverage *Coverage `json:"coverage,omitempty"`
	Totals   Totals    `json:"totals"`
}

// Coverage counts the lines that colorgo cover was aimed at, and those that the corpus executes without and with the new inputs.
type Coverage struct {
	Lines  int `json:"lines"`
	Before int `json:"before"`
	After  int `json:"after"`
	// Uncalled counts the lines to which no call is known to lead.
	Uncalled int `json:"uncalled"`
	// Inputs are relative to the output folder.
	Inputs []string `json:"inputs"`
}

// Near is a crash that resembles the one that was sought.
type Near struct {
	Input   string `json:"input"`
	Differs string `json:"differs"`
}

// Target is the verdict on one target.
type Target struct {
	Target string `json:"target"`
	Status Status `json:"status"`
	// Input is relative to the output folder.
	Input      string  `json:"input,omitempty"`
	Seconds    float64 `json:"seconds"`
	Executions int64   `json:"executions"`
	Queries    int64   `json:"queries"`
	// BySeed means that one of the seeds did it as it was.
	BySeed  bool     `json:"by_seed,omitempty"`
	Blocked *Blocked `json:"blocked,omitempty"`
	Near    *Near    `json:"near,omitempty"`
}

// Found reports whether the target was reached or reproduced.
func (t *Target) Found() bool { return t.Status == Reached || t.Status == Reproduced }

// Blocked says why a target was not reached.
type Blocked struct {
	Cause Cause `json:"cause"`
	// Closest is the input that got nearest, relative to the output folder.
	Closest string `json:"closest,omitempty"`
	Decision
	// Attempts counts the search's attempts on that branch, by how they ended.
	Attempts map[string]uint32 `json:"attempts,omitempty"`
	Conflict *Decision         `json:"conflict,omitempty"`
	Lost     []Frame           `json:"lost,omitempty"`
	Loss     string            `json:"loss,omitempty"`
	// SolverError has the name and the words of a back end that failed on the condition.
	SolverError string `json:"solver_error,omitempty"`
	// Replay says what the replay did, if only the search's own run got to the target.
	Replay string `json:"replay,omitempty"`
	// LostIn names the outside function that tracking was lost in.
	LostIn string  `json:"lost_in,omitempty"`
	SetAt  []Frame `json:"set_at,omitempty"`
	// Setters says what all runs together show of SetAt, and Gate is the branch that keeps them from the first.
	Setters Setters `json:"setters,omitempty"`
	Gate    *Frame  `json:"gate,omitempty"`
	// Earlier is a branch on the input that leads toward SetAt.
	Earlier *Decision `json:"earlier,omitempty"`
	// Flags would let the search vary the options and variables that the condition tests, which are read at SetAt.
	Flags []string `json:"flags,omitempty"`
	// Callee is the function that must fail, that never returns, or whose result is tested, and Call is where it is called.
	Callee string `json:"callee,omitempty"`
	Call   *Frame `json:"call,omitempty"`
	// If many misses share their causes, Next is the first behind this branch, and Hidden names the largest functions that it keeps from running.
	Next   string   `json:"next,omitempty"`
	Hidden []string `json:"hidden,omitempty"`
}

// Decision is a branch in one run.
type Decision struct {
	Stack     []Frame `json:"stack,omitempty"`
	Condition string  `json:"condition,omitempty"`
	Offsets   []int32 `json:"offsets,omitempty"`
	// Part names the part that the offsets are in, if the input has several.
	Part string `json:"part,omitempty"`
}

// Frame is a place in the source.
type Frame struct {
	Function string `json:"function"`
	File     string `json:"file"`
	Line     int32  `json:"line"`
}

// Crash is an input that crashed the program on the way.
type Crash struct {
	Input string `json:"input"`
	// Status is the signal, or the exit code of a sanitizer.
	Status int     `json:"status"`
	Stack  []Frame `json:"stack"`
}

// Totals is what the whole search spent. It includes the measures of the ColorGo paper.
type Totals struct {
	// Jobs counts the workers. The seconds in the program and in solvers are summed over them.
	Jobs             int     `json:"jobs,omitempty"`
	Seconds          float64 `json:"seconds"`
	Executions       int64   `json:"executions"`
	Queries          int64   `json:"queries"`
	ProgramSeconds   float64 `json:"program_seconds"`
	SolveSeconds     float64 `json:"solve_seconds"`
	MeanSolveSeconds float64 `json:"mean_solve_seconds"`
	StoppedEarly     int64   `json:"stopped_early"`
	Crashes          int64   `json:"crashes"`
	TimeOuts         int64   `json:"time_outs"`
	CorpusSize       int     `json:"corpus_size"`
	CoveredBlocks    int     `json:"covered_blocks"`
	// SolverErrors counts the times that a back end broke, gave a wrong model or was contradicted.
	SolverErrors int64 `json:"solver_errors,omitempty"`
	// SolverMessages holds the first few of those errors that differ.
	SolverMessages []string `json:"solver_messages,omitempty"`
	// Losses counts the places where traced runs lost hold of the input, the commonest first.
	Losses []Loss `json:"losses,omitempty"`
	Moves  []Move `json:"moves,omitempty"`
}

// Move is what one way to make inputs has done.
type Move struct {
	Name string `json:"name"`
	// Asked counts its turns, and Proposed the inputs and sub-targets that it answered with.
	Asked    int64 `json:"asked"`
	Proposed int64 `json:"proposed"`
	// Kept counts its inputs that joined the corpus, and Settled the targets that they met.
	Kept    int64 `json:"kept"`
	Settled int64 `json:"settled"`
	// Seconds leaves out the runs of its inputs.
	Seconds float64 `json:"seconds"`
}

// Loss is one place where tracking was lost.
type Loss struct {
	Frame
	Cause string `json:"cause"`
	// Callee is the outside function, if that is the cause.
	Callee string `json:"callee,omitempty"`
	Count  int64  `json:"count"`
}

// FunctionName spells a linker's name as people write it.
func FunctionName(symbol string) string {
	return demangle.Filter(symbol, demangle.NoParams, demangle.NoTemplateParams)
}
