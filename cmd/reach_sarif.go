package cmd

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/colorgo/colorgo/internal/campaign/output"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/target"
	"github.com/colorgo/colorgo/internal/target/sarif"
)

// analysis is an analyzer's log, with a target for each of the findings that are searched for.
type analysis struct {
	log      *sarif.Log
	targets  []target.Target
	searched []*sarif.Finding
}

func (f *reachFlags) readFindings(command *cobra.Command, s *subject) (a analysis, err error) {
	if f.sarif == "" {
		return a, nil
	}
	if err := output.CheckFree(f.out, output.FindingsName); err != nil {
		return a, err
	}
	if a.log, err = parseFile(command, f.sarif, sarif.Parse); err != nil {
		return a, err
	}
	if len(a.log.Findings) == 0 {
		f.display.note("%s has no findings", f.sarif)
	}
	var skipped []error
	for i := range a.log.Findings {
		finding := &a.log.Findings[i]
		if line, err := finding.Target(s.Finder); err == nil {
			a.targets, a.searched = append(a.targets, line), append(a.searched, finding)
		} else {
			finding.Annotate(sarif.Verdict{Status: sarif.NotSearched, Reason: err.Error()})
			skipped = append(skipped, err)
		}
	}
	return a, f.noteSkipped(f.sarif, skipped, len(a.targets))
}

func (f *reachFlags) writeFindings(a analysis, outcome *report.Report) error {
	if a.log == nil {
		return nil
	}
	verdicts := map[string]sarif.Verdict{}
	for i := range outcome.Targets {
		t := &outcome.Targets[i]
		verdicts[t.Target] = sarif.Verdict{Status: string(t.Status), Input: t.Input, Reason: outcome.WhyMissed(t)}
	}
	for i, finding := range a.searched {
		verdict, ok := verdicts[a.targets[i].Name]
		if !ok {
			verdict = sarif.Verdict{Status: sarif.NotSearched, Reason: "it belongs to another shard"}
		}
		finding.Annotate(verdict)
	}
	text, err := a.log.Encode()
	if err == nil {
		err = output.WriteResult(f.out, output.FindingsName, text)
	}
	if err == nil {
		f.display.note("the findings, with their verdicts, are in %s", filepath.Join(f.out, output.FindingsName))
	}
	return err
}
