package cmd

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/colorgo/colorgo/internal/campaign"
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
	options.Run = s.running(options.Run)
	for _, file := range s.EditedFiles(targets) {
		f.display.note("%s has changed since the program was built, so its line numbers may not fit; rebuild it", file)
	}
	ctx, stop := untilSignal(command.Context())
	defer stop()
	c := campaign.Campaign{
		Options: options, Command: s.command, Libraries: f.libraries,
		Seeds: f.seedSet, SeedsGiven: len(f.seeds) > 0, LongestSeed: f.longestSeed(),
		Out: f.out, Sync: f.sync, Resume: f.resume, Timeout: f.timeout, Shard: f.shard, Note: f.display.note,
		FindNear: f.findNear, Conclude: f.concludeFolder,
		Watch: func(ctx context.Context, running *search.Search, targets int) func() {
			return f.display.showProgress(ctx, s, running, targets)
		},
	}
	return c.Run(ctx, targets)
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
