package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/colorgo/colorgo/internal/campaign/output"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/search"
	"github.com/colorgo/colorgo/internal/target"
)

// search looks for targets and writes the output folder. The report has them in the
// same order, but with --shard only those of this shard.
func (f *searchFlags) search(command *cobra.Command, s *subject, targets []target.Target) (*report.Report, error) {
	options, err := f.searchOptions(command)
	if err != nil {
		return nil, err
	}
	options.Run.Program, options.Run.Args, options.Run.Graph = s.path, s.command[1:], s.Program
	ctx, stop := untilSignal(command.Context())
	defer stop()
	k, err := f.openKeeper(s, targets)
	if err != nil {
		return nil, withDiskAdvice(err)
	}
	if err := f.recheck(ctx, k, options.Run); err != nil {
		return nil, withDiskAdvice(errors.Join(err, k.Close()))
	}
	f.noteStart(&k.Start, len(k.Pending()))
	options.Targets, options.Store = k.Pending(), k
	options.Seeds, options.MaxLength = f.startingInputs(k)
	// A resumed search must not make the same random choices all over again.
	options.RandomSeed += uint64(k.Start.Spent.Executions)

	outcome, err := f.runSearch(ctx, s, options, k)
	if err = errors.Join(err, k.Close()); err == nil && ctx.Err() != nil {
		f.display.note("interrupted; add --resume to go on")
	}
	return outcome, withDiskAdvice(err)
}

func withDiskAdvice(err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return fmt.Errorf("%w; make room, then add --resume to go on from what was saved", err)
	}
	return err
}

func (f *searchFlags) runSearch(signalled context.Context, s *subject, options search.Options, k *keeper) (*report.Report, error) {
	ctx, stop := context.WithCancel(signalled)
	defer stop()
	if f.timeout > 0 {
		ctx, stop = context.WithTimeout(ctx, f.timeout)
		defer stop()
	}
	running := search.New(options)
	stopKeeping := k.follow(running, stop)
	stopProgress := f.display.showProgress(ctx, s, running, len(options.Targets))
	verdicts, err := running.Run(ctx)
	stopProgress()
	err = errors.Join(err, stopKeeping())

	stats := running.Stats()
	totals := report.NewTotals(s.Program, stats, running.Losses())
	totals.Jobs = options.Jobs
	if stats.Open > 0 {
		if name, doubt := running.WithheldProof(); doubt != "" {
			f.display.note("the graph shows no way to %s, which is no proof: %s", name, doubt)
		}
		for _, library := range running.UnknownLibraries() {
			f.display.note("some inputs make the program load %s, which the search could not see into; add --library %[1]s", library)
		}
	}
	interrupted := err != nil || signalled.Err() != nil && stats.Open > 0
	outcome, finishErr := k.Finish(verdicts, totals, interrupted)
	if err == nil { // otherwise this is the same failure once more
		err = finishErr
	}
	return outcome, err
}

// untilSignal returns a context that ends when the user or a scheduler asks us to stop.
// A second Ctrl-C then ends the process at once.
func untilSignal(parent context.Context) (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(parent, signals...)
	forget := context.AfterFunc(ctx, func() { signal.Reset(os.Interrupt) })
	return ctx, func() {
		forget()
		stop()
	}
}

// plan describes the search to its output folder.
func (f *searchFlags) plan(s *subject, targets []target.Target) output.Plan {
	dir, _ := os.Getwd() // it is only recorded
	plan := output.Plan{
		Program: s.Program, Targets: targets, Extension: f.run.Extension, Resume: f.resume,
		Report: report.Report{Version: report.Version, Command: s.command, Run: report.NewRun(&f.run, dir, f.libraries)},
		Setting: slices.Concat(
			[]string{f.run.InputPath, strconv.FormatBool(f.run.InputAsArgument), strconv.FormatBool(f.run.Scratch)},
			s.command[1:],
		),
	}
	if f.shard.Count > 0 {
		plan.Share = &output.Share{Index: f.shard.Index, Count: f.shard.Count, Targets: f.shard.Targets(s.Program, targets)}
	}
	return plan
}

// noteStart tells what became of the folder's earlier results.
func (f *searchFlags) noteStart(start *output.Start, pending int) {
	switch {
	case start.Resumed:
		f.display.note("resuming from %d saved inputs, with %d of the targets left", len(start.Inputs), pending)
	case start.Earlier != "" && f.resume:
		f.display.note("the program, its arguments or the targets have changed: the search starts anew from the saved inputs, "+
			"and the earlier results are in %s", start.Earlier)
	case start.Earlier != "":
		f.display.note("the earlier results are now in %s (--resume would go on from them)", start.Earlier)
	}
}
