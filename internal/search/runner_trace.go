package search

import (
	"runtime/debug"
	"time"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/distance"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/search/schedule"
	"github.com/colorgo/colorgo/internal/trace"
)

// A trace of so many steps or labels leaves hundreds of megabytes behind, which are given back after a while.
const hugeTrace, hugeTraceKept = 1 << 20, time.Second

// tracer is the memory of a runner's runs.
type tracer struct {
	// latest is the last traced run, held one that must outlive the next, and spare neither.
	latest, held, spare *run.Run
	// aside is for the runs that judge, which leave the latest as it is. It has no stacks until they are asked for.
	aside  run.Run
	serial uint64
	// releaseAt, if not zero, is when to give back the memory of a huge trace.
	releaseAt time.Duration
	losses    map[Loss]int64
	awaited   []bool // by block; scratch
}

// hold keeps a run beyond the next traced one, unless it would cost more to copy than to make again. Nil keeps none.
func (t *tracer) hold(r *run.Run) {
	if t.held != nil && t.held != t.latest && t.held != r {
		t.spare = t.held
	}
	if t.held = r; r != nil && r.Trace.NumLabels() > schedule.MostHeldRecords {
		t.held = nil
	}
}

// vacate returns the memory for the next traced run.
func (t *tracer) vacate() *run.Run {
	if t.latest != nil && t.latest == t.held {
		t.latest.Detach()
		t.latest, t.spare = t.spare, nil
	}
	if t.latest == nil {
		t.latest = &run.Run{}
	}
	return t.latest
}

// decode makes into the last run, which was of c.
func (r *runner) decode(into *run.Run, c *run.Case, result executor.Result) *run.Run {
	r.serial++
	into.Case, into.Result, into.Serial = c, result, r.serial
	r.exec.DecodeTrace(&into.Trace, c.Input)
	into.Path = into.Trace.Path
	if max(len(into.Path), into.Trace.NumLabels()) > hugeTrace {
		r.releaseAt = r.clock.Now() + hugeTraceKept
	}
	return into
}

func (r *runner) follow(path *run.Run) *run.Run {
	path.Follow(r.cfg.Program, path.Trace.Path, r.guide.Learn)
	r.clock.Charge(len(path.Path), schedule.CostPerStep)
	return path
}

// releaseHugeTrace gives back the memory of a huge trace, if there has been none for a while.
func (r *runner) releaseHugeTrace() bool {
	if r.releaseAt == 0 || r.clock.Now() < r.releaseAt {
		return false
	}
	r.tracer = tracer{serial: r.serial, losses: r.losses, awaited: r.awaited}
	r.guide.Release()
	r.exec.DropTrace()
	go debug.FreeOSMemory() // by then the caller has let go too
	return true
}

// traceUpToLimit returns a run that has no route yet, or nil. One that timed out is of no use if usual is set.
func (r *runner) traceUpToLimit(c *run.Case, usual time.Duration) (traced *run.Run, cut bool) {
	limit, into := r.limits.Trace(int(c.Steps.Load())), r.vacate()
	r.exec.SetTraceLimit(limit)
	r.allow(c, usual, executor.Traced)
	began := r.clock.Now()
	result, ok := r.executeThinned(c.Input)
	if !ok {
		return nil, false
	}
	r.limits.NoteTrace(r.clock.Now() - began)
	r.totals.countRuns(result)
	if result.Outcome == executor.TimedOut && !result.Hit && usual != 0 {
		r.postpone(c, result)
		return nil, false
	}
	r.decode(into, c, result)
	return into, result.Outcome != executor.TimedOut && len(into.Path) >= limit
}

// trace runs a test case with labels, and reports whether it joined the corpus. The run is nil if there is none to
// work on, as when it is far slower than usual, which may be zero. It is valid until the next, unless it is held.
func (r *runner) trace(c *run.Case, usual time.Duration) (traced *run.Run, novel bool) {
	if !r.working() {
		return nil, false
	}
	if layout := r.options.Run.Parts; !layout.Whole(c.Input) { // a part without its slot could not be solved for
		c = c.Child(layout.Canonical(c.Input), c.Branch, c.Move)
	}
	if longer := r.options.Run.Parts.Continued(c.Input); longer != nil && len(longer) <= r.options.MaxLength {
		c = c.Child(longer, c.Branch, c.Move)
	}
	traced, cut := r.traceUpToLimit(c, usual)
	if traced == nil {
		return nil, false
	}
	if novelty := traced.Novel; r.triesResuming(traced, cut) {
		if traced, cut = r.traceUpToLimit(c, usual); traced == nil {
			return nil, false
		}
		traced.Novel = max(traced.Novel, novelty) // the first run has marked it as seen
	}
	r.countLosses(&traced.Trace)
	switch {
	case !cut:
		novel = r.admit(c, traced.Result, executor.Traced, false)
		r.lookForTeardown(r.follow(traced))
		r.settleClaimsOf(traced)
	case c.RanWhole.Swap(true):
		r.follow(traced)
	default:
		traced, novel = r.lookBeyond(traced, usual)
	}
	if traced == nil || len(traced.Path) == 0 || r.err != nil || r.Frontier.Open() == 0 {
		return nil, novel
	}
	return traced, novel
}

