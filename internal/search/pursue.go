package search

import (
	"cmp"
	"hash/maphash"
	"slices"
	"time"

	"github.com/colorgo/colorgo/internal/program/distance"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/frontier"
	"github.com/colorgo/colorgo/internal/search/goal"
	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/search/schedule"
)

// pursuitPlan says what a pursuit is after.
type pursuitPlan struct {
	// target is the focus if it is nil.
	target *frontier.Target
	// via, if not nil, stands in for the target until a run gets there, and only does so for good.
	via, only *goal.Goal
	// patience is how many moves in a row may find nothing new.
	patience int
	// bold adds chance to every choice. A first attempt has none, and changes as little as it can.
	bold bool
	// further means that the last move went round its loop more often than any run before. A counter
	// or a check that passes once more may be all that is lacking, so the next move goes on with that.
	further bool
	// met, unless it is zero, is one more than the block at which the run meets a sub-target. It must go on doing so.
	met int32
}

// pursuit is a chain of inputs, each made from the run of the one before.
type pursuit struct {
	*job
	pursuitPlan
	current *run.Run
	// usual is how long the first input took to trace.
	usual time.Duration
	// subTargets are the goals to meet before going on, the most urgent last.
	subTargets []*goal.Goal
	// floor is the step of the last flip. Deviations before it would undo what has been gained.
	floor int32
	// roomy makes room after each changed byte near the end, for formats that are read as a stream.
	roomy bool

	// stage is the goal that is due from step stageStart on, and along measures the current run against it.
	stage      *goal.Goal
	stageStart int32
	along      *distance.Along
	distance   distance.Distance // how near the current run gets
	best       nearest
	// detour counts the moves that have not closed in since the run was last as near as the best.
	detour int
	// diverged means that the last move left the path before the branch that it was made for.
	diverged bool
	// nearer means that it made the nearest run yet among those that meet the sub-target.
	nearer bool

	tried   map[uint64]bool // inputs
	flipped map[[2]int32]bool
	tries   int
	// retraces is how many more traces of the current input this move may ask for.
	retraces int
}

// nearest is the input that has got nearest in a pursuit.
type nearest struct {
	*run.Case
	distance distance.Distance
	floor    int32
	// breadth is the greatest at that distance.
	breadth int
}

var inputSeed = maphash.MakeSeed()

// pursue starts from a test case, which was picked for running some blocks.
func (j *job) pursue(start *run.Case, plan pursuitPlan, blocks ...int32) {
	if r, _ := j.traceForMoves(start, blocks); r != nil {
		j.pursueFrom(r, plan)
	}
}

// pursueFrom works from the last traced run toward a target.
func (j *job) pursueFrom(r *run.Run, plan pursuitPlan) {
	if j.limits.Slowest == 0 {
		j.calibrate()
	}
	if plan.target == nil {
		plan.target = j.guide.Target
	}
	p := pursuit{
		job: j, pursuitPlan: plan, current: r, usual: max(1, r.Duration), roomy: plan.bold && j.guide.Random.IntN(2) == 0, along: &j.along,
		tried: map[uint64]bool{maphash.Bytes(inputSeed, r.Input): true}, flipped: map[[2]int32]bool{},
	}
	if logging {
		j.log(r.Input, "pursue %s with patience %d", plan.target.Name, plan.patience)
	}
	defer j.hold(nil)
	defer j.thinAsUsual()
	p.survey()
	allowance := time.Duration(plan.patience) * j.limits.PerMove()
	lastFind, lastGain := j.clock.Now(), j.clock.Now()
	for stale := 0; stale < plan.patience && !plan.target.Settled(); stale++ {
		if now := j.clock.Now(); now-lastGain >= allowance || now-lastFind >= schedule.FurtherPatience*allowance {
			return
		}
		novel, ok := p.advance()
		if !ok {
			return
		}
		if novel {
			lastFind = j.clock.Now()
		}
		if p.further {
			plan.target.Furthest.Store(p.current.Case)
		}
		if novel || p.further || p.nearer {
			stale, lastGain = -1, j.clock.Now()
		}
	}
}

