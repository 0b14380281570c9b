package patch

import (
	"bytes"
	"path/filepath"
	"slices"

	"github.com/colorgo/colorgo/internal/campaign/behaviour"
	"github.com/colorgo/colorgo/internal/campaign/output"
	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/target"
	"github.com/colorgo/colorgo/internal/target/crash"
	"github.com/colorgo/colorgo/internal/target/hunt"
)

// Version is that of patch.json. Fields may be added without changing it.
const Version = 1

// Result is the form of patch.json.
type Result struct {
	Version int `json:"version"`
	// Crashes are the new version's, wherever in the program they lie.
	Crashes []Crash `json:"crashes,omitempty"`
	Covered int     `json:"covered"`
	BySeeds int     `json:"by_seeds"`
	// Percent is 100 for a patch that changes no code. Each unchecked change counts as a line that is not covered.
	Percent float64 `json:"percent"`
	Lines   []Line  `json:"lines"`
	// Inputs is a small set that covers all the covered lines, and shows each crash and each kind of difference.
	Inputs    []Input     `json:"inputs"`
	Skipped   []string    `json:"skipped_files,omitempty"`
	Unchecked []Unchecked `json:"unchecked,omitempty"`
	// Against is the old program, if there was one to compare with.
	Against string `json:"against,omitempty"`
}

// Crash is a fault of the new version. Its input is one of the result's.
type Crash struct {
	hunt.Finding
	// InOld says whether the old version crashes on the input too. It is nil if there is none.
	InOld *bool `json:"in_old,omitempty"`
	// Old says what the old version does.
	Old string `json:"old,omitempty"`
}

// Findings are what a search has shown beside coverage.
type Findings struct {
	Crashes   []hunt.Finding
	Differing []Differing
}

// Unchecked is a change that the patch hides, or that the program does not show as the patch has it.
type Unchecked struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// Line is a changed line that has code.
type Line struct {
	File string `json:"file"`
	Line int32  `json:"line"`
	// AfterRemoval marks a line that is unchanged itself, and follows removed code.
	AfterRemoval bool          `json:"after_removal,omitempty"`
	Status       report.Status `json:"status"`
	BySeed       bool          `json:"by_seed,omitempty"`
	// Input is one of the result's inputs.
	Input  string       `json:"input,omitempty"`
	Reason string       `json:"reason,omitempty"`
	Cause  report.Cause `json:"cause,omitempty"`
}

// Input is a file that covers changed lines.
type Input struct {
	// Path is relative to the output folder.
	Path string `json:"path"`
	// Lines counts those that no earlier input covers.
	Lines      int    `json:"lines"`
	Difference string `json:"difference,omitempty"`

	compared *behaviour.Comparison // during the search
	old      string                // what the old version does
}

// Conclude chooses and saves the inputs of a search that has left its report in dir.
func (p *Plan) Conclude(outcome *report.Report, found Findings, config executor.Config, dir string) (*Result, error) {
	r := &Result{Version: Version, Percent: 100, Lines: []Line{}, Inputs: []Input{}, Skipped: p.Skipped, Unchecked: p.Unchecked}
	if len(r.Unchecked) > 0 {
		r.Percent = 0
	}
	indexOf := map[string]int{}
	for i := range p.Targets {
		indexOf[p.Targets[i].Name] = i
	}
	var targets []target.Target // a shard has only some
	for i := range outcome.Targets {
		verdict := &outcome.Targets[i]
		line := p.Lines[indexOf[verdict.Target]]
		line.Status, line.BySeed, line.Reason = verdict.Status, verdict.BySeed, outcome.WhyMissed(verdict)
		if verdict.Blocked != nil {
			line.Cause = verdict.Blocked.Cause
		}
		r.add(line)
		targets = append(targets, p.Targets[indexOf[verdict.Target]])
	}
	candidates, err := measure(config, dir, targets, outcome.Targets)
	if err != nil {
		return nil, err
	}
	chosen := chooseCover(candidates)
	choose := func(content []byte) int {
		if i := slices.IndexFunc(chosen, func(c candidate) bool { return bytes.Equal(c.content, content) }); i >= 0 {
			return i
		}
		chosen = append(chosen, candidate{content: content})
		return len(chosen) - 1
	}
	crashing := make([]int, len(found.Crashes))
	for i, finding := range found.Crashes {
		content, err := config.Format().Load(filepath.Join(dir, finding.Input))
		if err != nil {
			return nil, err
		}
		crashing[i] = choose(content)
	}
	compared := map[int]*behaviour.Comparison{}
	for _, d := range found.Differing {
		compared[choose(d.input)] = d.comparison
	}
	inputs := make([][]byte, len(chosen))
	for i := range chosen {
		inputs[i] = chosen[i].content
	}
	paths, err := output.WritePatchInputs(dir, inputs, config.Format())
	if err != nil {
		return nil, err
	}
	for i, finding := range found.Crashes {
		finding.Input = paths[crashing[i]]
		r.Crashes = append(r.Crashes, Crash{Finding: finding})
	}
	for i, path := range paths {
		r.Inputs = append(r.Inputs, Input{Path: path, Lines: len(chosen[i].covers), compared: compared[i]})
		for _, index := range chosen[i].covers {
			r.Lines[index].Input = path
		}
	}
	return r, nil
}

