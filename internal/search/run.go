package search

import (
	"slices"
	"time"

	"github.com/colorgo/colorgo/internal/executor"
)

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
func (w *worker) traceRun(v *version) (novel, ok bool) { return w.traceVariation(v, 0) }

// traceVariation is traceRun for an input that is given up if it is far slower than one that took so long.
func (w *worker) traceVariation(v *version, usual time.Duration) (novel, ok bool) {
	if !w.working() {
		return false, false
	}
	result, cut, ok := w.traceToHorizon(v, usual)
	if !ok {
		return false, false
	}
	w.count(result)
	if result.Outcome == executor.TimedOut && !result.Hit && usual != 0 {
		w.postpone(v)
		return false, false
	}
	w.tracedTime = result.Duration
	w.countLosses(w.exec.Trace())
	if w.exec.Trace().InputRead() {
		w.inputRead.Store(true)
	}
	switch {
	case !cut:
		w.followTrace()
		novel = w.admit(v, result, executor.Traced)
		if w.judge(v, result) { // confirming has replaced the trace
			ok = w.working() && w.retrace(v)
		}
	case v.ranWhole.Swap(true):
		w.followTrace()
	default:
		novel, ok = w.lookBeyond(v, result.Hit, usual)
	}
	if ok {
		w.flipper.reset(w.exec.Trace())
	}
	return novel, ok && len(w.route.Path) > 0
}

func (w *worker) retrace(v *version) bool {
	_, _, ok := w.traceToHorizon(v, 0)
	if ok {
		w.followTrace()
	}
	return ok
}

func (w *worker) followTrace() {
	w.route.Follow(w.painter, w.exec.Trace().Path)
	w.clock.charge(len(w.route.Path), costPerStep)
}

// runBatch executes w.batch untraced, and keeps what is worth keeping.
// describe gives the version of the batch's i-th input. They are variations of parent, or if that is nil, seeds.
func (w *worker) runBatch(mode executor.Mode, parent *entry, describe func(i int, input []byte) *version) {
	defer w.batch.Reset()
	if w.batch.Len() == 0 || w.err != nil {
		return
	}
	var usual time.Duration
	if parent != nil {
		usual = max(1, time.Duration(parent.took.Load())*slowdown[mode])
	}
	var notable []*version
	var rest executor.Batch
	for batch, first := &w.batch, 0; first < w.batch.Len() && w.working(); {
		w.allow(usual, mode)
		results, err := w.exec.RunBatch(batch, mode)
		if !w.check(err) {
			return
		}
		if parent != nil {
			w.count(results...)
		}
		notable = notable[:0]
		for i := range results {
			w.clock.chargeBatched(&results[i], mode)
			if !w.isNotable(&results[i]) {
				continue
			}
			if v := describe(first+i, slices.Clone(batch.Input(i))); results[i].Outcome != executor.TimedOut || results[i].Hit {
				notable = append(notable, v)
			} else if results[i].Novel == executor.NewBlock || w.random.IntN(8) == 0 {
				w.postpone(v)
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
	w.allow(0, executor.Guided)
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
	e := &entry{version: v, timed: mode == executor.Lean, crashed: result.Outcome == executor.Crashed}
	e.took.Store(int64(w.clock.leanDuration(&result, mode)))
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
			w.runBatch(executor.Guided, nil, describe)
			w.batch.Add(input)
		}
	}
	w.runBatch(executor.Guided, nil, describe)
}
