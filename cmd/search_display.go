package cmd

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/search"
)

const exitNotFound = exitError(1)

// displayFlags say what a search shows, while it runs and when it ends.
type displayFlags struct{}

func (d *displayFlags) register(*cobra.Command) {}

// showProgress reports on a running search until the returned function is called.
func (d *displayFlags) showProgress(context.Context, *subject, *search.Search, int) (stop func()) {
	return func() {}
}

// conclude prints a report, and fails unless every target was found.
func (f *searchFlags) conclude(command *cobra.Command, outcome *report.Report) error {
	outcome.WriteText(command.OutOrStdout(), f.out)
	if slices.ContainsFunc(outcome.Targets, func(t report.Target) bool { return !t.Found() }) {
		return exitNotFound
	}
	return nil
}
