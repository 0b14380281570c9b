package search

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/distance"
	"github.com/colorgo/colorgo/internal/search/frontier"
	"github.com/colorgo/colorgo/internal/search/goal"
	"github.com/colorgo/colorgo/internal/search/move"
	"github.com/colorgo/colorgo/internal/search/mutate"
	"github.com/colorgo/colorgo/internal/search/query"
	"github.com/colorgo/colorgo/internal/search/schedule"
	"github.com/colorgo/colorgo/solvers"
)

// job is one thread of a search: a runner, the moves, and the tools that they work with.
type job struct {
	*runner
	number   int
	tools    move.Tools
	moves    []listedMove
	proposal move.Proposal
	focus    focus
	watches  watches
	sampling sampling
	// along is the memory of each pursuit in turn.
	along distance.Along
	// nextTarget is the position in aim.open of the target that is due a first attempt.
	nextTarget int
	// lookedAt is the number of covered blocks when the job last found no target due.
	lookedAt int
}

// listedMove is a job's own instance of a line in the list of moves.
type listedMove struct {
	move.Spec
	move.Move
	// number is its place in the search's totals.
	number int
}

func (s *Search) newJob(ctx context.Context, number int) (*job, error) {
	backend, err := s.options.NewSolver()
	if err != nil {
		return nil, err
	}
	exec, err := executor.Start(s.options.Run)
	if err != nil {
		return nil, errors.Join(err, solvers.Close(backend))
	}
	guide := &goal.Guide{
		Colourer: distance.NewColourer(s.cfg), Frontier: s.Frontier, Corpus: s.corpus.NewView(), Clock: &schedule.Clock{},
		Random: rand.New(rand.NewPCG(s.options.RandomSeed, uint64(number))), Frequency: exec.Frequency(),
	}
	if s.options.MaxExecutions == 0 {
		guide.Clock.Started = s.started
	}
	j := &job{runner: s.newRunner(ctx, exec, guide), number: number}
	j.tools = move.Tools{
		Guide: guide, Texts: &move.Texts{}, Mutator: mutate.New(guide.Random, s.options.MaxLength), MaxLength: s.options.MaxLength,
		LeadsNowhere: j.leadsNowhere, Hunting: s.hunting(), AllocationLimit: j.allocationLimit, Crashed: j.crashed, Changed: s.changed,
		Solver: query.New(query.Config{
			Context: ctx, Backend: backend, Program: s.cfg.Program, MaxLength: s.options.MaxLength,
			Clock: guide.Clock, Failures: &s.totals.solverFailures, Observe: j.countQuery,
		}),
	}
	j.tools.Mutator.Layout = s.options.Run.Parts
	for _, token := range s.options.Dictionary {
		j.tools.Mutator.Tokens.Add(token)
	}
	names := move.Names(s.moves)
	j.sampling.trims = slices.Index(names, move.Trim)
	j.thins = slices.Contains(names, move.Retrace) && j.allocationLimit == 0 // such a fault shows only in events
	for _, spec := range s.moves {
		j.moves = append(j.moves, listedMove{Spec: spec, Move: spec.New(), number: slices.Index(names, spec.Name)})
	}
	return j, nil
}

func (j *job) countQuery(block int32, answer *solvers.Answer, took time.Duration) {
	j.totals.solveTime.Add(int64(took))
	j.totals.queries.Add(1)
	if logging && took > time.Millisecond {
		j.log(nil, "slow query at %s: %v in %v by %s", j.places(block), answer.Status, took, answer.Layer)
	}
}

func (j *job) close() error {
	j.check(j.tools.Solver.Err)
	j.addWords(j.tools.Texts.Known)
	return errors.Join(j.runner.close(), j.tools.Solver.Close())
}

// ask leaves a move's answer in j.proposal, and reports whether it proposes anything.
func (j *job) ask(m *listedMove, request *move.Request) bool {
	p := &j.proposal
	if p.Reset(); m.If != nil && !m.If(request) {
		return false
	}
	began := time.Now()
	m.Propose(request, p)
	j.check(j.tools.Solver.Err)
	totals := &j.totals.moves[m.number]
	totals.took.Add(int64(time.Since(began)))
	totals.asked.Add(1)
	proposed := p.Inputs.Len() + len(p.Mutations)
	if p.SubTarget != (frontier.Key{}) || p.Retrace.LaterBudget != 0 {
		proposed++
	}
	totals.proposed.Add(int64(proposed))
	return proposed > 0
}

func (s *Search) work(ctx context.Context, number int, warmedUp func()) error {
	if ctx.Err() != nil {
		return nil
	}
	j, err := s.newJob(ctx, number)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, j.exec.Interrupt)()
	j.takeAim()
	switch {
	case len(j.aim.open) == 0: // the other jobs finished while this one started
	case s.options.Strategy == FastDepthFirst || s.options.Strategy == DepthFirst:
		j.searchDepthFirst()
	default:
		j.search(warmedUp)
	}
	return j.close()
}

func (j *job) search(warmedUp func()) {
	j.guide.EdgeWeight = j.guide.WeighEdge
	j.turnFocus()
	j.start()
	warmedUp()
	shares := j.activities()
	if logging {
		defer j.logShares(shares)
	}
	for ; j.working(); shares.Perform(j.clock) {
		j.rank(j.takeOffered())
		j.catchUp()
		j.aimAgain()
		if len(j.guide.Corpus.Entries) == 0 || len(j.aim.open) == 0 {
			return
		}
		if j.releaseHugeTrace() {
			j.tools.Solver.Release()
			j.along = distance.Along{}
		}
		j.retrySlow()
		j.turnFocus()
	}
}

func (j *job) activities() schedule.Shares {
	var shares schedule.Shares
	add := func(name string, floor float64, ready func() bool, do func()) {
		shares = append(shares, &schedule.Activity{Name: name, Floor: floor, Ready: ready, Do: func() float64 {
			before := j.gain
			do()
			return j.gain - before
		}})
	}
	add("visit", schedule.VisitFloor, func() bool { return len(j.unvisited) > 0 }, j.visitNew)
	add("each target", schedule.EachTargetFloor, j.targetMayBeDue, j.attemptNextTargets)
	add("pursue", schedule.PursueFloor, nil, j.pursueNear)
	add("last branch", schedule.LastBranchFloor, j.guide.AtSolvableEdge, j.pursueNear)
	add("sub-targets met", schedule.PartialFloor, j.Frontier.HasPartials, j.pursuePartial)
	add("other edges", schedule.OtherEdgesFloor, nil, j.pursueOpenEdge)
	add("watch", schedule.WatchFloor, j.watchIsDue, j.watchEdge)
	if slices.ContainsFunc(j.moves, func(m listedMove) bool { return m.NeedsSamples }) {
		add("sample", schedule.SampleFloor, j.sampleIsDue, j.takeSample)
	}
	for i := range j.moves {
		m := &j.moves[i]
		if chooser, ok := m.Move.(move.Chooser); ok {
			add(m.Name, m.Floor, func() bool { return chooser.Ready(&j.tools) }, func() { j.letChoose(m) })
		} else if m.Stage&move.InTurn != 0 {
			add(m.Name, m.Floor, nil, func() { j.giveTurn(m) })
		}
	}
	return shares
}
