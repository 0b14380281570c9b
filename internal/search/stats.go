package search

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/search/query"
	"github.com/colorgo/colorgo/internal/trace"
)

// Stats totals a search's effort.
type Stats struct {
	Elapsed time.Duration
	// Executions leaves out the runs that rank seeds, calibrate, confirm or minimise.
	Executions, Queries             int64
	StoppedEarly, Crashes, TimeOuts int64
	ProgramTime, SolveTime          time.Duration
	CorpusSize, CoveredBlocks       int
	// InputRead means that some traced run has read its input.
	InputRead bool
	// Open counts the targets that are still sought.
	Open int
	// Closest is the block nearest to the target last worked on, or None.
	Closest        int32
	SolverFailures query.Failures
	Moves          []report.Move
}

// Loss counts the times that traced runs lost hold of the input at one block, for one cause.
type Loss struct {
	Block int32
	Cause trace.Cause
	Count int64
}

// InCall reports whether the block's call is where it happened.
func (l *Loss) InCall() bool { return l.Cause == trace.OutsideCall }

// totals is what jobs add to.
type totals struct {
	executions, queries, stopped, crashes, timeOuts atomic.Int64
	programTime, solveTime                          atomic.Int64
	inputRead                                       atomic.Bool
	solverFailures                                  query.FailureLog
	moves                                           []moveTotals

	mutex  sync.Mutex
	losses map[Loss]int64 // by a Loss without its count
}

type moveTotals struct {
	name                                 string
	asked, proposed, kept, settled, took atomic.Int64
}

func (t *totals) init(moves []string) {
	t.moves, t.losses = make([]moveTotals, len(moves)), map[Loss]int64{}
	for i, name := range moves {
		t.moves[i].name = name
	}
}

func (t *totals) countRuns(results ...executor.Result) {
	var outcomes [executor.TimedOut + 1]int64
	for i := range results {
		outcomes[results[i].Outcome]++
	}
	t.stopped.Add(outcomes[executor.Stopped])
	t.crashes.Add(outcomes[executor.Crashed])
	t.timeOuts.Add(outcomes[executor.TimedOut])
	t.executions.Add(int64(len(results)))
}

func (t *totals) addLosses(losses map[Loss]int64) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for site, count := range losses {
		t.losses[site] += count
	}
}

// Stats may be called at any time, from any goroutine.
func (s *Search) Stats() Stats {
	t := &s.totals
	stats := Stats{
		Elapsed:    time.Since(s.started),
		Executions: t.executions.Load(), Queries: t.queries.Load(),
		StoppedEarly: t.stopped.Load(), Crashes: t.crashes.Load(), TimeOuts: t.timeOuts.Load(),
		ProgramTime: time.Duration(t.programTime.Load()), SolveTime: time.Duration(t.solveTime.Load()),
		Open: s.open(), Closest: s.closest.Load(), InputRead: t.inputRead.Load(), SolverFailures: t.solverFailures.Summary(),
	}
	stats.CorpusSize, stats.CoveredBlocks = s.corpus.Size()
	for i := range t.moves {
		if m := &t.moves[i]; m.asked.Load() > 0 {
			stats.Moves = append(stats.Moves, report.Move{
				Name: m.name, Asked: m.asked.Load(), Proposed: m.proposed.Load(), Kept: m.kept.Load(), Settled: m.settled.Load(),
				Seconds: time.Duration(m.took.Load()).Seconds(),
			})
		}
	}
	return stats
}

// Losses returns, once Run has, where tracking was lost, the commonest first.
func (s *Search) Losses() []Loss {
	var losses []Loss
	for loss, count := range s.totals.losses {
		loss.Count = count
		losses = append(losses, loss)
	}
	slices.SortFunc(losses, func(a, b Loss) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Block, b.Block), cmp.Compare(a.Cause, b.Cause))
	})
	return losses
}

func (s *Search) stamp(v *Verdict) {
	v.Elapsed, v.Executions, v.Queries = time.Since(s.started), s.totals.executions.Load(), s.totals.queries.Load()
}

// executionsLeft returns how many more runs the budget allows, up to most.
func (s *Search) executionsLeft(most int) int {
	if s.options.MaxExecutions == 0 {
		return most
	}
	return int(max(0, min(int64(most), s.options.MaxExecutions-s.totals.executions.Load())))
}