// advance makes one move, or steps back to the best input so far. It reports whether that found something new.
func (p *pursuit) advance() (novel, ok bool) {
	next, ok := p.untilInput(p.choose)
	if p.further, p.nearer = false, false; !ok {
		return false, p.current != nil && p.current.Case != p.best.Case && p.retreat()
	}
	if novel, ok = p.take(next); !ok {
		return novel, p.retreat()
	}
	const slack = 2
	before := p.distance
	p.survey()
	if p.distance <= p.best.distance.Plus(slack) {
		p.detour = 0
	} else if p.further = false; p.distance >= before {
		p.detour++
	}
	if p.detour > 0 && p.diverged || p.detour > schedule.LongestDetour {
		return novel, p.retreat()
	}
	return novel, true
}

// survey measures the current run against the target.
func (p *pursuit) survey() {
	const perStage, mostStages = 1000, 50
	r := p.current
	if p.via != nil {
		if arrived := p.guide.Arrival(r, p.via, 0); arrived != graph.None {
			p.meet(p.via, arrived)
			p.via, p.subTargets, p.floor, p.best = nil, nil, arrived, nearest{}
		}
	}
	stagesLeft := 0
	switch p.stageStart = 0; {
	case p.only != nil:
		p.stage = p.only
	case p.via != nil:
		p.stage = p.via
	default:
		p.stage, p.stageStart = p.guide.Stage(r, p.target)
		stagesLeft = p.target.LastStep() - int(p.stage.Key.B)
	}
	p.along.Orient(p.cfg, &r.Route, p.stage.Legs)
	var at int32
	p.distance, at = p.along.Nearest(max(p.stageStart, r.FirstUse()))
	p.distance = p.distance.Plus(distance.Distance(perStage * min(stagesLeft, mostStages)))
	if p.met != 0 && !slices.Contains(r.Path, p.met-1) {
		p.distance = p.distance.Plus(perStage)
	} else if at != graph.None && p.distance <= cmp.Or(p.best.distance, distance.Far) {
		p.noteProgress(at)
	}
	if p.best.Case == nil || p.distance <= p.best.distance {
		p.best.Case, p.best.distance, p.best.floor = r.Case, p.distance, p.floor
		p.hold(r)
	}
}

// noteProgress is for a run that is, at a step, as near as any of the pursuit.
func (p *pursuit) noteProgress(at int32) {
	partial := frontier.Partial{Target: p.target, Block: p.met - 1, Case: p.current.Case, Distance: p.distance, Breadth: p.current.Breadth(at)}
	closer := p.best.Case == nil || p.distance < p.best.distance
	broader := !closer && partial.Breadth > p.best.breadth
	if closer || broader {
		p.best.breadth = partial.Breadth
	}
	switch {
	case p.met != 0:
		p.nearer = p.Frontier.NotePartial(partial)
	case broader && p.via == nil && p.only == nil:
		partial.Block = p.current.Path[at]
		p.nearer = p.Frontier.NotePartial(partial)
	}
}

// meet measures from now on only the runs that meet a sub-target, as the current one does at a step.
func (p *pursuit) meet(sub *goal.Goal, step int32) {
	if kind := sub.Key.Kind; p.met == 0 && (p.via == nil || p.via == sub) && p.only == nil && (kind == frontier.Block || kind == frontier.CertainSuspects) {
		p.met, p.best, p.detour = p.current.Path[step]+1, nearest{}, 0
	}
}

func (p *pursuit) retreat() bool {
	p.floor, p.subTargets, p.further = p.best.floor, nil, false
	if p.current = p.held; p.current == nil || !p.working() {
		if p.current, _ = p.trace(p.best.Case, 0); p.current == nil {
			return false
		}
	}
	p.survey()
	return true
}