func (r *Result) add(line Line) {
	r.Lines = append(r.Lines, line)
	if line.Status == report.Reached {
		r.Covered++
	}
	if line.BySeed {
		r.BySeeds++
	}
	r.Percent = 100 * float64(r.Covered) / float64(len(r.Lines)+len(r.Unchecked))
}

// Meets reports whether a share of the lines is known to be covered. An unchecked change may have any number of them.
func (r *Result) Meets(percent float64) bool {
	return r.Percent >= percent && (len(r.Unchecked) == 0 || percent == 0)
}

// Fails reports whether there is a finding of a kind that fails the patch.
func (r *Result) Fails(on FailOn) bool {
	return on.Crash && len(r.Crashes) > 0 || on.Difference && slices.ContainsFunc(r.Inputs, func(input Input) bool { return input.Difference != "" })
}

// Compare runs the result's inputs on the old program and on the new one, which config names.
func (r *Result) Compare(config executor.Config, oldProgram, dir string) error {
	r.Against = oldProgram
	newChecks, _ := crash.BuiltWith(config.Program, "address") // a script has no sanitizer
	oldChecks, _ := crash.BuiltWith(oldProgram, "address")
	for i := range r.Inputs {
		input := &r.Inputs[i]
		if input.compared == nil {
			c, err := behaviour.Compare(config, oldProgram, filepath.Join(dir, input.Path))
			if err != nil {
				return err
			}
			input.compared = &c
		}
		c := input.compared
		input.Difference = c.Difference
		crashes, old := c.Old.Outcome == executor.Crashed, "the old version "+c.Old.Ending
		if crashes {
			old = "the old version crashes too"
		} else if newChecks && !oldChecks {
			old += ", but has no AddressSanitizer to show such a fault"
		}
		input.old = old
		for j := range r.Crashes {
			if r.Crashes[j].Input == input.Path {
				r.Crashes[j].InOld, r.Crashes[j].Old = &crashes, old
			}
		}
	}
	return nil
}

// PutNewCrashesFirst follows Compare. It adds those that share their place with a crash of both versions, for which the search kept one input.
func (r *Result) PutNewCrashesFirst(examiner *hunt.Examiner) error {
	var fresh, shared []Crash
	for _, c := range r.Crashes {
		if *c.InOld {
			shared = append(shared, c)
		} else {
			fresh = append(fresh, c)
		}
	}
	for _, input := range r.Inputs {
		if c := input.compared; c.New.Outcome != executor.Crashed || c.Old.Outcome == executor.Crashed {
			continue
		}
		found := Crash{Finding: hunt.Finding{Place: hunt.UnknownPlace, Input: input.Path}, InOld: new(false), Old: input.old}
		if err := examiner.Examine(&found.Finding); err != nil {
			return err
		}
		isListed := func(c Crash) bool {
			return c.Input == found.Input || c.Kind == found.Kind && (c.Place == found.Place || found.Place == hunt.UnknownPlace)
		}
		if found.Kind != "" && !slices.ContainsFunc(fresh, isListed) {
			fresh = append(fresh, found)
		}
	}
	r.Crashes = append(fresh, shared...)
	return nil
}
