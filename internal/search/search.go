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

	"github.com/colorgo/colorgo/internal/program/distance"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/search/corpus"
	"github.com/colorgo/colorgo/internal/search/frontier"
	"github.com/colorgo/colorgo/internal/search/move"
	"github.com/colorgo/colorgo/internal/search/run"
)

// Search is the state that jobs share.
type Search struct {
	// Frontier may be loaded before Run, and saved at any time.
	Frontier *frontier.Frontier

	options  Options
	moves    []move.Spec
	cfg      *distance.CFG
	corpus   *corpus.Corpus
	accounts []account // by target
	started  time.Time
	finish   context.CancelFunc
	finished <-chan struct{}
	totals   totals
	closest  atomic.Int32
	// hasRun means that a run has been started, though it may not have ended.
	hasRun atomic.Bool
	// changed lists the blocks of Options.Changed.
	changed        []int32
	targetsByProbe func() graph.Index

	mutex      sync.Mutex
	libraries  []string
	words      []string
	offered    [][]byte
	crashSites map[uint64]bool
}

// account is what is known of one target's verdict.
type account struct {
	// doubt says why it is sought although the graph shows no way there, or is empty.
	doubt string

	// mutex also guards the target's file in the store.
	mutex   sync.Mutex
	verdict Verdict
	nearest *run.Case
	away    distance.Distance
	// refused is the last input that got there in the search alone, and replay says what its replay did.
	refused *run.Case
	replay  string
}

// New prepares a search.
func New(options Options) (*Search, error) {
	options.Jobs, options.MaxLength = max(options.Jobs, 1), cmp.Or(options.MaxLength, DefaultMaxLength)
	moves, err := options.Moves()
	if err != nil {
		return nil, err
	}
	program := options.Run.Graph
	s := &Search{
		Frontier: frontier.New(program, options.Targets), options: options, moves: moves,
		cfg: distance.NewCFG(program), corpus: corpus.New(len(program.Blocks)), accounts: make([]account, len(options.Targets)),
		started: time.Now(), crashSites: map[uint64]bool{},
	}
	s.totals.init(move.Names(moves))
	s.options.Run.ProgramTime = &s.totals.programTime
	if runtime.GOMAXPROCS(0) > 1 { // most searches soon need it, and until then a core is idle
		go s.cfg.Flow()
	}
	s.closest.Store(graph.None)
	s.targetsByProbe = sync.OnceValue(s.indexTargets)
	for _, probe := range options.Changed {
		s.changed = append(s.changed, program.BlockOfProbe(probe))
	}
	s.changed = slices.Compact(slices.Sorted(slices.Values(s.changed)))
	prover := s.cfg.NewProver()
	for i, t := range s.Frontier.Targets {
		a := &s.accounts[i]
		a.verdict.Status = report.NotReached
		for _, step := range t.Steps {
			proof := prover.Prove(step.Probes)
			if a.doubt = cmp.Or(a.doubt, proof.Doubt); proof.Unreachable {
				a.verdict.Status = report.Unreachable
				s.Frontier.Settle(t)
			}
		}
	}
	return s, nil
}

// Run searches until every target is settled, the budget is spent or ctx ends.
// It returns a verdict for each target, also beside an error.
func (s *Search) Run(ctx context.Context) ([]Verdict, error) {
	ctx, s.finish = context.WithCancel(ctx)
	defer s.finish()
	s.finished = ctx.Done()
	var err error
	if s.linger(); s.Frontier.Open() > 0 {
		err = s.runJobs(ctx)
	}
	verdicts := make([]Verdict, len(s.accounts))
	for i := range verdicts {
		if verdicts[i] = s.accounts[i].verdict; verdicts[i].Status == report.NotReached {
			s.stamp(&verdicts[i])
		}
	}
	return verdicts, err
}

// open counts the targets that are still sought. Unrecorded ones count only if there are no others.
func (s *Search) open() int {
	targets := s.Frontier.Targets
	if len(targets) == 0 || targets[0].Unrecorded == targets[len(targets)-1].Unrecorded {
		return s.Frontier.Open()
	}
	return s.openRecorded()
}

func (s *Search) openRecorded() (count int) {
	for _, t := range s.Frontier.Targets {
		if !t.Unrecorded && !t.Settled() {
			count++
		}
	}
	return count
}

// linger ends the search a while after its last recorded target is settled.
func (s *Search) linger() {
	if s.options.Linger == 0 || s.openRecorded() > 0 {
		return
	}
	go func() {
		select {
		case <-time.After(s.options.Linger):
		case <-s.options.Enough:
		case <-s.finished:
		}
		s.finish()
	}()
}

func (s *Search) runJobs(ctx context.Context) error {
	failures := make([]error, s.options.Jobs)
	var group sync.WaitGroup
	work := func(number int, warmedUp func()) {
		if failures[number] = s.work(ctx, number, warmedUp); failures[number] != nil {
			s.finish()
		}
	}
	// The other jobs start only once the seeds' first visit is over, which often ends the search.
	work(0, func() {
		for number := 1; number < s.options.Jobs; number++ {
			group.Go(func() { work(number, func() {}) })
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

func (s *Search) addWords(words []string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.words = append(s.words, words...)
}

// Words returns, once Run has, the words that the program has been seen to know.
func (s *Search) Words() []string { return slices.Compact(slices.Sorted(slices.Values(s.words))) }

// UnknownLibraries returns, once Run has, the instrumented libraries that runs loaded and the graph lacks.
func (s *Search) UnknownLibraries() []string {
	return slices.Compact(slices.Sorted(slices.Values(s.libraries)))
}

// WithheldProof returns, once Run has, a target that was missed and that the graph shows no way to, and
// why that is no proof. Both are empty if there is none.
func (s *Search) WithheldProof() (name, doubt string) {
	for i, t := range s.Frontier.Targets {
		if a := &s.accounts[i]; a.doubt != "" && a.verdict.Status == report.NotReached && !t.Speculative && !t.Unrecorded {
			return t.Name, a.doubt
		}
	}
	return "", ""
}

// approach records that an input got within some distance of a target's place, at block.
func (s *Search) approach(t *frontier.Target, c *run.Case, away distance.Distance, block int32) {
	a := &s.accounts[t.Index]
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.nearest != nil && away/distance.BranchCost >= a.away/distance.BranchCost || t.Settled() {
		return
	}
	a.nearest, a.away = c, away
	a.verdict.Approach = append(a.verdict.Approach, Milestone{Elapsed: time.Since(s.started), Distance: int(away / distance.BranchCost), Block: block})
	s.closest.Store(block)
}
