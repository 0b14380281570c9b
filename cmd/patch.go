package cmd

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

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
	failOnNames             []string
	failOn                  patch.FailOn
	linger                  time.Duration
}

func newPatchCommand() *cobra.Command {
	var f patchFlags
	command := &cobra.Command{
		Use:   "patch (--diff FILE | --git RANGE) [flags] -- PROGRAM [ARGUMENTS]",
		Short: "Cover the lines that a patch changes, and look for what it broke",
		Long: `Find inputs that execute the lines that a patch changes, then look for crashes
near them, and with --against for inputs on which the versions differ. PROGRAM
is built with colorgo cc from the patched source.

The output folder gets the inputs in inputs/, the result in patch.json and
cobertura.xml, and summary.md for a pull request.

The exit code is 0 if enough lines are covered or no code has changed, 1 if too
few are or a change could not be checked, and 2 on an error. With --fail-on it
is 1 for such a finding, and coverage counts only if --fail-under is given too.`,
		Example: "  colorgo patch --git main...HEAD --seeds tests/data --fail-on crash -- ./parser @@",
		RunE:    f.patch,
	}
	flags := command.Flags()
	flags.StringVar(&f.diff, "diff", "", "the patch, as a unified diff in a `file` or - for stdin")
	flags.StringVar(&f.gitRange, "git", "", "take the patch from git diff `RANGE`, run in the current folder")
	flags.Float64Var(&f.failUnder, "fail-under", 100, "exit with 1 if less than this `percent` of the changed lines is covered")
	flags.StringVar(&f.against, "against", "", "report the inputs on which this `program`, built before the patch, behaves differently")
	flags.StringSliceVar(&f.failOnNames, "fail-on", nil, "exit with 1 on these `findings`: crash, difference or both")
	flags.DurationVar(&f.linger, "linger", 0, "look for findings this long once the lines are covered (default 1s; all of --timeout with --fail-on, or if it is given with --against)")
	f.register(command)
	return command
}

func (f *patchFlags) patch(command *cobra.Command, args []string) error {
	if err := f.checkFlags(); err != nil {
		return err
	}
	if err := output.CheckFree(f.out, output.PatchName, output.SummaryName, output.PatchInputsName, output.CoberturaName); err != nil {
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
	outcome, findings, err := f.searchPatch(command, s, plan)
	if err != nil {
		return err
	}
	result, err := plan.Conclude(outcome, findings, f.runConfig(s, s.path), f.out)
	if err == nil && f.against != "" {
		if err = result.Compare(f.runConfig(s, s.path), f.against, f.out); err == nil {
			err = result.PutNewCrashesFirst(f.examiner(s, nil))
		}
	}
	if err != nil {
		return err
	}
	return f.concludePatch(command, result, outcome)
}

func (f *patchFlags) searchPatch(command *cobra.Command, s *subject, plan *patch.Plan) (outcome *report.Report, found patch.Findings, err error) {
	risks, err := plan.Risks()
	if err != nil {
		return nil, found, err
	}
	if f.failOn.Crash {
		f.haltOnMemoryErrors(s)
		f.haltOnUndefined()
	}
	checker := patch.StartChecker(f.runConfig(s, s.path), f.against, f.failOn)
	options := &f.options
	options.Changed, options.Passed, options.Linger = plan.Changed(), checker.Offer, f.lingerTime()
	options.NoEarlyStop = true      // a change may do its harm far from where it is
	if options.MaxExecutions == 0 { // otherwise no clock may end the search
		options.Enough = checker.Enough()
	}
	outcome, err = f.search(command, s, slices.Concat(plan.Targets, risks))
	differing, checkErr := checker.Stop()
	if err = cmp.Or(err, checkErr); err != nil {
		return nil, found, err
	}
	found.Differing = differing
	found.Crashes, err = f.examiner(s, func(string) bool { return true }).Findings(&report.Report{Crashes: outcome.Crashes})
	return outcome, found, err
}

func (f *patchFlags) lingerTime() time.Duration {
	switch {
	case f.given("linger"):
		return max(f.linger, 1)
	case f.options.MaxExecutions > 0, f.timeout > 0 && (f.given("fail-on") || f.against != "" && f.given("timeout")):
		return math.MaxInt64
	}
	return time.Second
}

func (f *patchFlags) concludePatch(command *cobra.Command, result *patch.Result, outcome *report.Report) error {
	cobertura, err := result.Cobertura()
	if err = errors.Join(err, output.WriteResult(f.out, output.CoberturaName, cobertura)); err != nil {
		return err
	}
	// An unchecked change alters what the result means, so no form of output leaves it out.
	if f.display.quiet && !f.display.json {
		fmt.Fprint(command.OutOrStdout(), result.Doubts())
	}
	printed := struct {
		Faults []patch.Crash `json:"faults,omitempty"`
		*report.Report
		Skipped   []string          `json:"skipped_files,omitempty"`
		Unchecked []patch.Unchecked `json:"unchecked,omitempty"`
	}{result.Crashes, outcome, result.Skipped, result.Unchecked}
	if err := f.publish(command, output.PatchName, result, printed, result.Text(f.out, outcome), result.Markdown()); err != nil {
		return err
	}
	passes := result.Meets(f.failUnder)
	if f.given("fail-on") && !f.given("fail-under") {
		passes = len(result.Unchecked) == 0
	}
	if !passes || result.Fails(f.failOn) {
		return exitNotFound
	}
	return nil
}

func (f *patchFlags) checkFlags() (err error) {
	f.failOn = patch.FailOn{Crash: slices.Contains(f.failOnNames, "crash"), Difference: slices.Contains(f.failOnNames, "difference")}
	isUnknown := func(name string) bool { return name != "crash" && name != "difference" }
	switch {
	case f.given("fail-on") && len(f.failOnNames) == 0 || slices.ContainsFunc(f.failOnNames, isUnknown):
		return fmt.Errorf("--fail-on %s: choose crash, difference or both", strings.Join(f.failOnNames, ","))
	case f.failOn.Difference && !f.failOn.Crash && f.against == "":
		return errors.New("--fail-on difference needs the old version, as --against PROGRAM")
	case f.linger < 0:
		return errors.New("--linger cannot be negative")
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
