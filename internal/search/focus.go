package search

import (
	"time"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/frontier"
	"github.com/colorgo/colorgo/internal/search/schedule"
)

// focus shares a job's attention among the open targets. Thousands could not each have
// a turn, so those behind one blocker take theirs together, and a larger group gets more.
type focus struct {
	targets schedule.Turns[*frontier.Target]
	groups  schedule.Turns[*group]
	open    []*group
	byBlock map[int32]*group
	// groupedAt is when the groups were made, groupedOn how many blocks were covered then, and cost what it took.
	groupedAt, cost time.Duration
	groupedOn       int
}

// group is the open targets behind one blocker, or in one block that has run, or to which no way is known.
type group struct {
	targets []*frontier.Target
	weight  float64
}

func (g *group) Settled() bool {
	for len(g.targets) > 0 && g.targets[0].Settled() {
		g.targets = g.targets[1:]
	}
	return len(g.targets) == 0
}

func (g *group) Share() float64 { return min(g.weight, schedule.MostGroupShare) }

// turnFocus lets the jobs begin on different targets.
func (j *job) turnFocus() {
	f, now := &j.focus, j.clock.Now()
	open, length := j.aim.open, max(schedule.FocusTime, schedule.Recolouring(3*j.guide.ColouringTime, now))
	if len(open) > schedule.MostUngroupedTargets && len(j.guide.Corpus.Entries) > 0 {
		if f.groupedOn != len(j.guide.Corpus.CoveredList) && now-f.groupedAt >= schedule.Recolouring(f.cost, now) {
			j.groupTargets()
		}
		if len(f.open) > 0 {
			if g := f.groups.Next(f.open, j.number*len(f.open)/j.options.Jobs, now, length); !g.Settled() {
				open = g.targets
			}
		}
	}
	j.guide.SetFocus(f.targets.Next(open, j.number*len(open)/j.options.Jobs, now, length))
}

func (j *job) groupTargets() {
	f, began, blockers := &j.focus, j.clock.Now(), j.guide.FindBlockers()
	if f.byBlock == nil {
		f.byBlock, j.guide.Hidden = map[int32]*group{}, make([]int32, len(j.cfg.Blocks))
	}
	for _, g := range f.open {
		*g = group{}
	}
	clear(j.guide.Hidden)
	f.open = f.open[:0]
	for _, t := range j.aim.open {
		if t.Settled() {
			continue
		}
		block := blockers.Of(t).To
		if block != graph.None {
			j.guide.Hidden[block]++
		} else if blockers.HasRun(t) {
			block = t.Blocks[t.LastStep()][0]
		}
		g := f.byBlock[block]
		if g == nil {
			g = &group{}
			f.byBlock[block] = g
		}
		if len(g.targets) == 0 {
			f.open = append(f.open, g)
		}
		g.targets, g.weight = append(g.targets, t), g.weight+t.Importance()
	}
	// Much code may lie behind an option that no input can change.
	for _, g := range f.open {
		if b := blockers.Of(g.targets[0]); g.weight >= schedule.LargeGroup && j.guide.SeemsClosed(blockers, b) {
			g.weight, j.guide.Hidden[b.To] = 1, 1
		}
	}
	j.clock.Charge(len(j.cfg.Blocks), schedule.CostPerBlock)
	f.groupedAt, f.groupedOn = j.clock.Now(), len(j.guide.Corpus.CoveredList)
	f.cost = f.groupedAt - began
}
