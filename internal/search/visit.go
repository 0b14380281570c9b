package search

import (
	"math/bits"
	"slices"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/distance"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/corpus"
	"github.com/colorgo/colorgo/internal/search/goal"
	"github.com/colorgo/colorgo/internal/search/move"
	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/search/schedule"
	"github.com/colorgo/colorgo/rt"
)

// waiting is an entry that no job had visited when this one learnt of it.
type waiting struct {
	*corpus.Entry
	urgency int
	epoch   int // of the guide when urgency was measured
}

// start gives the first job the seeds, and visits the closest.
func (j *job) start() {
	if seeds := j.options.Seeds; j.number == 0 && len(seeds) > 1 {
		j.rank(seeds)
		j.visitNew()
	} else if j.number == 0 {
		seed := run.Seed(nil)
		if len(seeds) == 1 {
			seed.Input = seeds[0]
		}
		j.pursue(seed, pursuitPlan{patience: schedule.FirstPatience})
	}
	j.catchUp()
	if entries := j.guide.Corpus.Entries; j.number == 0 && len(entries) > 0 && j.working() {
		j.measure(entries[0]) // its first run paid for the process's page faults
	}
	j.calibrate()
}

// takeMostUrgent returns nil if there is no entry to visit, or another job has claimed it.
func (j *job) takeMostUrgent() *corpus.Entry {
	best := -1
	for i := range j.unvisited {
		candidate := &j.unvisited[i]
		if candidate.epoch != j.guide.Epoch {
			candidate.urgency, candidate.epoch = j.guide.Urgency(candidate.Entry), j.guide.Epoch
		}
		if best < 0 || candidate.urgency <= j.unvisited[best].urgency {
			best = i
		}
	}
	if best < 0 {
		return nil
	}
	e := j.unvisited[best].Entry
	if j.unvisited = slices.Delete(j.unvisited, best, best+1); e.Claimed.Swap(true) {
		return nil
	}
	return e
}

// visitNew makes the first visit to the most urgent entry that has had none.
func (j *job) visitNew() {
	e := j.takeMostUrgent()
	if e == nil {
		return
	}
	j.measure(e)
	j.trimMessages(e)
	r, last := j.traceForMoves(e.Case, e.FirstBlocks())
	if r == nil {
		return
	}
	_, nearest := j.nearestInTrace(r)
	e.Steps.Store(int32(schedule.TraceMargin*max(last, nearest) + 1))
	var later []*run.Case // a traced run would take the place of r
	for i := range j.moves {
		m := &j.moves[i]
		if m.Stage&move.OnVisit == 0 || !j.ask(m, j.requestFor(goal.Pick{Entry: e}, r)) {
			continue
		} else if !m.Traced {
			j.runProposal(&j.proposal, e, r, m.number)
			continue
		}
		for n := range j.proposal.Origins {
			later = append(later, childOf(e.Case, r, &j.proposal, n, m.number))
		}
	}
	if e.NewBlocks > 0 && j.guide.FreshDistance(e) <= j.guide.Focus.Closest.Plus(distance.BranchCost) && j.working() {
		j.pursueFrom(r, pursuitPlan{patience: schedule.FirstPatience})
	}
	for _, c := range later {
		j.trace(c, 0)
	}
}

// traceForMoves is traceThrough, of the test case or of one that stands in for it.
func (j *job) traceForMoves(c *run.Case, blocks []int32) (traced *run.Run, last int) {
	if standIn := c.StandIn.Load(); standIn != nil {
		standIn.Steps.Store(max(standIn.Steps.Load(), c.Steps.Load()))
		return j.traceThrough(standIn, blocks)
	}
	c.StandIn.Store(c)
	traced, last = j.traceThrough(c, blocks)
	for i := 0; i < len(j.moves) && traced != nil; i++ {
		m := &j.moves[i]
		if m.Stage&move.BeforeUse == 0 || !j.ask(m, j.requestFor(goal.Pick{}, traced)) {
			continue
		}
		standIn := childOf(c, traced, &j.proposal, 0, m.number)
		if traced, last = j.traceThrough(standIn, blocks); traced != nil {
			if _, all := j.lastEntered(traced.Path, blocks); all {
				c.StandIn.Store(standIn)
				break
			}
		}
		traced, last = j.traceThrough(c, blocks)
	}
	return traced, last
}

func (j *job) requestFor(pick goal.Pick, from *run.Run) *move.Request {
	return &move.Request{Tools: &j.tools, From: from, Pick: pick, Target: j.guide.Target, MostInputs: j.executionsLeft(rt.MaxBatch)}
}

// childOf returns a proposal's n-th input as a test case. From may be nil if the proposal names no step.
func childOf(parent *run.Case, from *run.Run, p *move.Proposal, n, number int) *run.Case {
	branch := int32(graph.None)
	if step := p.Origins[n].Step; step != graph.None {
		branch = from.Path[step]
	}
	return parent.Child(append([]byte{}, p.Inputs.Input(n)...), branch, number)
}

