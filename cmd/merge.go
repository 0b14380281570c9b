package cmd

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/colorgo/colorgo/internal/campaign/output"
	"github.com/colorgo/colorgo/internal/report"
)

func init() { commands = append(commands, newMergeCommand) }

type mergeFlags struct {
	out     string
	display displayFlags
}

func newMergeCommand() *cobra.Command {
	var f mergeFlags
	command := &cobra.Command{
		Use:   "merge --out DIR SHARD_DIR...",
		Short: "Join the output folders of a search's shards",
		Long: `Join the output folders of a search that was run with --shard into one.

A shard that is missing or unfinished is named, and its targets count as not reached
unless it had saved an input for them. The exit code is 0 if every target was reached
or reproduced, 1 if one was not, and 2 on an error.`,
		Example: "  colorgo merge --out all shard-0 shard-1 shard-2 shard-3",
		RunE:    f.merge,
	}
	command.Flags().StringVar(&f.out, "out", defaultOut, "write the joined results to this `folder`")
	f.display.register(command)
	return command
}

func (f *mergeFlags) merge(command *cobra.Command, folders []string) error {
	if len(folders) == 0 {
		return errors.New("name the output folders of the shards")
	}
	merged, err := output.Merge(f.out, folders)
	if err != nil {
		return err
	}
	if merged.Earlier != "" {
		f.display.note("the earlier results are now in %s", merged.Earlier)
	}
	for _, folder := range merged.Skipped {
		f.display.note("passed over %s, which holds no search", folder)
	}
	if err := f.display.print(command.OutOrStdout(), merged.Report, f.out); err != nil {
		return err
	}
	for _, gap := range merged.Gaps { // even with --quiet, since they change what the verdicts mean
		fmt.Fprintln(command.ErrOrStderr(), "colorgo:", report.Plain(gap))
	}
	if slices.ContainsFunc(merged.Report.Targets, func(t report.Target) bool { return !t.Found() }) {
		return exitNotFound
	}
	return nil
}
