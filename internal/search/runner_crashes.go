package search

import (
	"bytes"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/search/schedule"
	"github.com/colorgo/colorgo/internal/search/verdict"
)

// crashSite identifies a crash by its signal and its innermost frames.
type crashSite struct {
	key   uint64
	stack []int32
}

// crashOf describes a run's crash. The stack is empty if it is not known.
func crashOf(last *verdict.Run) crashSite {
	const framesCompared, prime = 4, 0x100000001b3
	if last.Outcome != executor.Crashed {
		return crashSite{}
	}
	site := crashSite{key: uint64(last.Status), stack: last.Stack()}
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
	fresh := len(site.stack) > 0 && !s.crashSites[site.key] && len(s.crashSites) < mostKept
	if fresh {
		s.crashSites[site.key] = true
	}
	return fresh
}

// keepCrash stores an input whose crash settled no target, if its replay crashes too.
func (r *runner) keepCrash(c *run.Case, site crashSite, status int) {
	input := c.Input
	r.allow(c, 0, executor.Guided)
	// In a hunt such a crash is a finding like any other, which a person will debug.
	if r.hunting() && !r.options.NoMinimise && !r.crashed[site.stack[0]] {
		if smaller := r.minimiseCrash(input, site); !bytes.Equal(smaller, input) && r.offerCrash(smaller, site, status) {
			return
		}
	}
	if r.offerCrash(input, site, status) {
		return
	}
	// Another input may go far enough wrong there to crash the optimised code too.
	const mostTries = 8
	if r.failedCrashes[site.key]++; r.failedCrashes[site.key] < mostTries {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		delete(r.crashSites, site.key)
	}
}

func (r *runner) offerCrash(input []byte, site crashSite, status int) (kept bool) {
	r.check(r.options.Store.TryCrash(input, site.stack, status, func(file string) bool {
		crashes, err := r.judge.Examine(file).Crashes()
		r.check(err)
		kept = crashes
		return crashes
	}))
	if kept && r.options.Passed != nil {
		r.options.Passed(input, true)
	}
	return kept
}

func (r *runner) minimiseCrash(input []byte, site crashSite) []byte {
	return verdict.MinimiseParts(r.options.Run.Parts, input, func(candidate []byte) bool {
		last := r.runToJudge(candidate, executor.Guided)
		return last != nil && crashOf(last).key == site.key
	}, r.within(schedule.MinimiseCrash))
}
