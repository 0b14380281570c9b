package cmd

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/colorgo/colorgo/internal/campaign/aflsync"
	"github.com/colorgo/colorgo/internal/campaign/output"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/search"
	"github.com/colorgo/colorgo/internal/target"
)

const (
	flushInterval      = 200 * time.Millisecond
	checkpointInterval = 2 * time.Second
	syncInterval       = 500 * time.Millisecond
	// choreShare stretches those intervals, so that no chore takes more than this fraction of the time, up to longestPause.
	choreShare   = 50
	longestPause = 30 * time.Second
	// importBudget is the most bytes that one round takes from a campaign.
	importBudget = 32 << 20
)

// keeper is a search's store: its output folder, and with --sync its place in a campaign.
// It does their slow work beside the search.
type keeper struct {
	*output.Folder
	campaign *aflsync.Member // nil without --sync
	program  *graph.Program
	// warnOnce is for the campaign's failures: the search is worth going on with without it.
	warnOnce func(error)
}

func (f *searchFlags) openKeeper(s *subject, targets []target.Target) (*keeper, error) {
	folder, err := output.Open(f.out, f.plan(s, targets))
	if err != nil {
		return nil, fmt.Errorf("--out %s: %w", f.out, err)
	}
	k := &keeper{Folder: folder, program: s.Program}
	if f.sync == "" {
		return k, nil
	}
	name := "colorgo"
	if f.shard.Count > 0 {
		name = fmt.Sprintf("colorgo-%d", f.shard.Index)
	}
	if k.campaign, err = aflsync.Join(f.sync, name, f.longestSeed()); err != nil {
		return nil, errors.Join(fmt.Errorf("--sync %s: %w", f.sync, err), folder.Close())
	}
	var once sync.Once
	k.warnOnce = func(err error) {
		once.Do(func() { f.display.note("--sync %s: some inputs were not passed on: %v", f.sync, err) })
	}
	return k, nil
}

// Queue implements [search.Store].
func (k *keeper) Queue(input []byte) error {
	k.offer(input)
	return k.Folder.Queue(input)
}

// Settle implements [search.Store].
func (k *keeper) Settle(index int, verdict search.Verdict) error {
	k.offer(verdict.Input)
	return k.Folder.Settle(index, verdict)
}

func (k *keeper) offer(input []byte) {
	if k.campaign != nil {
		k.campaign.Offer(input)
	}
}

func (k *keeper) export() {
	if err := k.campaign.Export(); err != nil {
		k.warnOnce(err)
	}
}

// Close gives up the folder and the place in the campaign.
func (k *keeper) Close() error {
	if k.campaign == nil {
		return k.Folder.Close()
	}
	k.export()
	return errors.Join(k.campaign.Close(), k.Folder.Close())
}

// follow does the chores of a running search until stop is called. If one fails, it calls abort.
func (k *keeper) follow(running *search.Search, abort func()) (stop func() error) {
	own := []*chore{
		{interval: flushInterval, do: k.Flush},
		{interval: checkpointInterval, do: func() error { return k.Checkpoint(report.NewTotals(k.program, running.Stats(), nil)) }},
	}
	if k.campaign != nil {
		own = append(own, &chore{interval: syncInterval, do: func() error {
			k.export()
			for _, input := range k.campaign.Import(importBudget) {
				running.Offer(input)
			}
			return nil
		}})
	}
	done, failure := make(chan struct{}), make(chan error)
	go func() {
		err := repeat(own, done)
		if err != nil {
			abort()
		}
		failure <- err
	}()
	return func() error {
		close(done)
		return <-failure
	}
}

// chore is work to do again and again.
type chore struct {
	interval time.Duration
	do       func() error
	due      time.Time
}

func repeat(chores []*chore, done <-chan struct{}) error {
	for _, c := range chores {
		c.due = time.Now().Add(c.interval)
	}
	for {
		next := slices.MinFunc(chores, func(a, b *chore) int { return a.due.Compare(b.due) })
		select {
		case <-done:
			return nil
		case <-time.After(time.Until(next.due)):
		}
		began := time.Now()
		if err := next.do(); err != nil {
			return err
		}
		next.due = time.Now().Add(min(max(next.interval, choreShare*time.Since(began)), longestPause))
	}
}
