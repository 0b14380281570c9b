package cmd

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/report/progress"
	"github.com/colorgo/colorgo/internal/search"
)

const exitNotFound = exitError(1)

// displayFlags say what a search shows, while it runs and when it ends.
type displayFlags struct{ json, quiet bool }

func (d *displayFlags) register(command *cobra.Command) {
	command.Flags().BoolVar(&d.json, "json", false, "print report.json instead of text")
	command.Flags().BoolVarP(&d.quiet, "quiet", "q", false, "show no progress, and one line for each target")
}

// note tells the user something that is not a result.
func (d *displayFlags) note(format string, args ...any) {
	if !d.quiet {
		fmt.Fprintln(os.Stderr, "colorgo:", report.Plain(fmt.Sprintf(format, args...)))
	}
}

// showProgress reports on a search that is about to run, until the returned function is called.
func (d *displayFlags) showProgress(ctx context.Context, s *subject, running *search.Search, targets int) (stop func()) {
	if d.quiet {
		return func() {}
	}
	display := progress.Display{Out: os.Stderr, Colour: wantsColour(os.Stderr)}
	if isTerminal(os.Stderr) {
		display.Width = stderrWidth
	}
	sought := running.Stats().Open // the others are unreachable
	return display.Follow(func() progress.Status {
		stats := running.Stats()
		status := progress.Status{
			Reached: sought - stats.Open, Targets: targets,
			Executions: stats.Executions, Queries: stats.Queries, Elapsed: stats.Elapsed, Left: -1,
			InputUnread: stats.Executions > 0 && !stats.InputRead,
		}
		if stats.Closest != graph.None {
			status.Closest = s.Place(s.LineOf(stats.Closest))
		}
		if deadline, ok := ctx.Deadline(); ok {
			status.Left = max(time.Until(deadline), 0)
		}
		return status
	})
}

// conclude prints a report, and fails unless every target was found.
func (f *searchFlags) conclude(command *cobra.Command, outcome *report.Report) error {
	if err := f.display.print(command.OutOrStdout(), outcome, f.out); err != nil {
		return err
	}
	if !slices.ContainsFunc(outcome.Targets, func(t report.Target) bool { return !t.Found() }) {
		return nil
	}
	if !command.Flags().Changed("timeout") && f.timeout > 0 && outcome.Totals.Seconds >= 0.99*f.timeout.Seconds() {
		f.display.note("the search stopped at its default budget of %v; --timeout changes that", f.timeout)
	}
	return exitNotFound
}

func (d *displayFlags) print(out io.Writer, outcome *report.Report, dir string) error {
	if d.json {
		return printJSON(out, outcome)
	}
	return outcome.WriteText(out, dir, report.TextStyle{Colour: wantsColour(out), Brief: d.quiet})
}

func printJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// isTerminal reports whether out can move its cursor.
func isTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && os.Getenv("TERM") != "dumb" && term.IsTerminal(int(file.Fd()))
}

func wantsColour(out io.Writer) bool { return os.Getenv("NO_COLOR") == "" && isTerminal(out) }

func stderrWidth() int {
	const usual = 80
	if width, _, err := term.GetSize(int(os.Stderr.Fd())); err == nil && width > 0 {
		return width
	}
	return usual
}
