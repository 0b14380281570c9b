package search

import (
	"bytes"
	"hash/maphash"
	"slices"
	"time"

	"github.com/colorgo/colorgo/internal/colour"
	"github.com/colorgo/colorgo/internal/graph"
	"github.com/colorgo/colorgo/internal/trace"
)

const (
	// maxErrandDepth bounds errands that serve errands.
	maxErrandDepth = 6
	// triesPerMove bounds the deviations examined for one move of a pursuit.
	triesPerMove = 24
	maxRepairs   = 6
)

// pursuit is a chain of inputs, each solved from the trace of the one before.
type pursuit struct {
	*worker
	quest   *quest
	current *version
	// errands are the goals to meet before going on with the quest, the most urgent last.
	errands []*goal
	// floor is the step of the last flip. Deviations before it would undo what has been gained.
	floor int32
	// bold adds chance to every choice. A first attempt has none, and changes as little as it can.
	bold bool
	// roomy makes room after each changed byte near the end, for formats that are read as a stream.
	roomy bool

	tried   map[uint64]bool // inputs
	flipped map[[2]int32]bool
	tries   int
}

// move is a flip chosen for a reason.
type move struct {
	flip
	step, side int32
}

var inputSeed = maphash.MakeSeed()

// pursue works from an input toward the focus, until patience moves in a row have found nothing new.
func (w *worker) pursue(start *version, errand *goal, patience int, bold bool) {
	if _, ok := w.traceRun(start); ok {
		w.pursueTraced(start, errand, patience, bold)
	}
}

// pursueTraced is pursue, for an input whose trace is the current one.
func (w *worker) pursueTraced(start *version, errand *goal, patience int, bold bool) {
	p := pursuit{
		worker: w, quest: w.goals.focus.quest, current: start, bold: bold, roomy: bold && w.random.IntN(2) == 0,
		tried: map[uint64]bool{maphash.Bytes(inputSeed, start.input): true}, flipped: map[[2]int32]bool{},
	}
	if errand != nil {
		p.errands = append(p.errands, errand)
		p.finishErrands(0)
	}
	if logging {
		w.log(start.input, "pursue with patience %d", patience)
	}
	const timePerMove = time.Millisecond
	lastFind := w.clock.now()
	for stale := 0; stale < patience && !p.quest.done.Load() && w.clock.now()-lastFind < time.Duration(patience)*timePerMove; stale++ {
		m, ok := p.choose()
		if !ok {
			return
		}
		if logging {
			p.logMove(&m)
		}
		novel, ok := p.take(m)
		if !ok {
			return
		}
		if novel {
			stale, lastFind = -1, w.clock.now()
		}
	}
}

func (p *pursuit) noise() int {
	if !p.bold {
		return 0
	}
	return 4 << p.random.IntN(4)
}

// choose finds the next move: for the most urgent errand that has one, or else for the quest.
func (p *pursuit) choose() (move, bool) {
	end := int32(len(p.route.Path))
	for ; len(p.errands) > 0; p.errands = p.errands[:len(p.errands)-1] {
		p.tries = triesPerMove / 2
		if m, ok := p.mend(p.errands[len(p.errands)-1], p.floor, end, 0); ok {
			return m, true
		}
	}
	p.tries = triesPerMove
	g, from := p.stage(p.quest)
	if p.quest.Fault != nil && g.step == len(p.quest.Steps)-1 {
		if m, ok := p.provoke(g, from); ok {
			return m, true
		}
	}
	return p.mend(g, max(from, p.floor), end, 0)
}

// mend finds a move that corrects one of the deviations from g among the steps [from, to).
// If it is made for a blamed block, that block's errand is pushed. base is the distance left after g.
func (p *pursuit) mend(g *goal, from, to int32, base colour.Distance) (move, bool) {
	for _, d := range p.findDeviations(g, from, to, p.noise()) {
		if p.tries <= 0 || !p.working() {
			break
		}
		p.tries--
		if m, ok := p.correct(&d, base); ok {
			return m, true
		}
	}
	return move{}, false
}

func (p *pursuit) correct(d *deviation, base colour.Distance) (move, bool) {
	key := d.side
	if key == graph.None {
		key = p.route.Path[d.step]
	}
	p.failures[key]++
	var relaxed move
	if d.event != nil {
		m, ok := p.solve(d)
		if ok && !m.relaxed {
			return m, true
		}
		if relaxed = m; ok && (!p.bold || p.random.IntN(2) == 0) {
			return m, true
		}
	}
	if p.bold && p.random.IntN(4) == 0 {
		if m, ok := p.flipRecent(d.step); ok {
			return m, true
		}
	}
	if m, ok := p.runErrand(d, base); ok {
		return m, true
	}
	if relaxed.input != nil {
		return relaxed, true
	}
	if d.event == nil && p.random.IntN(2) == 0 {
		return p.flipRecent(d.step)
	}
	return move{}, false
}

