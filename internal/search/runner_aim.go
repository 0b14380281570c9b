package search

import (
	"math"
	"slices"
	"time"

	"github.com/colorgo/colorgo/internal/program/distance"
	"github.com/colorgo/colorgo/internal/program/reachability"
	"github.com/colorgo/colorgo/internal/search/frontier"
	"github.com/colorgo/colorgo/internal/search/schedule"
)

// aim is what a job's program has been told about the targets that are still open.
type aim struct {
	takenAt    time.Duration
	open       []*frontier.Target
	reach      reachability.Reach
	wantsFault bool
	// examined holds the coverage hashes of runs that have had a close look.
	examined map[uint64]bool
}

// mostExamined bounds aim.examined, which is then forgotten.
const mostExamined = 1 << 18

func (a *aim) firstSight(coverage uint64) bool {
	if a.examined[coverage] {
		return false
	}
	if len(a.examined) >= mostExamined {
		clear(a.examined)
	}
	a.examined[coverage] = true
	return true
}

// takeAim colours the program for the open targets.
func (r *runner) takeAim() {
	r.aim = aim{takenAt: r.clock.Now(), examined: map[uint64]bool{}}
	var goals, probes []int32
	for _, t := range r.Frontier.Targets {
		if t.Settled() {
			continue
		}
		r.aim.open = append(r.aim.open, t)
		r.aim.wantsFault = r.aim.wantsFault || t.Fault != nil
		for i, step := range t.Steps {
			goals = append(goals, t.Blocks[i]...)
			if t.Fault == nil { // a hit ends a batch, and tells nothing without the crash
				probes = append(probes, step.Probes...)
			}
		}
	}
	r.aim.reach = r.cfg.MayReach(goals)
	r.guide.Relevant = r.cfg.Before(&r.aim.reach)
	r.guide.LookAhead(len(r.aim.open), goals)
	if r.options.NoEarlyStop || r.options.RunsGoOn {
		clear(r.aim.reach.Colours)
		r.aim.reach.Stops = false
	}
	r.clock.Charge(len(r.cfg.Blocks), schedule.CostPerBlock)
	guided := r.aim.reach.Funcs
	if r.aim.wantsFault { // or a crash in a callee would pass for one at its call
		guided = slices.Repeat([]bool{true}, len(guided))
	}
	r.exec.Aim(r.aim.reach.Colours, guided, probes)
	seen := r.exec.Seen()
	for block, relevant := range r.guide.Relevant {
		if !relevant {
			seen[block] = math.MaxUint8
		}
	}
}

// aimAgain follows the targets that have been settled, but keeps that from taking over when they fall in quick succession.
func (r *runner) aimAgain() {
	cost := time.Duration(len(r.cfg.Blocks)) * schedule.CostPerBlock
	if len(r.aim.open) != r.Frontier.Open() && r.clock.Now()-r.aim.takenAt >= schedule.Recolouring(cost, r.clock.Now()) {
		r.takeAim()
	}
}

// leadsNowhere reports whether an edge is one that turns away from every target, and has been seen to.
func (r *runner) leadsNowhere(to int32) bool {
	return r.guide.Corpus.Covered[to] && r.guide.Spread[to] == distance.Far && len(r.aim.open) == 1 && r.aim.reach.Funcs[r.cfg.Blocks[to].Func]
}

// hunting reports whether any fault is welcome, wherever it is.
func (s *Search) hunting() bool {
	targets := s.options.Targets
	return len(targets) > 0 && targets[len(targets)-1].Speculative
}
