package cmd

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/colorgo/colorgo/internal/campaign/output"
	"github.com/colorgo/colorgo/internal/target/cover"
)

func init() { commands = append(commands, newCoverCommand) }

type coverFlags struct {
	searchFlags
	only []string
}

func newCoverCommand() *cobra.Command {
	var f coverFlags
	command := &cobra.Command{
		Use:   "cover [--seeds CORPUS] [flags] -- PROGRAM [ARGUMENTS]",
		Short: "Find inputs for the lines that a corpus does not execute",
		Long: `Find inputs for the lines that a corpus does not execute, and say what blocks the rest.

The output folder gets a small set of new inputs in corpus/, the coverage in
coverage.info for lcov's tools, and the blockers in report.json.

The exit code is 0, or 2 on an error.`,
		Example: `  colorgo cover --seeds corpus --timeout 5m -- ./parser @@
  colorgo cover --seeds corpus --only src/codec --only read_header -- ./parser @@`,
		RunE: f.cover,
	}
	command.Flags().StringArrayVar(&f.only, "only", nil, "keep to this `place`: a file, a folder, a function or FILE:FIRST-LAST")
	f.register(command)
	return command
}

func (f *coverFlags) cover(command *cobra.Command, args []string) error {
	if f.given("shard") {
		return errors.New("cover takes no --shard; divide the program with --only, and share inputs with --sync")
	}
	if err := output.CheckFree(f.out, output.CoverageName, output.CorpusName); err != nil {
		return err
	}
	s, err := f.loadSubject(args)
	if err != nil {
		return err
	}
	plan, err := cover.NewPlan(s.Finder, f.only, s.running(f.run), f.seedSet.Inputs())
	if err != nil {
		return err
	}
	f.options.RunsGoOn = true // a run that is cut short does not show that its input ends well
	f.concludeFolder = plan.Conclude
	outcome, err := f.search(command, s, plan.Targets)
	if err != nil {
		return err
	}
	return f.display.print(command.OutOrStdout(), outcome, f.out)
}
