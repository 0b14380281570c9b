package report

import (
	"github.com/ianlancetaylor/demangle"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search"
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
	Totals   Totals   `json:"totals"`
}

// Target is the verdict on one target.
type Target struct {
	Target string        `json:"target"`
	Status search.Status `json:"status"`
	// Input is relative to the output folder.
	Input      string  `json:"input,omitempty"`
	Seconds    float64 `json:"seconds"`
	Executions int64   `json:"executions"`
	Queries    int64   `json:"queries"`
	// BySeed means that one of the seeds did it as it was.
	BySeed  bool     `json:"by_seed,omitempty"`
	Blocked *Blocked `json:"blocked,omitempty"`
}

// Found reports whether the target was reached or reproduced.
func (t *Target) Found() bool { return t.Status == search.Reached || t.Status == search.Reproduced }

// Blocked says why a target was not reached.
type Blocked struct {
	Cause search.Cause `json:"cause"`
	// Closest is the input that got nearest, relative to the output folder.
	Closest string `json:"closest,omitempty"`
	Decision
	Conflict *Decision `json:"conflict,omitempty"`
	Lost     []Frame   `json:"lost,omitempty"`
	Loss     string    `json:"loss,omitempty"`
	// SolverError has the name and the words of a back end that failed on the condition.
	SolverError string `json:"solver_error,omitempty"`
	// Replay says what the replay did, if only the search's own run got to the target.
	Replay string `json:"replay,omitempty"`
	// LostIn names the outside function that tracking was lost in.
	LostIn string  `json:"lost_in,omitempty"`
	SetAt  []Frame `json:"set_at,omitempty"`
	// Earlier is a branch on the input that leads toward SetAt.
	Earlier *Decision `json:"earlier,omitempty"`
}

// Decision is a branch in one run.
type Decision struct {
	Stack     []Frame `json:"stack,omitempty"`
	Condition string  `json:"condition,omitempty"`
	Offsets   []int32 `json:"offsets,omitempty"`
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
}

// Loss is one place where tracking was lost.
type Loss struct {
	Frame
	Cause string `json:"cause"`
	// Callee is the outside function, if that is the cause.
	Callee string `json:"callee,omitempty"`
	Count  int64  `json:"count"`
}

// NewTotals converts a search's figures.
func NewTotals(p *graph.Program, stats search.Stats, losses []search.Loss) Totals {
	totals := Totals{
		Seconds: stats.Elapsed.Seconds(), Executions: stats.Executions, Queries: stats.Queries,
		ProgramSeconds: stats.ProgramTime.Seconds(), SolveSeconds: stats.SolveTime.Seconds(),
		StoppedEarly: stats.StoppedEarly, Crashes: stats.Crashes, TimeOuts: stats.TimeOuts,
		CorpusSize: stats.CorpusSize, CoveredBlocks: stats.CoveredBlocks,
		SolverErrors: stats.SolverFailures.Count, SolverMessages: stats.SolverFailures.Messages,
	}
	if stats.Queries > 0 {
		totals.MeanSolveSeconds = totals.SolveSeconds / float64(stats.Queries)
	}
	for _, loss := range losses {
		row := Loss{Frame: NewFrame(p, loss.Block), Cause: loss.Cause.String(), Count: loss.Count}
		if loss.InCall() {
			row.Callee = FunctionName(p.CalleeName(loss.Block))
		}
		totals.Losses = append(totals.Losses, row)
	}
	return totals
}

// NewTarget converts a verdict. The paths of its inputs are left for the caller.
func NewTarget(p *graph.Program, name string, verdict *search.Verdict) Target {
	entry := Target{
		Target: name, Status: verdict.Status,
		Seconds: verdict.Elapsed.Seconds(), Executions: verdict.Executions, Queries: verdict.Queries,
	}
	entry.BySeed = entry.Found() && len(verdict.History) == 1
	if obstacle := verdict.Obstacle; obstacle != nil {
		entry.Blocked = newBlocked(p, obstacle)
	}
	return entry
}

func newBlocked(p *graph.Program, obstacle *search.Obstacle) *Blocked {
	const mostSuspects = 3
	blocked := &Blocked{
		Cause: obstacle.Cause, Decision: newDecision(p, &obstacle.Decision), SolverError: obstacle.SolverError, Replay: obstacle.Replay,
		Lost: NewStack(p, obstacle.Lost), Loss: obstacle.Loss, LostIn: FunctionName(obstacle.LostIn),
		SetAt: NewStack(p, obstacle.Suspects[:min(len(obstacle.Suspects), mostSuspects)]),
	}
	if obstacle.Conflict != nil {
		blocked.Conflict = new(newDecision(p, obstacle.Conflict))
	}
	if obstacle.GotThere() && len(blocked.Stack) > 0 {
		blocked.Stack[0] = probeFrame(p, obstacle.Probe)
	}
	if obstacle.Earlier != nil {
		blocked.Earlier = new(newDecision(p, obstacle.Earlier))
	}
	return blocked
}

func newDecision(p *graph.Program, d *search.Decision) Decision {
	return Decision{Stack: NewStack(p, d.Stack), Condition: d.Condition, Offsets: d.Offsets}
}

// NewStack names blocks, leaving out the outermost of a very deep stack.
func NewStack(p *graph.Program, blocks []int32) []Frame {
	const deepest = 64
	var frames []Frame
	for _, block := range blocks[:min(len(blocks), deepest)] {
		frames = append(frames, NewFrame(p, block))
	}
	return frames
}

// NewFrame names the place at which a block ends.
func NewFrame(p *graph.Program, block int32) Frame {
	for len(p.LinesOf(block)) == 0 && !p.IsEntry(block) { // such as the join of a loop's "a || b"
		block--
	}
	line := p.LineOf(block)
	frame := Frame{Function: FunctionName(p.FuncOf(block).Name), Line: line.Number}
	if line.File != graph.None {
		frame.File = p.Files[line.File]
	}
	return frame
}

// FunctionName spells a linker's name as people write it.
func FunctionName(symbol string) string {
	return demangle.Filter(symbol, demangle.NoParams, demangle.NoTemplateParams)
}
