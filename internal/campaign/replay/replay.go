// Package replay runs a search's saved inputs on another build, to see whether a fix worked.
//
// Any build shows whether an input crashes. One made by colorgo also shows whether it
// reaches the target's line, which is found again in edited source by its text (place.go).
package replay

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/search/verdict"
	"github.com/colorgo/colorgo/internal/target"
)

// Case is a saved input and what it did.
type Case struct {
	// Target is empty for a crash that was met on the way.
	Target string `json:"target,omitempty"`
	Input  string `json:"input"`
	// Crashed means that it was saved for its crash, not for reaching a line.
	Crashed bool           `json:"crashed"`
	Detail  *report.Detail `json:"-"`
}

// Verdict says what an input does now.
type Verdict string

// The verdicts, as JSON spells them.
const (
	Crashes  Verdict = "crashes"
	TimesOut Verdict = "times-out"
	Reaches  Verdict = "reaches"
	// Gone means that the input neither crashes nor, if that is what it was saved for, reaches its line.
	Gone Verdict = "gone"
	// Unknown means that it does not crash, and that its line could not be watched.
	Unknown Verdict = "unknown"
)

// Outcome is a case on the new build.
type Outcome struct {
	Case
	Verdict Verdict `json:"verdict"`
	Signal  string  `json:"signal,omitempty"`
	// Line is where the target is now, and Reached whether the input gets there. Unwatched says why not, if Line is empty.
	Line      string `json:"line,omitempty"`
	Reached   bool   `json:"reached"`
	Unwatched string `json:"unwatched,omitempty"`
}

// Persists reports whether what the input was saved for, or something worse, still happens.
func (o *Outcome) Persists() bool { return o.Verdict != Gone && o.Verdict != Unknown }

// plainTimeLimit is generous, since a sanitizer's report can take seconds.
const plainTimeLimit = 10 * time.Second

// Build is a program to replay inputs on.
type Build struct {
	config executor.Config
	// The rest is nil for a program that colorgo did not build.
	exec    *executor.Executor
	judge   *verdict.Judge
	locator *locator
}

// Open prepares to run config's program, which needs no Graph.
func Open(config executor.Config, libraries []string) (*Build, error) {
	program, err := graph.Read(config.Program, libraries...)
	if errors.Is(err, graph.ErrNotInstrumented) {
		config.TimeLimit = cmp.Or(config.TimeLimit, plainTimeLimit)
		return &Build{config: config}, nil
	} else if err != nil {
		return nil, err
	}
	config.Graph = program
	exec, err := executor.Start(config)
	if err != nil {
		return nil, err
	}
	return &Build{config: config, exec: exec, judge: verdict.New(program, exec), locator: &locator{Finder: target.NewFinder(program)}}, nil
}

// Close ends the program.
func (b *Build) Close() {
	if b.exec != nil {
		b.exec.Close()
	}
}

// Run runs one case in a fresh process.
func (b *Build) Run(c Case) (Outcome, error) {
	outcome := Outcome{Case: c}
	result, err := b.execute(&outcome)
	if err != nil {
		return outcome, fmt.Errorf("%s: %w", c.Input, err)
	}
	switch {
	case result.Outcome == executor.Crashed:
		outcome.Verdict, outcome.Signal = Crashes, unix.SignalName(syscall.Signal(result.Status))
	case result.Outcome == executor.TimedOut:
		outcome.Verdict = TimesOut
	case c.Crashed:
		outcome.Verdict = Gone
	case outcome.Reached:
		outcome.Verdict = Reaches
	case outcome.Line == "":
		outcome.Verdict = Unknown
	default:
		outcome.Verdict = Gone
	}
	return outcome, nil
}

func (b *Build) execute(outcome *Outcome) (executor.Result, error) {
	if b.exec == nil {
		outcome.Unwatched = "only a build by colorgo shows its lines"
		replayed, err := executor.ReplayWith(b.config, outcome.Input)
		return replayed.Result, err
	}
	line, probes, err := b.locator.find(outcome.Detail)
	if err != nil {
		outcome.Unwatched = err.Error()
	} else {
		outcome.Line = fmt.Sprintf("%s:%d", filepath.Base(outcome.Detail.Place.File), line)
	}
	evidence := b.judge.Examine(outcome.Input)
	if outcome.Reached, err = evidence.Executes(probes); err != nil {
		return executor.Result{}, err
	}
	return evidence.Result()
}

// String tells an outcome in a sentence without a subject.
func (o *Outcome) String() string {
	switch {
	case o.Verdict == Crashes && o.Crashed:
		return fmt.Sprintf("still crashes (%s)", o.Signal)
	case o.Verdict == Crashes && o.Reached:
		return fmt.Sprintf("still reaches %s, and crashes (%s)", o.Line, o.Signal)
	case o.Verdict == Crashes:
		return fmt.Sprintf("crashes (%s)", o.Signal)
	case o.Verdict == TimesOut:
		return "runs out of time or memory"
	case o.Verdict == Reaches:
		return "still reaches " + o.Line
	case o.Verdict == Unknown:
		return "does not crash; cannot tell whether it reaches its line: " + o.Unwatched
	case !o.Crashed:
		return "no longer reaches " + o.Line
	case o.Reached:
		return "no longer crashes, though it reaches " + o.Line
	}
	return "no longer crashes"
}
