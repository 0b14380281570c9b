package search

import (
	"bytes"
	"hash/maphash"
	"slices"
	"time"

	"github.com/colorgo/colorgo/internal/program/colour"
	"github.com/colorgo/colorgo/internal/program/graph"
)

const (
	// maxErrandDepth bounds errands that serve errands.
	maxErrandDepth = 6
	// triesPerMove bounds the deviations examined for one move of a pursuit.
	triesPerMove = 24
)

// pursuit is a chain of inputs, each solved from the trace of the one before.
type pursuit struct {
	*worker
	quest   *quest
	current *version
	// usual is how long the first input took to trace.
	usual time.Duration
	// waypoint stands in for the quest until a run gets there.
	waypoint *goal
	// errands are the goals to meet before going on with the quest, the most urgent last.
	errands []*goal
	// floor is the step of the last flip. Deviations before it would undo what has been gained.
	floor int32
	// bold adds chance to every choice. A first attempt has none, and changes as little as it can.
	bold bool
	// roomy makes room after each changed byte near the end, for formats that are read as a stream.
	roomy bool

	// stageGoal is the step of the quest that is due from stageStart on.
	stageGoal  *goal
	stageStart int32
	distance   colour.Distance // how near the current run gets
	best       foothold
	// detour counts the moves that have not closed in since the run was last as near as the best.
	detour int
	// derailed means that the last move left the path before the branch it was made for.
	derailed bool

	tried   map[uint64]bool // inputs
	flipped map[[2]int32]bool
	tries   int
}

// foothold is the input that has got nearest in a pursuit.
type foothold struct {
	*version
	distance colour.Distance
	floor    int32
}

// move is a flip chosen for a reason.
type move struct {
	flip
	step, side int32
}

var inputSeed = maphash.MakeSeed()

// pursue works from an input toward the focus, by way of waypoint if that is not nil,
// until patience moves in a row have found nothing new.
func (w *worker) pursue(start *version, waypoint *goal, patience int, bold bool) {
	if _, ok := w.traceRun(start); !ok {
		return
	}
	if w.pace.seedTime == 0 {
		w.calibrate()
	}
	p := pursuit{
		worker: w, quest: w.goals.focus.quest, current: start, waypoint: waypoint, usual: max(1, w.tracedTime), bold: bold, roomy: bold && w.random.IntN(2) == 0,
		tried: map[uint64]bool{maphash.Bytes(inputSeed, start.input): true}, flipped: map[[2]int32]bool{},
	}
	if logging {
		w.log(start.input, "pursue with patience %d", patience)
	}
	p.survey()
	const timePerMove = time.Millisecond
	lastFind := w.clock.now()
	for stale := 0; stale < patience && !p.quest.done.Load() && w.clock.now()-lastFind < time.Duration(patience)*timePerMove; stale++ {
		novel, ok := p.advance()
		if !ok {
			return
		}
		if novel {
			stale, lastFind = -1, w.clock.now()
		}
	}
}

// advance makes one move, or steps back to the best input so far. It reports whether that found something new.
func (p *pursuit) advance() (novel, ok bool) {
	m, ok := p.choose()
	if !ok {
		return false, p.current != p.best.version && p.retreat()
	}
	if logging {
		p.logMove(&m)
	}
	if novel, ok = p.take(m); !ok {
		return novel, p.retreat()
	}
	// An errand may lead away for a while, and the way back takes moves too.
	const slack, longestDetour = 2, 8
	before := p.distance
	p.survey()
	if p.distance <= p.best.distance.Plus(slack) {
		p.detour = 0
	} else if p.distance >= before {
		p.detour++
	}
	if p.detour > 0 && p.derailed || p.detour > longestDetour {
		return novel, p.retreat()
	}
	return novel, true
}

// survey measures the current run against the quest.
func (p *pursuit) survey() {
	if p.waypoint != nil {
		if arrived := p.arrival(p.waypoint, 0); arrived != graph.None {
			p.waypoint, p.errands, p.floor, p.best = nil, nil, arrived, foothold{}
		}
	}
	if p.stageGoal, p.stageStart = p.waypoint, 0; p.waypoint == nil {
		p.stageGoal, p.stageStart = p.stage(p.quest)
	}
	p.course.Orient(&p.route, p.stageGoal.legs)
	nearest := colour.Far
	for step := p.stageStart; step < int32(len(p.route.Path)); step = p.course.Next(step) {
		nearest = min(nearest, p.course.LocalDistance(step, p.route.Path[step]))
	}
	const perStage = 1000
	nearest = nearest.Plus(colour.Distance(perStage * min(len(p.quest.Steps)-1-p.stageGoal.step, 50)))
	if p.best.version == nil || nearest <= p.best.distance {
		p.best = foothold{version: p.current, distance: nearest, floor: p.floor}
	}
	p.distance = nearest
}

func (p *pursuit) retreat() bool {
	p.current, p.floor, p.errands = p.best.version, p.best.floor, nil
	if _, ok := p.traceRun(p.current); !ok {
		return false
	}
	p.survey()
	return true
}

// take runs a move's input and makes it the current one. It reports whether that found something new.
func (p *pursuit) take(m move) (novel, ok bool) {
	block := p.route.Path[m.step]
	plan := slices.Clone(p.route.Path[:m.step+1])
	before := p.current.input
	p.flipped[[2]int32{m.step, block}] = true
	p.tried[maphash.Bytes(inputSeed, m.input)] = true
	p.learnToken(before, m.input)
	if roomier := p.makeRoom(before, m.input); roomier != nil {
		m.input, plan = roomier, nil
	}
	p.current = p.current.child(m.input, block)
	if novel, ok = p.traceVariation(p.current, p.usual); !ok {
		return novel, false
	}
	p.floor, p.derailed = m.step, false
	if plan == nil { // the steps have shifted
		p.floor = 0
	} else if m.relaxed || divergence(plan, p.route.Path) < len(plan) {
		mended, alive := p.repair(plan, changedBytes(nil, before, m.input))
		novel, ok = novel || mended, alive
		if m.relaxed && p.derailed && len(p.errands) == 0 && m.side != graph.None && len(before) == len(m.input) {
			p.notePledge(newPledge(before, m.input, p.goals.spread[m.side]))
		}
	}
	if novel && m.side != graph.None {
		p.failures[m.side] = 0
	}
	if ok {
		p.finishErrands(p.floor)
	}
	return novel, ok
}

// makeRoom inserts filler after the bytes that a flip changed near the end of the input, or returns nil.
func (p *pursuit) makeRoom(before, after []byte) []byte {
	const nearEnd, room = 4, 16
	if !p.roomy || len(before) != len(after) || len(after)+room > p.options.MaxLength {
		return nil
	}
	tail := max(0, len(after)-nearEnd)
	changed := changedBytes(nil, before[tail:], after[tail:])
	if len(changed) == 0 {
		return nil
	}
	cut := tail + int(changed[len(changed)-1]) + 1
	return slices.Concat(after[:cut], bytes.Repeat([]byte{p.flipper.trace.Filler()}, room), after[cut:])
}

// finishErrands drops the errands that the run has met since a step, and those that served them.
func (p *pursuit) finishErrands(from int32) {
	for i, errand := range p.errands {
		if arrived := p.arrival(errand, from); arrived != graph.None {
			p.errands, p.floor = p.errands[:i], arrived
			return
		}
	}
}