// triesResuming has runs skip their prelude, if this one has a long one. It reports whether that has cost the trace.
func (r *runner) triesResuming(traced *run.Run, cut bool) bool {
	const mostTries = 1 << 8
	if r.preludes >= mostTries || len(traced.Path) < executor.ShortestPrelude || traced.Hit || len(traced.Input) == 0 {
		return false
	}
	if first := traced.FirstRead(); first < executor.ShortestPrelude || first == len(traced.Path) && !cut {
		return false
	}
	if r.preludes++; r.preludes&(r.preludes-1) != 0 || r.preludes == 2 { // the second is the first again
		return false
	}
	r.allow(traced.Case, 0, executor.Traced)
	resumes, err := r.exec.TryResuming(traced.Input)
	if r.check(err); resumes {
		r.preludes = mostTries
	}
	return true
}

func (r *runner) countLosses(t *trace.Trace) {
	if t.InputRead() && !r.totals.inputRead.Load() {
		r.totals.inputRead.Store(true)
	}
	for i := range t.Events {
		if event := &t.Events[i]; event.Kind == trace.Loss {
			r.losses[Loss{Block: t.Path[event.Step], Cause: event.Cause}]++
		}
	}
}

// lookBeyond runs the whole of an input whose trace was cut, for what it covers and reaches.
// It returns a trace that goes as far as the run's nearest point to the focus.
func (r *runner) lookBeyond(traced *run.Run, usual time.Duration) (_ *run.Run, novel bool) {
	c := traced.Case
	if traced.Hit {
		r.examine(c, false)
	}
	novel, nearest, ok := r.runWhole(c, usual)
	for cut := true; ok && cut; {
		if away, _ := r.nearestInTrace(traced); away <= nearest {
			break
		}
		c.Steps.Store(int32(len(traced.Path) * schedule.TraceGrowth))
		traced, cut = r.traceUpToLimit(c, usual*schedule.TraceGrowth)
		ok = traced != nil && traced.Outcome != executor.TimedOut && r.working()
	}
	if !ok {
		return nil, novel
	}
	return r.follow(traced), novel
}

// runWhole runs an input untraced. It reports whether that was new, and how near it came
// to the focus, which is Far if a quicker input gets to the same point.
func (r *runner) runWhole(c *run.Case, usual time.Duration) (novel bool, nearest distance.Distance, ok bool) {
	if !r.working() {
		return false, 0, false
	}
	mode := r.untracedMode()
	r.allow(c, usual, mode)
	result, ok := r.execute(c.Input, mode)
	if !ok {
		return false, 0, false
	}
	if result.Outcome == executor.TimedOut && !result.Hit && usual != 0 {
		r.postpone(c, result)
		return false, 0, false
	}
	block, nearest := r.nearestOf(r.exec.Covered())
	result.Novel = executor.NewCount // the traced run has already marked its part as seen
	novel = r.admit(c, result, mode, false)
	if block != graph.None && !r.corpus.IsQuickestTo(block, c) {
		nearest = distance.Far
	}
	if result.Hit || result.Outcome == executor.Crashed || r.untracedMode() != mode || novel && len(r.aim.open) > 1 {
		r.examine(c, false)
	} else if novel {
		r.slow.unprobed = append(r.slow.unprobed, unprobed{c, r.clock.Now() + schedule.SlowShare*r.clock.LeanDuration(&result, mode)})
	}
	return novel, nearest, r.working()
}

// nearestInTrace returns how near a run comes to the focus, and the step at which it first does.
func (r *runner) nearestInTrace(traced *run.Run) (nearest distance.Distance, at int) {
	nearest, plain := distance.Far, r.guide.Focus.Plain
	for step, block := range traced.Path {
		if plain[block] < nearest {
			nearest, at = plain[block], step
		}
	}
	return nearest, at
}

// traceThrough traces a test case until it has entered some blocks, if its run does. It returns the step of the last.
func (r *runner) traceThrough(c *run.Case, blocks []int32) (traced *run.Run, last int) {
	for steps := 0; ; {
		if traced, _ = r.trace(c, 0); traced == nil {
			return nil, 0
		}
		last, all := r.lastEntered(traced.Path, blocks)
		if !traced.Trace.Cut || len(traced.Path) <= steps || len(traced.Path) >= schedule.LongTrace || all && 3*last < 2*len(traced.Path) {
			return traced, last
		}
		steps = len(traced.Path)
		c.Steps.Store(int32(steps * schedule.TraceGrowth))
	}
}

// lastEntered returns the step by which a path has entered as many of some blocks as it does, and whether that is all.
func (t *tracer) lastEntered(path, blocks []int32) (last int, all bool) {
	for _, block := range blocks {
		t.awaited[block] = true
	}
	left := len(blocks)
	for step := 0; step < len(path) && left > 0; step++ {
		if block := path[step]; t.awaited[block] {
			t.awaited[block], last, left = false, step, left-1
		}
	}
	for _, block := range blocks {
		t.awaited[block] = false
	}
	return last, left == 0
}
