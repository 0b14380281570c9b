package search

import (
	"time"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/search/verdict"
)

// crashSite identifies a crash by its signal and its innermost frames.
type crashSite struct {
	key   uint64
	stack []int32
}

// crashOf describes a run's crash. The stack is empty if it is not known.
func crashOf(run *verdict.Run) crashSite {
	const framesCompared, prime = 4, 0x100000001b3
	if run.Outcome != executor.Crashed {
		return crashSite{}
	}
	site := crashSite{key: uint64(run.Status), stack: run.Stack()}
	for _, block := range site.stack[:min(len(site.stack), framesCompared)] {
		site.key = site.key*prime + uint64(block)
	}
	return site
}

// firstCrashAt reports whether no crash that was kept, or given up, had this site.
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

// keepCrash stores an input whose crash settled no quest, if its replay crashes too.
func (w *worker) keepCrash(input []byte, site crashSite, status int) {
	// In a hunt such a crash is a finding like any other, which a person will debug.
	if w.hunting() && !w.options.NoMinimise && !w.faults.crashed[site.stack[0]] {
		if smaller := w.minimiseCrash(input, site); len(smaller) < len(input) && w.offerCrash(smaller, site, status) {
			return
		}
	}
	if w.offerCrash(input, site, status) {
		return
	}
	// Another input may go far enough wrong there to crash the optimised code too.
	const mostTries = 8
	if w.failedCrashes[site.key]++; w.failedCrashes[site.key] < mostTries {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		delete(w.crashStacks, site.key)
	}
}

func (w *worker) offerCrash(input []byte, site crashSite, status int) (kept bool) {
	w.check(w.options.Store.TryCrash(input, site.stack, status, func(file string) bool {
		crashes, err := w.verdicts.Examine(file).Crashes()
		w.check(err)
		kept = crashes
		return crashes
	}))
	return kept
}

func (w *worker) minimiseCrash(input []byte, site crashSite) []byte {
	const allowance = 20 * time.Millisecond
	return verdict.Minimise(input, func(candidate []byte) bool {
		run := w.runToJudge(candidate, executor.Guided)
		return run != nil && crashOf(run).key == site.key
	}, w.until(w.clock.now()+allowance))
}
