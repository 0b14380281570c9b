// Package campaign takes a search from its options to its output folder: it resumes, shards,
// trades inputs with peers, and saves as it goes. The commands only parse flags and print.
package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/colorgo/colorgo/internal/campaign/convert"
	"github.com/colorgo/colorgo/internal/campaign/output"
	"github.com/colorgo/colorgo/internal/campaign/seeds"
	"github.com/colorgo/colorgo/internal/campaign/shard"
	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/search"
	"github.com/colorgo/colorgo/internal/target"
)

// Campaign is one search and all that lies around it.
type Campaign struct {
	// Options lacks the targets, the seeds and the store.
	Options search.Options
	// Command and Libraries are as the user gave them.
	Command, Libraries []string

	Seeds      *seeds.Set
	SeedsGiven bool
	// LongestSeed is the length past which an input from outside is left out.
	LongestSeed int

	// Out is the output folder, and Sync that of the peers, or "".
	Out, Sync string
	Resume    bool
	// Timeout and Shard are zero for none.
	Timeout time.Duration
	Shard   shard.Shard

	// FindNear and Conclude may be nil. Conclude adds to the folder, given the verdicts of the unrecorded targets.
	FindNear func([]report.Crash) *report.Near
	Conclude func(folder *output.Folder, unrecorded []search.Verdict) error

	// Note tells the user something that is not a result.
	Note func(format string, args ...any)
	// Watch reports on a search that is about to run, until the function that it returns is called.
	Watch func(ctx context.Context, running *search.Search, targets int) (stop func())
}

// Run searches until ctx ends, at the latest. The report has the recorded targets in their order, but with a shard only that shard's.
func (c *Campaign) Run(ctx context.Context, targets []target.Target) (*report.Report, error) {
	recorded := len(targets)
	for recorded > 0 && targets[recorded-1].Unrecorded {
		recorded--
	}
	s, err := c.openStore(targets[:recorded])
	if err != nil {
		return nil, withDiskAdvice(err)
	}
	s.FindNear = c.FindNear
	options := c.Options
	if err := c.recheck(ctx, s, options.Run); err != nil {
		return nil, withDiskAdvice(errors.Join(err, s.Close()))
	}
	options.Targets, options.Store = slices.Concat(s.Pending(), targets[recorded:]), s
	c.noteStart(&s.Start, cmp.Or(len(s.Pending()), len(options.Targets)))
	options.Seeds, options.MaxLength = c.startingInputs(s)
	// A resumed search must not make the same random choices all over again.
	options.RandomSeed += uint64(s.Start.Spent.Executions)

	outcome, err := c.runSearch(ctx, options, s)
	if err = errors.Join(err, s.Close()); err == nil && ctx.Err() != nil {
		c.Note("interrupted; add --resume to go on")
	}
	return outcome, withDiskAdvice(err)
}

func withDiskAdvice(err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return fmt.Errorf("%w; make room, then add --resume to go on from what was saved", err)
	}
	return err
}

func (c *Campaign) runSearch(signalled context.Context, options search.Options, s *store) (*report.Report, error) {
	ctx, stop := context.WithCancel(signalled)
	defer stop()
	if c.Timeout > 0 {
		ctx, stop = context.WithTimeout(ctx, c.Timeout)
		defer stop()
	}
	running, err := search.New(options)
	if err != nil {
		return nil, err
	}
	if saved := s.Start.Frontier; saved != nil {
		if err := running.Frontier.Load(saved); err != nil {
			c.Note("the saved frontier is left out, since %v", err)
		}
	}
	stopKeeping := s.follow(running, stop)
	stopProgress := c.Watch(ctx, running, cmp.Or(len(s.Pending()), len(options.Targets)))
	verdicts, err := running.Run(ctx)
	stopProgress()
	err = errors.Join(err, stopKeeping())
	if err == nil && running.Frontier.Open() > 0 {
		err = s.saveFrontier(running)
	}
	if err == nil {
		err = s.SaveWords(running.Words())
	}
	if err == nil && c.Conclude != nil {
		err = c.Conclude(s.Folder, verdicts[len(s.Pending()):])
	}

	stats := running.Stats()
	totals := convert.NewTotals(c.Options.Run.Graph, stats, running.Losses())
	totals.Jobs = options.Jobs
	if stats.Open > 0 {
		if name, doubt := running.WithheldProof(); doubt != "" {
			c.Note("the graph shows no way to %s, which is no proof: %s", name, doubt)
		}
		for _, library := range running.UnknownLibraries() {
			c.Note("some inputs make the program load %s, which the search could not see into; add --library %[1]s", library)
		}
	}
	interrupted := err != nil || signalled.Err() != nil && stats.Open > 0
	outcome, finishErr := s.Finish(verdicts, totals, interrupted)
	if err == nil { // otherwise this is the same failure once more
		err = finishErr
	}
	return outcome, err
}

// plan describes the search to its output folder.
func (c *Campaign) plan(targets []target.Target) output.Plan {
	dir, _ := os.Getwd() // it is only recorded
	plan := output.Plan{
		Program: c.Options.Run.Graph, Targets: targets, Extension: c.Options.Run.Extension, Resume: c.Resume,
		Report: report.Report{Version: report.Version, Command: c.Command, Run: convert.NewRun(&c.Options.Run, dir, c.Libraries)},
		Setting: slices.Concat(
			[]string{c.Options.Run.InputPath, strconv.FormatBool(c.Options.Run.InputAsArgument), strconv.FormatBool(c.Options.Run.Scratch)},
			c.Command[1:],
		),
	}
	if c.Shard.Count > 0 {
		plan.Share = &output.Share{Index: c.Shard.Index, Count: c.Shard.Count, Targets: c.Shard.Targets(c.Options.Run.Graph, targets)}
	}
	return plan
}

// noteStart tells what became of the folder's earlier results.
func (c *Campaign) noteStart(start *output.Start, pending int) {
	switch {
	case start.Resumed:
		c.Note("resuming from %d saved inputs, with %d of the targets left", len(start.Inputs), pending)
	case start.Earlier != "" && c.Resume:
		c.Note("the program, its arguments or the targets have changed: the search starts anew from the saved inputs, "+
			"and the earlier results are in %s", start.Earlier)
	case start.Earlier != "":
		c.Note("the earlier results are now in %s (--resume would go on from them)", start.Earlier)
	}
}

// startingInputs returns the seeds, then what the folder and the peers hold, and the length that inputs may grow to.
func (c *Campaign) startingInputs(s *store) (inputs [][]byte, maxLength int) {
	set := c.Seeds
	set.Add("a saved input", s.Start.Inputs...)
	if s.peers != nil {
		set.Add("an input of "+c.Sync, s.fromPeers()...)
	}
	for _, notice := range set.Notices() {
		c.Note("seeds: %s", notice)
	}
	inputs, maxLength = set.Inputs(), c.Options.MaxLength
	if len(inputs) == 0 && c.SeedsGiven {
		c.Note("seeds: there are none to use, so the search starts from an empty input")
	}
	if layout := c.Options.Run.Parts; len(inputs) == 0 && len(layout) > 0 {
		inputs = [][]byte{layout.Of(nil)}
	}
	for _, input := range inputs {
		if len(input) > maxLength { // only if --max-length was not given
			maxLength = min(len(input)+search.DefaultMaxLength, executor.MaxInputSize)
		}
	}
	return inputs, maxLength
}