// solve flips a deviation that depends on the input, trying a few of its instances.
func (p *pursuit) solve(d *deviation) (move, bool) {
	const instances = 3
	var fallback move
	event := d.event
	for attempt := range min(instances, len(d.others)) {
		if attempt > 0 {
			event = d.others[p.random.IntN(len(d.others))]
		}
		if m, ok := p.flipEvent(event, d.side, fallback.input == nil); ok && !m.relaxed {
			return m, true
		} else if ok {
			fallback = m
		}
	}
	return fallback, fallback.input != nil
}

func (p *pursuit) flipEvent(event *trace.Event, side int32, relax bool) (move, bool) {
	block := p.route.Path[event.Step]
	if p.flipped[[2]int32{event.Step, block}] && event.Kind == trace.Branch {
		return move{}, false // it would undo a move
	}
	wanted := p.flipper.towards(event, side)
	wanted.relax = relax
	if side != graph.None {
		wanted.failures = p.failures[side]
	}
	return p.attempt(wanted, side)
}

func (p *pursuit) attempt(wanted wish, side int32) (move, bool) {
	result := p.flipper.solve(wanted)
	if result.input == nil || p.tried[maphash.Bytes(inputSeed, result.input)] {
		return move{}, false
	}
	return move{flip: result, step: wanted.event.Step, side: side}, true
}

// runErrand makes a move toward a block that could change the deviation's value.
func (p *pursuit) runErrand(d *deviation, base colour.Distance) (move, bool) {
	if len(p.errands) >= maxErrandDepth {
		return move{}, false
	}
	key, ok := p.chooseErrand(d, p.bold)
	if !ok {
		return move{}, false
	}
	errand, depth := p.goal(key), len(p.errands)
	base = base.Plus(d.distance)
	p.noteErrand(key, base)
	p.errands = append(p.errands, errand)
	// One errand may not use up the tries that the other deviations need.
	kept := p.tries / 2
	p.tries -= kept
	m, ok := p.mend(errand, 0, d.step, base.Plus(colour.BranchCost))
	p.tries += kept
	if !ok {
		p.errands = p.errands[:depth]
	}
	return m, ok
}

// flipRecent flips one of the last choices that the input made before a step. A value
// that does not depend on the input was usually settled by one of those.
func (p *pursuit) flipRecent(step int32) (move, bool) {
	const attempts = 3
	events := p.flipper.trace.Events[:p.flipper.firstEventAt(step)]
	skip, left := 0, attempts
	if p.bold {
		skip = p.random.IntN(1 << p.random.IntN(5))
	}
	for i := len(events) - 1; i >= 0 && left > 0; i-- {
		if event := &events[i]; isCondition(event) {
			if skip--; skip >= 0 {
				continue
			}
			left--
			if m, ok := p.flipEvent(event, p.otherSide(event), false); ok {
				return m, true
			}
		}
	}
	return move{}, false
}

// otherSide picks at random a side that a switch did not take. For other events it is None.
func (p *pursuit) otherSide(event *trace.Event) int32 {
	if event.Kind == trace.Switch && int(event.Step)+1 < len(p.route.Path) {
		if edges := p.atlas.Successors(p.route.Path[event.Step]); len(edges) > 0 {
			if side := edges[p.random.IntN(len(edges))].To; side != p.route.Path[event.Step+1] {
				return side
			}
		}
	}
	return graph.None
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
	if novel, ok = p.traceRun(p.current); !ok {
		return novel, false
	}
	p.floor = m.step
	if plan == nil { // the steps have shifted
		p.floor = 0
	} else if m.relaxed || divergence(plan, p.route.Path) < len(plan) {
		mended, alive := p.repair(plan, changedBytes(nil, before, m.input))
		novel, ok = novel || mended, alive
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

// divergence returns how many steps two paths share.
func divergence(a, b []int32) int {
	shared := min(len(a), len(b))
	for i := range shared {
		if a[i] != b[i] {
			return i
		}
	}
	return shared
}

// repair brings the current input back onto the planned path, one broken branch at a time,
// without touching the locked bytes. This is how checksums and length fields catch up.
func (p *pursuit) repair(plan []int32, locked []int32) (novel, ok bool) {
	for range maxRepairs {
		shared := divergence(plan, p.route.Path)
		if shared == len(plan) {
			return novel, true
		}
		step := int32(max(shared-1, 0))
		decisions := p.flipper.decisionsFrom(step)
		event := decisions.at(step)
		if event == nil {
			break
		}
		wanted := p.flipper.towards(event, plan[shared])
		wanted.locked, wanted.relax = locked, true
		m, found := p.attempt(wanted, plan[shared])
		if !found {
			break
		}
		p.tried[maphash.Bytes(inputSeed, m.input)] = true
		locked = changedBytes(locked, p.current.input, m.input)
		slices.Sort(locked)
		p.current = p.current.child(m.input, plan[step])
		fresh, alive := p.traceRun(p.current)
		if novel = novel || fresh; !alive {
			return novel, false
		}
	}
	// Steps no longer line up with the plan. The run may still get where it was meant to.
	p.floor = min(p.floor, int32(divergence(plan, p.route.Path)))
	return novel, true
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
