package executor

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/colorgo/colorgo/internal/input"
	"github.com/colorgo/colorgo/internal/trace"
	"github.com/colorgo/colorgo/rt"
)

// Executor runs one program, one input at a time.
type Executor struct {
	config     Config
	path       string
	memory     *memory
	workspace  *workspace
	server     *server // nil when it has to be started again
	policy     policy
	resumption resumption
	stats      Stats

	interrupted atomic.Bool
	// lazyBinding is set for a program that does not load with all its symbols bound.
	lazyBinding bool
	earlyStop   bool
	watching    bool
	brief       bool
	stepLimit   int
	teardown    uint32
	// inputTouched means that a confirming run has had the input file.
	inputTouched bool
	// startupProbes were set before the server started, and so belong to every run.
	startupProbes []int32
	// startTime is how long we waited for the server to start.
	startTime time.Duration
	// savedSeen stands in for the shared table if the program writes over that.
	savedSeen []uint8

	results      []Result
	covered      []BlockCount
	trace        trace.Trace
	traceDecoded bool
	killedLast   bool // the last of results is of a run that we killed
}

// Stats counts what an executor has done.
type Stats struct {
	Runs int64
	// Servers counts the times that the program was executed, and Runners their forks.
	Servers, Runners int64
}

// Start starts the program and does not wait for it: call it early, and the program loads while
// the caller works. If the program then fails to start, the first run returns the error.
func Start(config Config) (*Executor, error) {
	e := &Executor{config: config.withDefaults(), earlyStop: true}
	if config.InputAsArgument && strings.Count(strings.Join(config.Args, " "), inputMark) != 1 {
		return nil, errors.New("to pass the input as an argument, the arguments must hold one @@")
	}
	var err error
	if e.path, err = locate(config.Program); err != nil {
		return nil, err
	}
	if config.Parts.Has(input.Message) {
		if err := checkNetwork(e.path); err != nil {
			return nil, err
		}
	}
	if e.workspace, err = newWorkspace(&e.config); err != nil {
		return nil, err
	}
	if e.memory, err = newMemory(config.Graph, e.workspace.fixedPath(), config.describeParts(e.workspace.paths)); err != nil {
		e.workspace.close()
		return nil, err
	}
	e.policy.alwaysFork = config.ForkEachRun
	// A harness's server would start after LLVMFuzzerInitialize, which is where it reads its arguments.
	e.policy.forkFirst = config.wordsVary() && config.Graph.Lookup("LLVMFuzzerTestOneInput") != nil
	e.memory.request.Delivery = config.delivery()
	if config.InputAsArgument {
		index, offset := config.markedArgument()
		e.memory.request.Argument, e.memory.request.ArgumentOffset = uint32(index+1), uint32(offset)
	}
	if err := e.launchServer(); err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

// Close ends every process of the executor and removes its files. Slices that it returned are then invalid.
func (e *Executor) Close() {
	if e.memory != nil {
		e.dropServer()
		e.memory.close()
		e.workspace.close()
		e.memory = nil
	}
}

// Interrupt makes Run and RunBatch return [ErrInterrupted], now and from now on. Confirm and RunAlone still work.
// Any goroutine may call it, as in context.AfterFunc(ctx, e.Interrupt).
func (e *Executor) Interrupt() { e.interrupted.Store(true) }

// Aim sets the colour of each block, the functions that a Guided run follows, and the probes
// that make a Hit. Missing entries are zero, so nil colours never stop a run.
func (e *Executor) Aim(colours []uint8, guided []bool, probes []int32) {
	m := e.memory
	if e.resumption.on && m.widens(colours, guided, probes) {
		e.dropCheckpoints()
	}
	if clear(m.colours[copy(m.colours, colours):]); e.resumption.on {
		m.markCalls(e.config.Graph)
	}
	clear(m.guided)
	for function, on := range guided {
		if on {
			m.guided[function] = 1
		}
	}
	probes = slices.Compact(slices.Sorted(slices.Values(probes)))
	m.request.NumWatched = uint32(copy(m.watched, probes))
}

// SetTimeLimit sets the limit of each run, at no cost. Limits well under a millisecond work where
// runs share a process; other runs get 10 ms more. A Traced run gets [TracedSlowdown] times as long.
func (e *Executor) SetTimeLimit(limit time.Duration) { e.config.TimeLimit = limit }

// SetTraceLimit cuts the traces of Traced runs after so many steps, and stops most such runs soon after.
// Zero, as at first, keeps all that fits.
func (e *Executor) SetTraceLimit(steps int) { e.stepLimit = steps }

// SetEarlyStop says whether colours may stop the runs that follow. At first they may.
func (e *Executor) SetEarlyStop(on bool) { e.earlyStop = on }

// SetTeardown lets the Lean runs that follow stop where they call a function by its symbol. With None, as at first, they go on.
func (e *Executor) SetTeardown(function int32) { e.teardown = uint32(function + 1) }

// SetWatching says whether the Traced runs that follow log their comparisons, which makes them several times slower.
func (e *Executor) SetWatching(on bool) { e.watching = on }

// Run runs one input. Until the next run, Trace, ProbeHit and Covered tell more of it.
func (e *Executor) Run(input []byte, mode Mode) (Result, error) {
	if err := e.memory.setInputs(input, uint32(len(input))); err != nil {
		return Result{}, err
	}
	e.memory.clearTrace()
	results, err := e.runInputs(job{mode: mode, flags: rt.RequestAllProbes, end: 1, teardown: e.teardown})
	if err != nil {
		return Result{}, err
	}
	return results[0], nil
}

// RunBatch runs Lean or Guided inputs in order, and stops after one that has Hit or had to be killed.
// The results are valid until the next run. With an error come those of the runs that finished.
func (e *Executor) RunBatch(b *Batch, mode Mode) ([]Result, error) {
	if err := e.memory.setInputs(b.data, b.ends...); err != nil {
		return nil, err
	}
	return e.runInputs(job{mode: mode, end: b.Len(), batch: true, teardown: e.teardown})
}

// Trace returns the trace of the last Run or Confirm. That of a Guided run has only its Path.
func (e *Executor) Trace() *trace.Trace {
	if !e.traceDecoded {
		e.DecodeTrace(&e.trace, bytes.Clone(e.memory.input(0)))
		e.traceDecoded = true
	}
	return &e.trace
}

// DecodeTrace is Trace for a caller that has its own memory for it, and the run's input.
func (e *Executor) DecodeTrace(into *trace.Trace, input []byte) {
	into.Decode(e.memory.trace, input, len(e.memory.seen))
	into.Divide(e.config.Parts)
	limit := int(e.memory.request.Horizon)
	into.Cut = into.Cut || limit != 0 && len(into.Path) >= limit
}

// DropTrace forgets the last trace, and gives back the memory that the largest has taken.
func (e *Executor) DropTrace() {
	e.trace, e.traceDecoded = trace.Trace{}, true
	_ = unix.Madvise(e.memory.trace, unix.MADV_REMOVE) // if this fails, the pages merely stay
}

// ProbeHit reports whether the last run executed a line of a function that it followed.
// After RunBatch it answers for watched probes only.
func (e *Executor) ProbeHit(probe int32) bool { return e.memory.probes[probe] == 1 }

// ProbesHit returns, in order, the probes for which ProbeHit is true.
func (e *Executor) ProbesHit() []int32 { return setProbes(e.memory.probes) }

// Covered returns the counted blocks that the last run entered. The slice is reused.
func (e *Executor) Covered() []BlockCount {
	m := e.memory
	e.covered = e.covered[:0]
	for _, c := range m.covered[:min(int(m.progress.NumCovered), len(m.covered))] {
		if int(c.Block) < len(m.seen) {
			e.covered = append(e.covered, BlockCount{Block: int32(c.Block), Count: uint8(c.Count)})
		}
	}
	return e.covered
}

// Seen returns, for each block, a bit for each bucket of counts that a run has had there:
// 1, 2, 3, 4-7, 8-15, 16-31, 32-127, 128-255. The caller may change it between runs.
func (e *Executor) Seen() []uint8 { return e.memory.seen }

// Frequency returns, for each block, the number of runs that counted it.
func (e *Executor) Frequency() []uint32 { return e.memory.frequency }

// UnknownLibraries returns the instrumented libraries that runs have loaded and the graph lacks.
// Their code runs unobserved until the caller loads a graph with them and starts anew.
func (e *Executor) UnknownLibraries() []string {
	m := e.memory
	paths := string(m.libraries[:min(int(m.progress.LibrariesUsed), len(m.libraries))])
	return strings.FieldsFunc(paths, func(r rune) bool { return r == 0 })
}

// Stats returns the counts so far.
func (e *Executor) Stats() Stats { return e.stats }
