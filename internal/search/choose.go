package search

import (
	"hash/maphash"
	"slices"

	"github.com/colorgo/colorgo/internal/program/colour"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/trace"
)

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
	g, from := p.stageGoal, p.stageStart
	if p.quest.Fault != nil && p.waypoint == nil && g.step == len(p.quest.Steps)-1 {
		if m, ok := p.provoke(g, from); ok {
			return m, true
		}
	}
	return p.mend(g, max(from, p.floor), end, 0)
}

// mend finds a move that corrects one of the deviations from g among the steps [from, to).
// If it is made for a blamed block, that block's errand is pushed. base is the distance left after g.
func (p *pursuit) mend(g *goal, from, to int32, base colour.Distance) (move, bool) {
	for _, d := range p.findDeviations(g, from, to, p.noise(), &p.course) {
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
	wanted.mayShrink = len(p.errands) == 0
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
	if p.waypoint == nil {
		p.noteErrand(key, base)
	}
	p.errands = append(p.errands, errand)
	// One errand may not use up the tries that the other deviations need.
	kept := p.tries / 2
	p.tries -= kept
	m, ok := p.mend(errand, p.errandStart(d, errand), d.step, base.Plus(colour.BranchCost))
	p.tries += kept
	if !ok {
		p.errands = p.errands[:depth]
	}
	return m, ok
}

// errandStart returns the step from which an errand may look for deviations. A value that was
// returned, or chosen by a branch, owes nothing to earlier calls of the function that made it.
func (p *pursuit) errandStart(d *deviation, errand *goal) int32 {
	var funcs []int32
	remote := false
	for _, suspect := range p.blame(p.route.Path[d.step], d.side) {
		if slices.Contains(errand.legs[0].Ends, suspect.Block) {
			remote = remote || suspect.Remote
			funcs = append(funcs, p.atlas.Blocks[suspect.Block].Func)
		}
	}
	if remote && (!p.bold || p.random.IntN(3) != 0) {
		return 0
	}
	slices.Sort(funcs)
	for step := d.step; step >= 0; step-- {
		frame := &p.route.Frames[p.route.FrameAt[step]]
		if _, suspected := slices.BinarySearch(funcs, frame.Func); suspected {
			return frame.Start
		}
	}
	return 0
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
