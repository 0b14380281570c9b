package cmd

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/colorgo/colorgo/internal/campaign/convert"
	"github.com/colorgo/colorgo/internal/campaign/output"
	"github.com/colorgo/colorgo/internal/campaign/regression"
	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/report"
)

func init() { commands = append(commands, newTestCommand) }

type testFlags struct {
	update bool
	junit  string
}

func newTestCommand() *cobra.Command {
	var f testFlags
	command := &cobra.Command{
		Use:   "test [--update] [--junit FILE] DIR -- PROGRAM [ARGUMENTS]",
		Short: "Run saved inputs as regression tests",
		Long: `Run saved inputs as regression tests, on a build by any compiler.

DIR is a search's output folder, or any folder of inputs. --update records in
DIR/tests.json how each input ends and what it prints. Without ARGUMENTS, those
of the record or of the search are used.

The exit code is 0 if every input does as recorded, 1 if not, and 2 on an error.`,
		Example: "  colorgo test --update colorgo-out -- ./parser @@\n  colorgo test --junit results.xml colorgo-out -- ./parser-release",
		RunE:    f.test,
	}
	command.Flags().BoolVar(&f.update, "update", false, "record what each input does now")
	command.Flags().StringVar(&f.junit, "junit", "", "also write the results to this `file`, as JUnit XML")
	command.MarkFlagsMutuallyExclusive("update", "junit")
	return command
}

func (f *testFlags) test(command *cobra.Command, args []string) error {
	if len(args) < 2 || command.ArgsLenAtDash() == 0 || command.ArgsLenAtDash() > 1 {
		return errors.New(`name one folder, and after "--" the program`)
	}
	dir := args[0]
	suite, err := parseFile(command, filepath.Join(dir, output.TestsName), regression.Parse)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && f.update:
		suite = &regression.Suite{Arguments: []string{}}
	case missing:
		return fmt.Errorf("%s has no %s; record one with --update", dir, output.TestsName)
	case err != nil:
		return err
	}
	var inputs []string
	if f.update {
		if inputs, err = inputsToRecord(dir, suite); err != nil {
			return err
		}
	}
	if len(args) > 2 {
		suite.Arguments = args[2:]
	}
	config := convert.RunConfig(&suite.Run)
	config.Program, config.Args, config.Dir = onPath(args[1]), suite.Arguments, ""
	config.TimeLimit += reportTime
	if err := checkArguments(&config); err != nil {
		return err
	}
	if f.update {
		return record(command, config, dir, suite, inputs)
	}
	return f.check(command, config, dir, suite)
}

// inputsToRecord lists a folder's inputs. A new suite takes over how the folder's search ran them.
func inputsToRecord(dir string, suite *regression.Suite) (inputs []string, err error) {
	if output.IsFolder(dir) {
		saved, err := output.Read(dir)
		if err != nil {
			return nil, err
		}
		if r := saved.Report; suite.Version == 0 && len(r.Command) > 0 {
			suite.Arguments, suite.Run = r.Command[1:], r.Run
			suite.Run.Dir, suite.Run.Libraries = "", nil
		}
		return saved.ResultInputs(), nil
	}
	for _, test := range suite.Tests { // those of several parts are folders, which a walk would take apart
		if _, err := os.Stat(filepath.Join(dir, test.Input)); err == nil {
			inputs = append(inputs, test.Input)
		}
	}
	recorded := slices.Clone(inputs)
	err = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		skipped := err != nil || path == output.TestsName || path != "." && entry.Name()[0] == '.' || slices.Contains(recorded, path)
		if !skipped && !entry.IsDir() {
			inputs = append(inputs, path)
		} else if skipped && err == nil && entry.IsDir() {
			return fs.SkipDir
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return inputs, nil
}

func record(command *cobra.Command, config executor.Config, dir string, suite *regression.Suite, inputs []string) error {
	if len(inputs) == 0 {
		return fmt.Errorf("%s holds no input to record", dir)
	}
	suite.Version, suite.Tests = regression.Version, nil
	for _, input := range inputs {
		test, err := regression.Record(config, dir, input)
		if err != nil {
			return err
		}
		suite.Tests = append(suite.Tests, test)
	}
	var text bytes.Buffer
	if err := printJSON(&text, suite); err != nil {
		return err
	}
	if err := output.WriteFile(dir, output.TestsName, text.Bytes()); err != nil {
		return err
	}
	_, err := fmt.Fprintf(command.OutOrStdout(), "Recorded %s in %s.\n", report.Count(int64(len(inputs)), "input", "inputs"), report.Plain(filepath.Join(dir, output.TestsName)))
	return err
}

func (f *testFlags) check(command *cobra.Command, config executor.Config, dir string, suite *regression.Suite) error {
	var results []regression.Result
	failed := 0
	for i := range suite.Tests {
		result, err := suite.Tests[i].Check(config, dir)
		if err != nil {
			return err
		}
		if results = append(results, result); result.Failure != "" {
			fmt.Fprintln(command.OutOrStdout(), report.Plain(filepath.Join(dir, result.Input)+": "+result.Failure))
			failed++
		}
	}
	fmt.Fprintf(command.OutOrStdout(), "%d of %s as recorded.\n", len(results)-failed, report.Count(int64(len(results)), "input behaves", "inputs behave"))
	if f.junit != "" {
		text, err := regression.JUnit(dir, results)
		if err = errors.Join(err, os.WriteFile(f.junit, text, 0o666)); err != nil {
			return err
		}
	}
	if failed > 0 {
		return exitError(1)
	}
	return nil
}
