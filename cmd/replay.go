package cmd

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/colorgo/colorgo/internal/campaign/convert"
	"github.com/colorgo/colorgo/internal/campaign/output"
	"github.com/colorgo/colorgo/internal/campaign/replay"
	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/report"
)

func init() { commands = append(commands, newReplayCommand) }

// replayVersion is that of the form that replay --json prints.
const replayVersion = 1

type replayFlags struct {
	libraries []string
	display   displayFlags
}

func newReplayCommand() *cobra.Command {
	var f replayFlags
	command := &cobra.Command{
		Use:   "replay DIR [flags] [-- PROGRAM [ARGUMENTS]]",
		Short: "Run a search's saved inputs on a new build",
		Long: `Run the inputs that a search saved in DIR on a new build, and say which still reach their line or crash.

Without PROGRAM, the command recorded in DIR runs, so name one for a folder that you do not trust.
Without ARGUMENTS, those of the search are used. Any build shows crashes, and one made by
colorgo also shows lines. A line that has moved is found again by its text.

The exit code is 0 if no input still reaches or crashes, 1 if one does, and 2 on an error or if one cannot be judged.`,
		Example: "  colorgo replay colorgo-out\n  colorgo replay colorgo-out -- ./parser-fixed @@",
		RunE:    f.replay,
	}
	command.Flags().StringArrayVar(&f.libraries, "library", nil, "also watch this shared `library`, which the program loads with dlopen")
	command.Flags().BoolVar(&f.display.json, "json", false, "print the outcomes as JSON")
	command.Flags().BoolVarP(&f.display.quiet, "quiet", "q", false, "list only the inputs that still reach or crash")
	return command
}

func (f *replayFlags) replay(command *cobra.Command, args []string) error {
	if len(args) == 0 || command.ArgsLenAtDash() == 0 {
		return oneFolder(command, nil)
	}
	saved, err := output.Read(args[0])
	if err != nil {
		return err
	}
	cases, err := savedCases(args[0], saved)
	if err != nil {
		return err
	}
	config, err := f.config(saved.Report, args[1:])
	if err != nil {
		return err
	}
	build, err := replay.Open(config, f.libraries)
	if err != nil {
		return err
	}
	defer build.Close()
	var outcomes []replay.Outcome
	for _, c := range cases {
		outcome, err := build.Run(c)
		if err != nil {
			return err
		}
		f.show(command.OutOrStdout(), &outcome)
		outcomes = append(outcomes, outcome)
	}
	f.noteSanitizer(config.Program, outcomes)
	return f.conclude(command.OutOrStdout(), outcomes)
}

func savedCases(dir string, saved *output.Saved) ([]replay.Case, error) {
	var cases []replay.Case
	for i, t := range saved.Report.Targets {
		if !t.Found() {
			continue
		}
		detail, err := saved.Detail(i)
		if err != nil {
			return nil, err
		}
		cases = append(cases, replay.Case{Target: t.Target, Input: t.Input, Crashed: t.Status == report.Reproduced, Detail: detail})
	}
	for _, crash := range saved.Report.Crashes {
		cases = append(cases, replay.Case{Input: crash.Input, Crashed: true})
	}
	if len(cases) == 0 {
		return nil, fmt.Errorf("%s holds no input that reached a target or crashed", dir)
	}
	for i := range cases {
		if _, err := saved.Input(cases[i].Input); err != nil { // which also keeps it inside the folder
			return nil, err
		}
		cases[i].Input = filepath.Join(dir, cases[i].Input)
	}
	return cases, nil
}

// config says how to run the given command, or else the search's own, from where the search ran.
func (f *replayFlags) config(r *report.Report, given []string) (executor.Config, error) {
	config := convert.RunConfig(&r.Run)
	if len(r.Command) == 0 {
		return config, errors.New("the folder records no command")
	}
	config.Args = r.Command[1:]
	if len(given) > 1 {
		config.Args = given[1:]
		if err := checkArguments(&config); err != nil {
			return config, err
		}
	}
	if len(given) > 0 {
		config.Program, config.Dir = onPath(given[0]), ""
		return config, nil
	}
	fromSearch := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(r.Run.Dir, path)
	}
	config.Program = fromSearch(r.Command[0])
	if !strings.Contains(r.Command[0], "/") {
		config.Program = onPath(r.Command[0])
	}
	for _, library := range r.Run.Libraries {
		f.libraries = append(f.libraries, fromSearch(library))
	}
	return config, nil
}

// checkArguments refuses arguments that do not fit the parts of a search's inputs.
func checkArguments(config *executor.Config) error {
	if err := config.Parts.CheckCommand(config.Args); err != nil && len(config.Parts) > 0 {
		return fmt.Errorf("these arguments do not fit the search's: %w", err)
	}
	return nil
}

func (f *replayFlags) show(out io.Writer, outcome *replay.Outcome) {
	if !f.display.json && (!f.display.quiet || outcome.Verdict != replay.Gone) {
		fmt.Fprintln(out, report.Plain(outcome.Input+": "+outcome.String()))
	}
}

// noteSanitizer warns that a crash may only seem to be fixed.
func (f *replayFlags) noteSanitizer(program string, outcomes []replay.Outcome) {
	if !slices.ContainsFunc(outcomes, func(o replay.Outcome) bool { return o.Crashed && o.Verdict == replay.Gone }) {
		return
	}
	if image, err := os.ReadFile(program); err == nil && !bytes.Contains(image, []byte("__asan_report_")) {
		f.display.note("this build has no AddressSanitizer, so a memory error may go unseen")
	}
}

func (f *replayFlags) conclude(out io.Writer, outcomes []replay.Outcome) error {
	var persisting, unknown int
	for i := range outcomes {
		if outcomes[i].Persists() {
			persisting++
		} else if outcomes[i].Verdict == replay.Unknown {
			unknown++
		}
	}
	if f.display.json {
		if err := printJSON(out, map[string]any{"version": replayVersion, "inputs": outcomes}); err != nil {
			return err
		}
	} else if !f.display.quiet {
		fmt.Fprintf(out, "Still reaching or crashing: %d of %d.\n", persisting, len(outcomes))
	}
	switch {
	case persisting > 0:
		return exitError(1)
	case unknown > 0:
		return fmt.Errorf("%s could not be judged", report.Count(int64(unknown), "input", "inputs"))
	}
	return nil
}
