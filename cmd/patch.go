package cmd

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/colorgo/colorgo/internal/campaign/output"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/target/patch"
)

func init() { commands = append(commands, newPatchCommand) }

type patchFlags struct {
	searchFlags
	diff, gitRange, against string
	failUnder               float64
}

func newPatchCommand() *cobra.Command {
	var f patchFlags
	command := &cobra.Command{
		Use:   "patch (--diff FILE | --git RANGE) [flags] -- PROGRAM [ARGUMENTS]",
		Short: "Find inputs that execute the lines that a patch changes",
		Long: `Find inputs that execute the lines that a patch changes. PROGRAM is built with
colorgo cc from the patched source.

The output folder gets a small set of covering inputs in inputs/, the result in
patch.json, and summary.md for a pull request.

The exit code is 0 if enough lines are covered or no code has changed, 1 if too
few are or a change could not be checked, and 2 on an error.`,
		Example: "  colorgo patch --git main...HEAD --seeds tests/data --fail-under 80 -- ./parser @@",
		RunE:    f.patch,
	}
	flags := command.Flags()
	flags.StringVar(&f.diff, "diff", "", "the patch, as a unified diff in a `file` or - for stdin")
	flags.StringVar(&f.gitRange, "git", "", "take the patch from git diff `RANGE`, run in the current folder")
	flags.Float64Var(&f.failUnder, "fail-under", 100, "exit with 1 if less than this `percent` of the changed lines is covered")
	flags.StringVar(&f.against, "against", "", "report the inputs on which this `program`, built before the patch, behaves differently")
	f.register(command)
	return command
}

func (f *patchFlags) patch(command *cobra.Command, args []string) error {
	if err := f.checkFlags(); err != nil {
		return err
	}
	if err := output.CheckFree(f.out, output.PatchName, output.SummaryName, output.PatchInputsName); err != nil {
		return err
	}
	s, err := f.loadSubject(args)
	if err != nil {
		return err
	}
	files, err := f.readPatch(command, s)
	if err != nil {
		return err
	}
	plan, err := patch.NewPlan(files, s.Finder)
	if err != nil {
		return err
	}
	plan.CheckSkipped(s.path)
	if len(plan.Skipped) > 0 {
		f.display.note("these changed files have no code in the program: %s", strings.Join(plan.Skipped, ", "))
	}
	outcome, err := f.search(command, s, plan.Targets)
	if err != nil {
		return err
	}
	result, err := plan.Conclude(outcome, f.runConfig(s, s.path), f.out, whyMissed)
	if err == nil && f.against != "" {
		err = result.Compare(f.runConfig(s, s.path), f.against, f.out)
	}
	if err != nil {
		return err
	}
	return f.concludePatch(command, result, outcome)
}

func (f *patchFlags) concludePatch(command *cobra.Command, result *patch.Result, outcome *report.Report) error {
	// An unchecked change alters what the result means, so no form of output leaves it out.
	if f.display.quiet && !f.display.json {
		fmt.Fprint(command.OutOrStdout(), result.Doubts())
	}
	printed := struct {
		*report.Report
		Skipped   []string          `json:"skipped_files,omitempty"`
		Unchecked []patch.Unchecked `json:"unchecked,omitempty"`
	}{outcome, result.Skipped, result.Unchecked}
	if err := f.publish(command, output.PatchName, result, printed, result.Text(f.out), result.Markdown()); err != nil {
		return err
	}
	if !result.Meets(f.failUnder) {
		return exitNotFound
	}
	return nil
}

func (f *patchFlags) checkFlags() (err error) {
	switch {
	case (f.diff == "") == (f.gitRange == ""):
		return errors.New("name the patch, as either --diff FILE or --git RANGE")
	case f.failUnder < 0 || f.failUnder > 100 || math.IsNaN(f.failUnder):
		return fmt.Errorf("--fail-under %v: give a percentage from 0 to 100", f.failUnder)
	case f.against != "":
		f.against, err = findProgram("--against", f.against)
	}
	return err
}

func (f *patchFlags) readPatch(command *cobra.Command, s *subject) ([]patch.File, error) {
	if f.diff != "" {
		return parseFile(command, f.diff, patch.Parse)
	}
	files, err := patch.FromGit(f.gitRange, s.Finder)
	if err != nil {
		return nil, fmt.Errorf("--git %s: %w", f.gitRange, err)
	}
	return files, nil
}

// searchReport is a report, perhaps with a command's own fields added.
type searchReport interface{ SolverErrorText() string }

// publish writes a command's own result beside the search's report, and prints its text, or with --json, the report.
// With --quiet it prints the text's last line, which sums it up.
func (f *searchFlags) publish(command *cobra.Command, name string, result any, outcome searchReport, text, markdown string) error {
	var encoded bytes.Buffer
	if err := printJSON(&encoded, result); err != nil {
		return err
	}
	if err := errors.Join(output.WriteResult(f.out, name, encoded.Bytes()), output.WriteResult(f.out, output.SummaryName, []byte(markdown))); err != nil {
		return err
	}
	if f.display.json {
		return printJSON(command.OutOrStdout(), outcome)
	}
	if f.display.quiet {
		text = text[strings.LastIndex(strings.TrimSuffix(text, "\n"), "\n")+1:]
	}
	_, err := fmt.Fprint(command.OutOrStdout(), outcome.SolverErrorText()+text)
	return err
}
