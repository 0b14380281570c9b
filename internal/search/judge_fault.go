package search

import (
	"slices"
	"time"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/target"
	"github.com/colorgo/colorgo/internal/trace"
)

func (q *quest) measuresAllocation() bool {
	return q.Fault != nil && q.Fault.Kind == target.ExcessiveAllocation
}

// judgingMode is the cheapest kind of run that shows whether a quest is fulfilled.
func (q *quest) judgingMode() executor.Mode {
	if q.measuresAllocation() {
		return executor.Traced
	}
	return executor.Guided
}

func (q *quest) placeHolds(block int32) bool {
	_, holds := slices.BinarySearch(q.blocks[len(q.blocks)-1], block)
	return holds
}

// allocatesTooMuch reports whether the last run, which must be traced, asked for the quest's size at its place.
func (w *worker) allocatesTooMuch(q *quest) bool {
	t := w.exec.Trace()
	return slices.ContainsFunc(t.Events, func(e trace.Event) bool {
		return e.Kind == trace.Pin && e.Use == trace.Allocation && e.Value >= q.Fault.Size && q.placeHolds(t.Path[e.Step])
	})
}

// diesAt reports whether the run may have ended at the quest's place.
func (w *worker) diesAt(q *quest) bool {
	if w.exec.Trace().Cut && q.Fault.Kind != target.DeepRecursion {
		return q.Fault.Matches != nil // which may learn the stack from a sanitizer
	}
	last := int32(len(w.route.Path) - 1)
	stack := w.route.Stack(last)
	at := slices.IndexFunc(stack, func(block int32) bool { return q.Fault.Beneath && q.placeHolds(block) || !w.inSystemHeader(block) })
	switch {
	case q.Fault.Kind == target.DeepRecursion:
	case at < 0 || !q.placeHolds(stack[at]) || q.Place().Strict && !followsChain(&w.route, last, q.Place().Calls):
		return false
	case at == 0 && w.ranOnce(stack[0]) && !slices.Contains(q.Place().Probes, w.lastProbeHit(stack[0])):
		return false
	}
	return q.Fault.Stack == nil || q.Fault.Stack(stack)
}

func (w *worker) inSystemHeader(block int32) bool {
	file := w.atlas.FuncOf(block).File
	return file >= 0 && target.IsSystemHeader(w.atlas.Files[file])
}

// ranOnce reports whether the path's last block is not also earlier on it, so that its probes show how far it got.
func (w *worker) ranOnce(block int32) bool {
	return slices.Index(w.route.Path, block) == len(w.route.Path)-1
}

func (w *worker) lastProbeHit(block int32) int32 {
	b := &w.atlas.Blocks[block]
	probe := b.FirstLine + b.NumLines - 1
	for probe > b.FirstLine && !w.exec.ProbeHit(probe) {
		probe--
	}
	return probe
}

// faultMatches has the last word on a fresh run of the file that fulfils a quest.
func (w *worker) faultMatches(q *quest, file string, result executor.Result, stderr []byte) bool {
	if q.Fault == nil || q.Fault.Matches == nil {
		return true
	}
	death := target.Death{Input: file, Stderr: stderr, Signal: result.Status, StackUnknown: w.exec.Trace().Cut}
	if block := w.route.Path[len(w.route.Path)-1]; q.placeHolds(block) && !w.ranOnce(block) {
		place := w.atlas.Lines[q.Place().Probes[0]]
		for _, line := range w.atlas.LinesOf(block) {
			death.LineUnknown = death.LineUnknown || line != place
		}
	}
	return q.Fault.Matches(death)
}

// crashSite identifies a crash by its signal and its innermost frames.
type crashSite struct {
	key   uint64
	stack []int32
}

// lastCrash describes the last run's crash. The stack is empty if it is not known.
func (w *worker) lastCrash(result executor.Result) crashSite {
	const framesCompared, prime = 4, 0x100000001b3
	if result.Outcome != executor.Crashed || len(w.route.Path) == 0 {
		return crashSite{}
	}
	site := crashSite{key: uint64(result.Status), stack: w.route.Stack(int32(len(w.route.Path) - 1))}
	for _, block := range site.stack[:min(len(site.stack), framesCompared)] {
		site.key = site.key*prime + uint64(block)
	}
	return site
}

// firstCrashAt reports whether no crash before had this site.
func (s *Search) firstCrashAt(site crashSite) bool {
	const mostKept = 1000
	s.mutex.Lock()
	defer s.mutex.Unlock()
	fresh := len(site.stack) > 0 && !s.crashStacks[site.key] && len(s.crashStacks) < mostKept
	if fresh {
		s.crashStacks[site.key] = true
	}
	return fresh
}

// keepCrash stores an input whose crash settled no quest. It reports whether it ran the program again.
func (w *worker) keepCrash(input []byte, site crashSite, status int) (ranAgain bool) {
	// In a hunt such a crash is a finding like any other, which a person will debug.
	if ranAgain = w.hunting() && !w.options.NoMinimise && !w.faults.crashed[site.stack[0]]; ranAgain {
		const allowance = 20 * time.Millisecond
		deadline := w.clock.now() + allowance
		crashesThere := func(candidate []byte) bool {
			result, ok := w.run(candidate, executor.Guided)
			if ok {
				w.route.Follow(w.painter, w.exec.Trace().Path)
			}
			return ok && w.lastCrash(result).key == site.key
		}
		input = shrink(input, crashesThere, func() bool { return w.err == nil && w.clock.now() < deadline })
	}
	w.check(w.options.Store.Crash(input, site.stack, status))
	return ranAgain
}
