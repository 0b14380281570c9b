package executor

import (
	"slices"
	"time"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/trace"
	"github.com/colorgo/colorgo/rt"
)

// ShortestPrelude is the number of steps before the first use of the input from which resuming pays.
const ShortestPrelude = 1 << 14

const (
	// A program that noted the time in its prelude behaves differently as a checkpoint ages.
	requestsBetweenChecks = 512
	mostDisagreements     = 3
	// preludeMargin multiplies a prelude's time, for the run that has to make a checkpoint.
	preludeMargin = 4
)

// resumption says whether runs start from a checkpoint at the first use of their input.
type resumption struct {
	on bool
	// allowance is added to the time after which a run is killed, since limits are set by resumed runs.
	allowance               time.Duration
	requests, disagreements int
}

// TryResuming traces an input, and if it has a long prelude that can be skipped, has later runs skip theirs.
// Their traces then lack the prelude's finished calls, and their durations and trace limits count from its end.
// It leaves no trace.
func (e *Executor) TryResuming(input []byte) (bool, error) {
	if len(e.config.Parts) > 0 { // only the main part's first use is watched for
		return false, nil
	}
	j := job{mode: Traced, flags: rt.RequestNoNovelty | requestResume, end: 1, timeLimit: e.config.TimeLimit * TracedSlowdown, stepLimit: 1}
	if e.resumption.on || e.resumption.disagreements >= mostDisagreements || e.policy.isolation(j) != rt.IsolateBySnapshot {
		return e.resumption.on, nil
	}
	if err := e.memory.setInputs(input, uint32(len(input))); err != nil {
		return false, err
	}
	if err := e.ensureServer(); err != nil {
		return false, err
	}
	e.memory.clearTrace()
	e.memory.markCalls(e.config.Graph)
	began := time.Now()
	end, err := e.request(j, rt.IsolateBySnapshot)
	if err != nil || end.kind != served || trace.FirstStep(e.memory.trace) < ShortestPrelude {
		e.dropCheckpoints() // the runner has a filter that would slow each run
		return false, err
	}
	e.resumption.on, e.resumption.allowance = true, preludeMargin*time.Since(began)
	for range mostDisagreements {
		if agrees, err := e.checkResuming(j); agrees || err != nil {
			return e.resumption.on, err
		}
	}
	return false, nil
}

// checkResuming runs a job's first input whole and resumed. If they differ, it drops the checkpoints, and in the end resuming.
func (e *Executor) checkResuming(j job) (agrees bool, err error) {
	// Addresses differ, and with them a few paths through hash tables.
	const tolerance = 16
	r := &e.resumption
	j.mode, j.end, j.timeLimit, j.atEnd, j.teardown = Lean, j.first+1, j.timeLimit+r.allowance, nil, 0
	var results [2]Result
	var covered [2]uint32
	for _, flags := range []uint32{0, requestResume, requestResume} { // the second may only make the checkpoint
		if err := e.ensureServer(); err != nil {
			return false, err
		}
		j.flags = rt.RequestNoNovelty | flags
		if end, err := e.request(j, rt.IsolateBySnapshot); err != nil || end.kind != served {
			return true, err
		}
		i := min(flags, 1)
		if results[i], covered[i] = e.memory.result(j.first), e.memory.progress.NumCovered; results[0].Outcome == TimedOut {
			return true, nil
		}
	}
	if results[0].Outcome == results[1].Outcome && results[0].Status == results[1].Status &&
		max(covered[0], covered[1])-min(covered[0], covered[1]) <= covered[0]/tolerance {
		r.disagreements = 0
		return true, nil
	}
	r.disagreements++
	r.on = r.disagreements < mostDisagreements
	e.dropCheckpoints()
	return false, nil
}

func (r *resumption) checkIsDue() bool {
	r.requests++
	return r.on && r.requests%requestsBetweenChecks == 0
}

func (e *Executor) dropCheckpoints() {
	if e.server != nil && e.server.hasRunner && !e.server.killRunner() {
		e.dropServer()
	}
}

// widens reports whether an aim asks for more than the last, which is all that the frames in a checkpoint know.
func (m *memory) widens(colours []uint8, guided []bool, probes []int32) bool {
	for block, old := range m.colours {
		if old &= rt.ColourDead | rt.ColourDeadAfterCall; old != 0 && (block >= len(colours) || old&^colours[block] != 0) {
			return true
		}
	}
	for function, on := range guided {
		if on && m.guided[function] == 0 {
			return true
		}
	}
	return slices.ContainsFunc(probes, func(probe int32) bool {
		_, watched := slices.BinarySearch(m.watched[:m.request.NumWatched], probe)
		return !watched
	})
}

// markCalls shows the runtime where calls begin and end.
func (m *memory) markCalls(p *graph.Program) {
	for i := range p.Funcs {
		m.colours[p.Funcs[i].Entry] |= colourEnters
	}
	for block := range p.Blocks {
		if end := p.Blocks[block].End; end == graph.EndReturn || end == graph.EndResume {
			m.colours[block] |= colourReturns
		}
	}
}
