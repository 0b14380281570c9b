package search

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/colorgo/colorgo/internal/colour"
	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/mutate"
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
	limits runLimits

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
		random:  rand.New(rand.NewPCG(s.options.RandomSeed, uint64(job))),
		clock:   clock{started: s.started, estimated: s.options.MaxExecutions != 0},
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
	w.exec.Close()
	w.addLosses(w.losses)
	w.addLibraries(w.exec.UnknownLibraries())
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
	if s.options.Strategy == FastDepthFirst || s.options.Strategy == DepthFirst {
		w.followPaper()
	} else {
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

// run executes an input without counting it.
func (w *worker) run(input []byte, mode executor.Mode) (executor.Result, bool) {
	if w.err != nil {
		return executor.Result{}, false
	}
	result, err := w.exec.Run(input, mode)
	w.clock.chargeRun(&result, mode)
	return result, w.check(err)
}

// traceRun executes an input with tracing, and leaves the route and the flipper on its trace.
// It reports whether the input joined the corpus, and whether there is a trace to work on.
func (w *worker) traceRun(v *version) (novel, ok bool) {
	if !w.working() {
		return false, false
	}
	result, ok := w.run(v.input, executor.Traced)
	if !ok {
		return false, false
	}
	w.count(result)
	w.countLosses(w.exec.Trace())
	w.route.Follow(w.painter, w.exec.Trace().Path)
	w.clock.charge(len(w.route.Path), costPerStep)
	novel = w.admit(v, result, executor.Traced)
	if w.judge(v, result) { // confirming has replaced the trace
		if !w.working() {
			return novel, false
		}
		if _, ok := w.run(v.input, executor.Traced); !ok {
			return novel, false
		}
		w.route.Follow(w.painter, w.exec.Trace().Path)
	}
	w.flipper.reset(w.exec.Trace())
	return novel, len(w.route.Path) > 0
}

// runBatch executes w.batch untraced, and keeps what is worth keeping.
// describe gives the version of the batch's i-th input.
func (w *worker) runBatch(mode executor.Mode, counted bool, describe func(i int, input []byte) *version) {
	defer w.batch.Reset()
	if w.batch.Len() == 0 || w.err != nil {
		return
	}
	var notable []*version
	var rest executor.Batch
	for batch, first := &w.batch, 0; first < w.batch.Len() && w.working(); {
		results, err := w.exec.RunBatch(batch, mode)
		if !w.check(err) {
			return
		}
		if counted {
			w.count(results...)
		}
		notable = notable[:0]
		for i := range results {
			w.clock.chargeBatched(&results[i], mode)
			if w.isNotable(&results[i]) {
				notable = append(notable, describe(first+i, slices.Clone(batch.Input(i))))
			}
		}
		for _, v := range notable {
			w.examine(v)
		}
		first += len(results)
		rest.Reset()
		for i := first; i < w.batch.Len(); i++ {
			rest.Add(w.batch.Input(i))
		}
		batch = &rest
	}
}

func (w *worker) isNotable(result *executor.Result) bool {
	if result.Outcome == executor.Crashed && w.aim.wantsFault {
		return w.aim.firstSight(result.Coverage)
	}
	return result.Novel != executor.None || result.Hit && w.aim.firstSight(result.Coverage)
}

// examine runs an input again with probes, to learn what it covers and reaches.
func (w *worker) examine(v *version) {
	if !w.working() {
		return
	}
	result, ok := w.run(v.input, executor.Guided)
	if !ok {
		return
	}
	result.Novel = executor.NewCount // the batch has already marked it as seen
	w.admit(v, result, executor.Guided)
	if result.Hit || result.Outcome == executor.Crashed {
		w.route.Follow(w.painter, w.exec.Trace().Path)
		w.judge(v, result)
	}
}

// admit offers the last run's input to the corpus.
func (w *worker) admit(v *version, result executor.Result, mode executor.Mode) bool {
	if result.Novel == executor.None && len(w.entries) > 0 {
		return false
	}
	e := &entry{version: v, took: w.clock.leanDuration(&result, mode), crashed: result.Outcome == executor.Crashed}
	run := w.exec.Covered()
	if !w.corpus.admit(e, run, w.aim.relevant, w.random) {
		return false
	}
	w.check(w.options.Store.Queue(v.input))
	w.catchUp()
	w.gain += w.worth(e)
	if logging {
		w.logEntry(e)
	}
	w.noteApproach(v, run)
	return true
}

// catchUp takes in the entries that have joined the corpus, from any worker.
func (w *worker) catchUp() {
	all, seen := w.corpus.all(), w.exec.Seen()
	for _, e := range all[len(w.entries):] {
		for _, fresh := range e.fresh {
			seen[fresh.block] |= fresh.bucket
			if !w.covered[fresh.block] {
				w.covered[fresh.block] = true
				w.coveredList = append(w.coveredList, fresh.block)
			}
		}
		w.unvisited = append(w.unvisited, waiting{entry: e})
	}
	w.entries = all
}

// rank runs inputs from outside the search, untraced, so that the closest is visited first.
func (w *worker) rank(inputs [][]byte) {
	describe := func(_ int, input []byte) *version { return seedVersion(input) }
	for _, input := range inputs {
		if !w.batch.Add(input) {
			w.runBatch(executor.Guided, false, describe)
			w.batch.Add(input)
		}
	}
	w.runBatch(executor.Guided, false, describe)
}

// runLimits keeps the time limit of a run just above what the program needs.
type runLimits struct{ current time.Duration }

// calibrate sets the limit from the slowest seed. It grows as the search goes
// on, in case the target needs a run far slower than any seed.
func (w *worker) calibrate(slowestSeed time.Duration) {
	if w.options.Run.TimeLimit != 0 {
		return
	}
	const floor, seedMargin, shareOfElapsed = 5 * time.Millisecond, 5, 500
	limit := max(floor, slowestSeed*seedMargin, min(time.Since(w.started)/shareOfElapsed, executor.DefaultTimeLimit))
	if limit > w.limits.current*5/4 {
		w.limits.current = limit
		w.exec.SetTimeLimit(limit)
	}
}
