// Package convert turns what a search knows, in blocks and probes, into the report's schema.
package convert

import (
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/search"
	"github.com/colorgo/colorgo/internal/search/explain"
)

// NewTotals converts a search's figures.
func NewTotals(p *graph.Program, stats search.Stats, losses []search.Loss) report.Totals {
	totals := report.Totals{
		Seconds: stats.Elapsed.Seconds(), Executions: stats.Executions, Queries: stats.Queries,
		ProgramSeconds: stats.ProgramTime.Seconds(), SolveSeconds: stats.SolveTime.Seconds(),
		StoppedEarly: stats.StoppedEarly, Crashes: stats.Crashes, TimeOuts: stats.TimeOuts,
		CorpusSize: stats.CorpusSize, CoveredBlocks: stats.CoveredBlocks,
		SolverErrors: stats.SolverFailures.Count, SolverMessages: stats.SolverFailures.Messages, Moves: stats.Moves,
	}
	if stats.Queries > 0 {
		totals.MeanSolveSeconds = totals.SolveSeconds / float64(stats.Queries)
	}
	for _, loss := range losses {
		row := report.Loss{Frame: NewFrame(p, loss.Block), Cause: loss.Cause.String(), Count: loss.Count}
		if loss.InCall() {
			row.Callee = report.FunctionName(p.CalleeName(loss.Block))
		}
		totals.Losses = append(totals.Losses, row)
	}
	return totals
}

// NewTarget converts a verdict. The paths of its inputs are left for the caller.
func NewTarget(p *graph.Program, name string, verdict *search.Verdict, sources *report.Sources) report.Target {
	entry := report.Target{
		Target: name, Status: verdict.Status,
		Seconds: verdict.Elapsed.Seconds(), Executions: verdict.Executions, Queries: verdict.Queries,
	}
	entry.BySeed = entry.Found() && len(verdict.History) == 1
	if obstacle := verdict.Obstacle; obstacle != nil {
		entry.Blocked = newBlocked(p, obstacle, sources)
	}
	return entry
}

func newBlocked(p *graph.Program, obstacle *explain.Obstacle, sources *report.Sources) *report.Blocked {
	blocked := &report.Blocked{
		Cause: obstacle.Cause, Decision: newDecision(p, &obstacle.Decision), SolverError: obstacle.SolverError, Replay: obstacle.Replay, Attempts: obstacle.Attempts,
		Lost: NewStack(p, obstacle.Lost), Loss: obstacle.Loss, LostIn: report.FunctionName(obstacle.LostIn),
		SetAt: assignments(p, obstacle.Suspects, sources), Setters: obstacle.Setters, Next: obstacle.Next, Hidden: obstacle.Hidden,
	}
	if obstacle.Setters == report.SettersUnrun {
		blocked.Gate = new(NewFrame(p, obstacle.Gate))
	}
	if obstacle.Callee != "" {
		blocked.Callee, blocked.Call = report.FunctionName(obstacle.Callee), new(NewFrame(p, obstacle.Call))
	}
	if len(obstacle.Settings) > 0 {
		var readAt []report.Frame
		if blocked.Flags, readAt = flagsFor(p, obstacle.Settings, sources); blocked.Gate == nil || len(blocked.SetAt) == 0 {
			blocked.SetAt, blocked.Setters, blocked.Gate = readAt, "", nil
		}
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

func newDecision(p *graph.Program, d *explain.Decision) report.Decision {
	return report.Decision{Stack: NewStack(p, d.Stack), Condition: d.Condition, Offsets: d.Offsets, Part: d.Part}
}

// NewStack names blocks, leaving out the outermost of a very deep stack.
func NewStack(p *graph.Program, blocks []int32) []report.Frame {
	const deepest = 64
	var frames []report.Frame
	for _, block := range blocks[:min(len(blocks), deepest)] {
		frames = append(frames, NewFrame(p, block))
	}
	return frames
}

// NewFrame names the place at which a block ends.
func NewFrame(p *graph.Program, block int32) report.Frame {
	for len(p.LinesOf(block)) == 0 && !p.IsEntry(block) { // such as the join of a loop's "a || b"
		block--
	}
	line := p.LineOf(block)
	frame := report.Frame{Function: report.FunctionName(p.FuncOf(block).Name), Line: line.Number}
	if line.File != graph.None {
		frame.File = p.Files[line.File]
	}
	return frame
}
