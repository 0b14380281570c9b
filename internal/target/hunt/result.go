package hunt

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/symbolizer"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/target"
	"github.com/colorgo/colorgo/internal/target/crash"
)

// Version is that of hunt.json. Fields may be added without changing it.
const Version = 1

// excessiveAllocation is the one kind of finding that need not crash.
const excessiveAllocation = "excessive-allocation"

// UnknownPlace is that of a fault with no frame in the program.
const UnknownPlace = "?"

// Result is the form of hunt.json.
type Result struct {
	Version int `json:"version"`
	// Places counts the program's risky places, and Targets those that got directed effort.
	Places   int       `json:"places"`
	Targets  int       `json:"targets"`
	Findings []Finding `json:"findings"`
}

// Finding is a fault, with an input that shows it.
type Finding struct {
	Kind  string `json:"kind"`
	Place string `json:"place"`
	// Input is relative to the output folder.
	Input string `json:"input"`
	// Stack is there if a sanitizer gave one.
	Stack []crash.Frame `json:"stack,omitempty"`
}

// Examiner turns what a search has left in Dir into findings.
type Examiner struct {
	Finder *target.Finder
	Dir    string
	// Replay runs the program afresh.
	Replay func(input string) (executor.Replayed, error)
	// Accepts has the last word on a crash that was at no target.
	Accepts func(input string) bool

	names symbolizer.Symbolizer
}

// Findings lists a search's faults, one for each kind and place.
func (e *Examiner) Findings(outcome *report.Report) ([]Finding, error) {
	findings := []Finding{}
	add := func(f Finding) {
		if f.Kind != "" && !slices.ContainsFunc(findings, func(g Finding) bool { return g.Kind == f.Kind && g.Place == f.Place }) {
			findings = append(findings, f)
		}
	}
	for _, t := range outcome.Targets {
		if !t.Found() {
			continue
		}
		cut := strings.LastIndex(t.Target, " ")
		finding := Finding{Kind: excessiveAllocation, Place: t.Target[:cut], Input: t.Input}
		if t.Target[cut+1:] != riskNames[allocation] {
			if err := e.Examine(&finding); err != nil {
				return nil, err
			}
		}
		add(finding)
	}
	examined := map[string]bool{}
	for _, c := range outcome.Crashes {
		finding := Finding{Place: placeOf(c.Stack), Input: c.Input}
		key := fmt.Sprint(finding.Place, c.Status)
		if examined[key] || !e.Accepts(filepath.Join(e.Dir, c.Input)) {
			continue
		}
		if err := e.Examine(&finding); err != nil {
			return nil, err
		}
		examined[key] = finding.Kind != ""
		add(finding)
	}
	return findings, nil
}

func placeOf(stack []report.Frame) string {
	for _, frame := range stack {
		if !target.IsSystemHeader(frame.File) {
			return frame.Place()
		}
	}
	return UnknownPlace
}

// Examine fills in what a fresh run shows. It leaves no kind if the run does not crash.
func (e *Examiner) Examine(finding *Finding) error {
	run, err := e.Replay(filepath.Join(e.Dir, finding.Input))
	if finding.Kind = ""; err != nil || run.Outcome != executor.Crashed {
		return err
	}
	told := crash.Of(crash.Symbolize(run.Stderr, &e.names), run.Status)
	finding.Kind = told.Title()
	for _, frame := range told.Stack {
		files, _ := e.Finder.Closest(frame.File)
		if len(files) == 0 || frame.Line == 0 || target.IsSystemHeader(frame.File) {
			continue
		}
		if finding.Stack = append(finding.Stack, frame); len(finding.Stack) == 1 {
			finding.Place = fmt.Sprintf("%s:%d", e.Finder.ShortName(files[0]), frame.Line)
		}
	}
	if told.Kind == crash.LargeAllocation {
		finding.Kind = excessiveAllocation
	}
	return nil
}

func (r *Result) headline() string {
	found := "No fault"
	if len(r.Findings) > 0 {
		found = report.Count(int64(len(r.Findings)), "fault", "faults")
	}
	return fmt.Sprintf("%s found in a program with %s.", found, report.Count(int64(r.Places), "risky place", "risky places"))
}

// Text tells the result for a terminal. dir is the output folder.
func (r *Result) Text(dir string, outcome *report.Report) string {
	var text strings.Builder
	for _, f := range r.Findings {
		replay := outcome.ReplayCommand(filepath.Join(dir, f.Input))
		fmt.Fprintf(&text, "%s: %s\n  replay: %s\n", report.Plain(f.Place), report.Plain(f.Kind), report.Plain(replay))
	}
	return text.String() + r.headline() + "\n"
}

// Markdown tells the result for a pull request.
func (r *Result) Markdown() string {
	var text strings.Builder
	fmt.Fprintf(&text, "### Fault hunt\n\n%s\n", r.headline())
	if len(r.Findings) > 0 {
		text.WriteString("\n| Place | Fault | Input |\n| --- | --- | --- |\n")
	}
	for _, f := range r.Findings {
		fmt.Fprintf(&text, "| %s | %s | %s |\n", report.Code(f.Place), report.Code(f.Kind), report.Code(f.Input))
	}
	return text.String()
}
