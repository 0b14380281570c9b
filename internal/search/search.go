package search

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/colour"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/target"
)

// Search is the state that workers share.
type Search struct {
	options Options
	atlas   *colour.Atlas
	corpus  *corpus
	quests  []*quest
	started time.Time
	finish  context.CancelFunc

	// settled counts the quests that have ended, so that workers notice when to aim again.
	settled   atomic.Int32
	closest   atomic.Int32
	inputRead atomic.Bool
	spent     struct {
		executions, queries, stopped, crashes, timeOuts atomic.Int64
		programTime, solveTime                          atomic.Int64
	}

	solverFailures failureLog

	mutex       sync.Mutex
	libraries   []string
	offered     [][]byte
	crashStacks map[uint64]bool
	allLosses   map[lossSite]int64
}

// quest is the search for one target.
type quest struct {
	*target.Target
	index int
	// blocks holds, for each step, the blocks of its probes.
	blocks [][]int32
	// doubt says why it is sought although the graph shows no way there, or is empty.
	doubt string
	done  atomic.Bool

	mutex    sync.Mutex
	verdict  Verdict
	nearest  *version
	distance int
	// refused is the last input that got there in the search alone, and replay says what its replay did.
	refused *version
	replay  string
}

// New prepares a search.
func New(options Options) *Search {
	options.Jobs = max(options.Jobs, 1)
	if options.MaxLength == 0 {
		options.MaxLength = DefaultMaxLength
	}
	program := options.Run.Graph
	s := &Search{
		options: options, atlas: colour.NewAtlas(program), corpus: newCorpus(len(program.Blocks)),
		started: time.Now(), crashStacks: map[uint64]bool{}, allLosses: map[lossSite]int64{},
	}
	if runtime.GOMAXPROCS(0) > 1 { // most searches soon need it, and until then a core is idle
		go s.atlas.Flow()
	}
	s.closest.Store(graph.None)
	prover := s.atlas.NewProver()
	for i := range options.Targets {
		q := &quest{Target: &options.Targets[i], index: i, verdict: Verdict{Status: NotReached}}
		for _, step := range q.Steps {
			q.blocks = append(q.blocks, s.blocksOf(step.Probes))
			proof := prover.Prove(step.Probes)
			if proof.Unreachable {
				q.verdict.Status = Unreachable
			}
			q.doubt = cmp.Or(q.doubt, proof.Doubt)
		}
		if q.verdict.Status == Unreachable {
			q.done.Store(true)
			s.settled.Add(1)
		}
		s.quests = append(s.quests, q)
	}
	return s
}

func (s *Search) blocksOf(probes []int32) []int32 {
	blocks := make([]int32, len(probes))
	for i, probe := range probes {
		blocks[i] = s.atlas.BlockOfProbe(probe)
	}
	slices.Sort(blocks)
	return slices.Compact(blocks)
}

// Run searches until every target is settled, the budget is spent or ctx ends.
// It returns a verdict for each target, also beside an error.
func (s *Search) Run(ctx context.Context) ([]Verdict, error) {
	ctx, s.finish = context.WithCancel(ctx)
	defer s.finish()
	var err error
	if s.open() > 0 {
		err = s.runWorkers(ctx)
	}
	verdicts := make([]Verdict, len(s.quests))
	for i, q := range s.quests {
		verdicts[i] = q.verdict
		if q.verdict.Status == NotReached {
			s.stamp(&verdicts[i])
		}
	}
	return verdicts, err
}

func (s *Search) runWorkers(ctx context.Context) error {
	failures := make([]error, s.options.Jobs)
	var group sync.WaitGroup
	work := func(job int, warmedUp func()) {
		if failures[job] = s.work(ctx, job, warmedUp); failures[job] != nil {
			s.finish()
		}
	}
	// The other jobs start only once the seeds' first visit is over, which often ends the search.
	work(0, func() {
		for job := 1; job < s.options.Jobs; job++ {
			group.Go(func() { work(job, func() {}) })
		}
	})
	group.Wait()
	if err := errors.Join(failures...); err != nil {
		return err
	}
	return s.explainMisses()
}

// Offer hands the running search an input from elsewhere.
func (s *Search) Offer(input []byte) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.offered = append(s.offered, input)
}

func (s *Search) takeOffered() [][]byte {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	inputs := s.offered
	s.offered = nil
	return inputs
}

func (s *Search) addLibraries(paths []string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.libraries = append(s.libraries, paths...)
}

// UnknownLibraries returns, once Run has, the instrumented libraries that runs loaded and the graph lacks.
func (s *Search) UnknownLibraries() []string {
	return slices.Compact(slices.Sorted(slices.Values(s.libraries)))
}

// WithheldProof returns, once Run has, a target that was missed and that the graph shows no way to, and
// why that is no proof. Both are empty if there is none.
func (s *Search) WithheldProof() (name, doubt string) {
	for _, q := range s.quests {
		if q.doubt != "" && q.verdict.Status == NotReached && !q.Speculative {
			return q.Name, q.doubt
		}
	}
	return "", ""
}

// Stats may be called at any time, from any goroutine.
func (s *Search) Stats() Stats {
	entries, blocks := s.corpus.size()
	return Stats{
		Elapsed:    time.Since(s.started),
		Executions: s.spent.executions.Load(), Queries: s.spent.queries.Load(),
		StoppedEarly: s.spent.stopped.Load(), Crashes: s.spent.crashes.Load(), TimeOuts: s.spent.timeOuts.Load(),
		ProgramTime: time.Duration(s.spent.programTime.Load()), SolveTime: time.Duration(s.spent.solveTime.Load()),
		CorpusSize: entries, CoveredBlocks: blocks, Open: s.open(), Closest: s.closest.Load(), InputRead: s.inputRead.Load(),
		SolverFailures: s.solverFailures.summary(),
	}
}

func (s *Search) open() int { return len(s.quests) - int(s.settled.Load()) }

func (s *Search) stamp(v *Verdict) {
	v.Elapsed, v.Executions, v.Queries = time.Since(s.started), s.spent.executions.Load(), s.spent.queries.Load()
}

// count adds runs to the search's totals, and ends it if that spends the budget.
func (s *Search) count(results ...executor.Result) {
	var outcomes [executor.TimedOut + 1]int64
	var took time.Duration
	for i := range results {
		outcomes[results[i].Outcome]++
		took += results[i].Duration
	}
	s.spent.stopped.Add(outcomes[executor.Stopped])
	s.spent.crashes.Add(outcomes[executor.Crashed])
	s.spent.timeOuts.Add(outcomes[executor.TimedOut])
	s.spent.programTime.Add(int64(took))
	s.spent.executions.Add(int64(len(results)))
}

// executionsLeft returns how many more runs the budget allows, up to most.
func (s *Search) executionsLeft(most int) int {
	if s.options.MaxExecutions == 0 {
		return most
	}
	return int(max(0, min(int64(most), s.options.MaxExecutions-s.spent.executions.Load())))
}

// approach records that an input got within distance of a quest's place, at block.
func (s *Search) approach(q *quest, v *version, distance int, block int32) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if q.nearest != nil && distance >= q.distance || q.done.Load() {
		return
	}
	q.nearest, q.distance = v, distance
	q.verdict.Approach = append(q.verdict.Approach, Milestone{Elapsed: time.Since(s.started), Distance: distance, Block: block})
	s.closest.Store(block)
}
