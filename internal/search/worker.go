package search

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/colour"
	"github.com/colorgo/colorgo/internal/search/mutate"
	"github.com/colorgo/colorgo/internal/search/verdict"
	"github.com/colorgo/colorgo/solvers"
)

// worker is one job: a copy of the program, a solver, and its own view of the search.
type worker struct {
	*Search
	job    int
	ctx    context.Context
	err    error // the first failure; once set, runs do nothing
	random *rand.Rand
	clock  clock
	exec   *executor.Executor
	pace   pace

	verdicts *verdict.Judge
	// failedCrashes counts, by crash site, the inputs whose replay did not crash.
	failedCrashes map[uint64]int

	aim     aim
	painter *colour.Painter
	goals   goals
	route   colour.Route
	course  colour.Bearing // of the pursuit under way
	bearing colour.Bearing // toward whichever goal was last asked about
	flipper flipper
	finder  deviationFinder
	widener widener
	mutator *mutate.Mutator
	havoc   havoc
	batch   executor.Batch
	faults  faultState

	// tracedTime is how long the last traced run took.
	tracedTime time.Duration
	// slimAt, if not zero, is when to give back the memory of a huge trace.
	slimAt time.Duration

	// entries is the part of the corpus that covered and coveredList reflect.
	entries     []*entry
	unvisited   []waiting
	covered     []bool
	coveredList []int32
	// failures counts, by side, the attempts on it since one last found something.
	failures []uint32
	// gain totals the worth of what this worker has found.
	gain   float64
	losses map[lossSite]int64
}

func (s *Search) newWorker(ctx context.Context, job int) (*worker, error) {
	solver, err := s.options.NewSolver()
	if err != nil {
		return nil, err
	}
	exec, err := executor.Start(s.options.Run)
	if err != nil {
		return nil, errors.Join(err, solvers.Close(solver))
	}
	blocks := len(s.atlas.Blocks)
	w := &worker{
		Search: s, job: job, ctx: ctx, exec: exec,
		random:   rand.New(rand.NewPCG(s.options.RandomSeed, uint64(job))),
		clock:    clock{started: s.started, estimated: s.options.MaxExecutions != 0},
		verdicts: verdict.New(s.options.Run.Graph, exec), failedCrashes: map[uint64]int{},
		painter: colour.NewPainter(s.atlas),
		covered: make([]bool, blocks), failures: make([]uint32, blocks), losses: map[lossSite]int64{},
	}
	w.flipper.init(w, solver)
	w.faults.init(s.quests)
	w.mutator = mutate.New(w.random, s.options.MaxLength)
	for _, token := range s.options.Dictionary {
		w.mutator.Tokens.Add(token)
	}
	return w, nil
}

func (w *worker) close() error {
	w.addLosses(w.losses)
	w.addLibraries(w.exec.UnknownLibraries())
	w.exec.Close()
	if errors.Is(w.err, executor.ErrInterrupted) {
		w.err = nil
	}
	return errors.Join(w.err, solvers.Close(w.flipper.solver))
}

func (s *Search) work(ctx context.Context, job int, warmedUp func()) error {
	if ctx.Err() != nil {
		return nil
	}
	w, err := s.newWorker(ctx, job)
	if err != nil {
		return err
	}
	stop := context.AfterFunc(ctx, w.exec.Interrupt)
	defer stop()
	w.takeAim()
	switch {
	case len(w.aim.open) == 0: // the other jobs finished while this one started
	case s.options.Strategy == FastDepthFirst || s.options.Strategy == DepthFirst:
		w.followPaper()
	default:
		w.searchHybrid(warmedUp)
	}
	return w.close()
}

// working reports whether the search goes on.
func (w *worker) working() bool {
	return w.err == nil && w.ctx.Err() == nil && w.open() > 0 && w.executionsLeft(1) > 0
}

func (w *worker) check(err error) bool {
	if w.err == nil {
		w.err = err
	}
	return w.err == nil
}
