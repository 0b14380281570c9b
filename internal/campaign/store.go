package campaign

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/colorgo/colorgo/internal/campaign/aflsync"
	"github.com/colorgo/colorgo/internal/campaign/convert"
	"github.com/colorgo/colorgo/internal/campaign/output"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search"
	"github.com/colorgo/colorgo/internal/target"
)

const (
	flushInterval      = 200 * time.Millisecond
	checkpointInterval = 2 * time.Second
	syncInterval       = 500 * time.Millisecond
	// taskShare stretches those intervals, so that no task takes more than this fraction of the time, up to longestPause.
	taskShare    = 50
	longestPause = 30 * time.Second
	// importBudget is the most bytes that one round takes from the peers.
	importBudget = 32 << 20
)

// store is a search's store: its output folder, and with --sync its place among the peers.
// It does their slow work beside the search.
type store struct {
	*output.Folder
	peers   *aflsync.Member // nil without --sync
	program *graph.Program
	adopt   func(content []byte) [][]byte
	// warnOnce is for the peers' failures: the search is worth going on with without it.
	warnOnce func(error)
}

func (c *Campaign) openStore(targets []target.Target) (*store, error) {
	folder, err := output.Open(c.Out, c.plan(targets))
	if err != nil {
		return nil, fmt.Errorf("--out %s: %w", c.Out, err)
	}
	s := &store{Folder: folder, program: c.Options.Run.Graph, adopt: c.Seeds.Adopt}
	if c.Sync == "" {
		return s, nil
	}
	name := "colorgo"
	if c.Shard.Count > 0 {
		name = fmt.Sprintf("colorgo-%d", c.Shard.Index)
	}
	if s.peers, err = aflsync.Join(c.Sync, name, c.LongestSeed); err != nil {
		return nil, errors.Join(fmt.Errorf("--sync %s: %w", c.Sync, err), folder.Close())
	}
	var once sync.Once
	s.warnOnce = func(err error) {
		once.Do(func() { c.Note("--sync %s: some inputs were not passed on: %v", c.Sync, err) })
	}
	return s, nil
}

// Queue implements [search.Store].
func (s *store) Queue(input []byte) error {
	s.offer(input)
	return s.Folder.Queue(input)
}

// Settle implements [search.Store].
func (s *store) Settle(index int, verdict search.Verdict) error {
	s.offer(verdict.Input)
	return s.Folder.Settle(index, verdict)
}

func (s *store) offer(input []byte) {
	if s.peers != nil {
		s.peers.Offer(input)
	}
}

func (s *store) fromPeers() (inputs [][]byte) {
	for _, content := range s.peers.Import(importBudget) {
		inputs = append(inputs, s.adopt(content)...)
	}
	return inputs
}

func (s *store) export() {
	if err := s.peers.Export(); err != nil {
		s.warnOnce(err)
	}
}

// Close gives up the folder and the place among the peers.
func (s *store) Close() error {
	if s.peers == nil {
		return s.Folder.Close()
	}
	s.export()
	return errors.Join(s.peers.Close(), s.Folder.Close())
}

func (s *store) saveFrontier(running *search.Search) error {
	text, err := running.Frontier.Save()
	if err != nil || text == nil {
		return err
	}
	return s.SaveFrontier(text)
}

// follow does the periodic tasks of a running search until stop is called. If one fails, it calls abort.
func (s *store) follow(running *search.Search, abort func()) (stop func() error) {
	own := []*task{
		{interval: flushInterval, do: s.Flush},
		{interval: checkpointInterval, do: func() error { return s.Checkpoint(convert.NewTotals(s.program, running.Stats(), nil)) }},
		{interval: checkpointInterval, do: func() error { return s.saveFrontier(running) }},
	}
	if s.peers != nil {
		own = append(own, &task{interval: syncInterval, do: func() error {
			s.export()
			for _, input := range s.fromPeers() {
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

// task is work to do again and again.
type task struct {
	interval time.Duration
	do       func() error
	due      time.Time
}

func repeat(tasks []*task, done <-chan struct{}) error {
	for _, c := range tasks {
		c.due = time.Now().Add(c.interval)
	}
	for {
		next := slices.MinFunc(tasks, func(a, b *task) int { return a.due.Compare(b.due) })
		select {
		case <-done:
			return nil
		case <-time.After(time.Until(next.due)):
		}
		began := time.Now()
		if err := next.do(); err != nil {
			return err
		}
		next.due = time.Now().Add(min(max(next.interval, taskShare*time.Since(began)), longestPause))
	}
}
