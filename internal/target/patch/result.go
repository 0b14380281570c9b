package patch

import (
	"path/filepath"

	"github.com/colorgo/colorgo/internal/campaign/output"
	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/target"
)

// Version is that of patch.json. Fields may be added without changing it.
const Version = 1

// Result is the form of patch.json.
type Result struct {
	Version int `json:"version"`
	Covered int `json:"covered"`
	BySeeds int `json:"by_seeds"`
	// Percent is 100 for a patch that changes no code. Each unchecked change counts as a line that is not covered.
	Percent float64 `json:"percent"`
	Lines   []Line  `json:"lines"`
	// Inputs is a small set that covers all the covered lines.
	Inputs    []Input     `json:"inputs"`
	Skipped   []string    `json:"skipped_files,omitempty"`
	Unchecked []Unchecked `json:"unchecked,omitempty"`
	// Against is the old program, if there was one to compare with.
	Against string `json:"against,omitempty"`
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
	Input  string `json:"input,omitempty"`
	Reason string `json:"reason,omitempty"`
}

// Input is a file that covers changed lines.
type Input struct {
	// Path is relative to the output folder.
	Path string `json:"path"`
	// Lines counts those that no earlier input covers.
	Lines      int    `json:"lines"`
	Difference string `json:"difference,omitempty"`
}

// Conclude chooses and saves the covering inputs of a search that has left its report in dir.
// why explains a miss.
func (p *Plan) Conclude(outcome *report.Report, config executor.Config, dir string, why func(*report.Report, *report.Target) string) (*Result, error) {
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
		line.Status, line.BySeed, line.Reason = verdict.Status, verdict.BySeed, why(outcome, verdict)
		r.add(line)
		targets = append(targets, p.Targets[indexOf[verdict.Target]])
	}
	candidates, err := measure(config, dir, targets, outcome.Targets)
	if err != nil {
		return nil, err
	}
	chosen := chooseCover(candidates)
	inputs := make([][]byte, len(chosen))
	for i := range chosen {
		inputs[i] = chosen[i].content
	}
	paths, err := output.WritePatchInputs(dir, inputs, config.Format())
	for i, path := range paths {
		r.Inputs = append(r.Inputs, Input{Path: path, Lines: len(chosen[i].covers)})
		for _, index := range chosen[i].covers {
			r.Lines[index].Input = path
		}
	}
	return r, err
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

// Compare runs the result's inputs on the old program and on the new one, which config names.
func (r *Result) Compare(config executor.Config, oldProgram, dir string) (err error) {
	r.Against = oldProgram
	for i := range r.Inputs {
		if r.Inputs[i].Difference, err = compare(config, oldProgram, filepath.Join(dir, r.Inputs[i].Path)); err != nil {
			return err
		}
	}
	return nil
}