// giveTurn lets a move pick an input, and runs what it makes of it.
func (j *job) giveTurn(m *listedMove) {
	pick := j.guide.Affordable(m.Pick)
	var r *run.Run
	if !m.Untraced {
		if r, _ = j.traceForMoves(pick.Case, pick.Blocks); r == nil {
			return
		}
	} else {
		j.compareModes(pick.Entry)
	}
	request := j.requestFor(pick, r)
	if request.Bold = true; j.ask(m, request) {
		j.runProposal(&j.proposal, pick.Entry, r, m.number)
	}
}

// letChoose gives a turn to a move that picks its own input.
func (j *job) letChoose(m *listedMove) {
	p := &j.proposal
	proposes := j.ask(m, j.requestFor(goal.Pick{}, nil))
	learner, learns := m.Move.(move.Learner)
	switch j.outlines = j.outlines[:0]; {
	case !proposes:
	case len(p.Mutations) > 0:
		j.allow(p.Parent.Case, 0, executor.Lean)
		j.check(j.exec.Mutate(p.Mutations, func(input []byte) {
			if p.Inputs.Add(input) {
				p.Origins = append(p.Origins, move.Origin{Step: graph.None, To: graph.None})
			}
		}))
		j.runProposal(p, p.Parent, nil, m.number)
	case p.Mark != nil:
		for n := range p.Origins {
			var outline run.Outline
			if r, _ := j.trace(childOf(p.Parent.Case, nil, p, n, m.number), 0); r != nil {
				outline = run.Outline{Result: r.Result, Mark: p.Mark(n, r)}
			}
			j.outlines = append(j.outlines, outline)
		}
	case learns: // an early stop would hide how the runs differ
		j.teardown.skipNext = true // so that its batches can be compared
		j.runProposalIn(executor.Lean, p, p.Parent, nil, m.number)
	default:
		j.runProposal(p, p.Parent, nil, m.number)
	}
	if learns {
		learner.Learn(&j.tools, j.outlines)
	}
}

func (j *job) pursueNear() {
	// Most loops lead nowhere however long they are, so going on with one grows rarer.
	t, random := j.guide.Target, j.guide.Random
	if furthest := t.Furthest.Load(); furthest != nil && random.Uint32N(2+t.Resumed.Load()/schedule.ResumesPerStep) == 0 {
		t.Resumed.Add(1)
		j.pursue(furthest, pursuitPlan{patience: j.patience(), bold: random.IntN(2) == 0, further: true})
		return
	}
	pick := (*goal.Guide).PickNear
	if random.IntN(schedule.AfreshEvery) == 0 {
		pick = (*goal.Guide).PickAfresh
	}
	j.pursuePick(j.guide.Affordable(pick))
}

func (j *job) pursuePartial() {
	if partial, ok := j.Frontier.NextPartial(j.guide.Random); ok {
		j.pursue(partial.Case, pursuitPlan{target: partial.Target, patience: j.patience(), bold: true, met: partial.Block + 1}, partial.Block)
	}
}

func (j *job) pursueOpenEdge() { j.pursuePick(j.guide.Affordable((*goal.Guide).PickOpenEdge)) }

func (j *job) pursuePick(pick goal.Pick) {
	if pick.Entry == nil {
		return
	}
	plan := pursuitPlan{patience: j.patience(), bold: true}
	if pick.Via.Kind != 0 {
		if !j.guide.Affords(pick.Via) {
			return
		}
		plan.via = j.guide.Goal(pick.Via)
	}
	j.pursue(pick.Case, plan, pick.Blocks...)
}

// patience makes most pursuits short, and a few very long.
func (j *job) patience() int {
	return min(schedule.MostPatience, schedule.FirstPatience<<bits.TrailingZeros32(j.guide.Random.Uint32()))
}

// targetMayBeDue reports whether there are targets beside the focus, and coverage that they have not been held against.
func (j *job) targetMayBeDue() bool {
	return len(j.aim.open) > 1 && (j.nextTarget > 0 || j.lookedAt != len(j.guide.Corpus.CoveredList))
}

// attemptNextTargets takes several in a turn, so that a few all have their attempts before the first costly batch.
func (j *job) attemptNextTargets() {
	until := j.clock.Now() + schedule.EachTargetTime
	for j.attemptNextTarget(); j.nextTarget > 0 && j.clock.Now() < until && j.working(); {
		j.attemptNextTarget()
	}
}

// attemptNextTarget goes round the open targets, and gives a first attempt to one that the corpus has come nearer to.
// A turn in focus takes a colouring of the whole program, for which thousands of targets would wait minutes.
func (j *job) attemptNextTarget() {
	if j.nextTarget == 0 {
		j.lookedAt = len(j.guide.Corpus.CoveredList)
	}
	if j.nextTarget++; j.nextTarget > len(j.aim.open) {
		j.nextTarget = 0
		return
	}
	t := j.aim.open[j.nextTarget-1]
	if t.Settled() {
		return
	}
	g, block, away := j.guide.Approach(t)
	if tried := t.TriedAt.Load(); block == graph.None || tried != 0 && uint32(away)+1 >= tried || !t.TriedAt.CompareAndSwap(tried, uint32(away)+1) {
		return
	}
	if e := j.guide.Corpus.Holder(block, j.guide.Random); e != nil {
		j.pursue(e.Case, pursuitPlan{patience: schedule.FirstPatience, target: t, only: g}, block)
	}
}
