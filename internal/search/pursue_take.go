package search

import (
	"bytes"
	"hash/maphash"
	"slices"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/search/frontier"
	"github.com/colorgo/colorgo/internal/search/goal"
	"github.com/colorgo/colorgo/internal/search/move"
	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/search/schedule"
)

// take runs a choice and makes it the current run. It reports whether that found something new.
func (p *pursuit) take(next choice) (novel, ok bool) {
	before, solved := p.current.Input, next.Input
	plan := slices.Clone(p.current.Path[:next.Step+1])
	if logging {
		p.logChoice(&next)
	}
	p.flipped[[2]int32{next.Step, next.Branch}] = true
	p.tried[maphash.Bytes(inputSeed, solved)] = true
	p.tools.LearnToken(before, solved)
	if roomier := p.makeRoom(before, solved); roomier != nil {
		next.Input, plan = roomier, nil
	}
	if novel, ok = p.goOn(next.Case); !ok {
		if next.To != graph.None && p.working() {
			p.Frontier.Edge(next.To).Note(frontier.RunTimeOut)
		}
		return novel, false
	}
	p.floor, p.diverged = max(next.Step, 0), false
	if next.Step == graph.None { // it is another input altogether
		p.subTargets = nil
	} else if plan == nil { // the steps have shifted
		p.floor = 0
	} else if p.current.SharedSteps(plan) < len(plan) {
		var mended bool
		mended, ok = p.repair(plan, run.ChangedBytes(nil, before, solved))
		if novel = novel || mended; p.diverged {
			p.noteMask(next, before)
		}
	}
	if next.To != graph.None {
		edge := p.Frontier.Edge(next.To)
		if path := p.current.Path; ok && plan != nil && (p.diverged || len(path) <= len(plan) || path[len(plan)] != next.To) {
			edge.Note(frontier.Diverged)
		}
		if p.further = ok && !p.diverged && edge.Further(p.current.Times(next.To)); novel {
			edge.Succeed()
		}
	}
	if ok {
		p.dropSubTargetsMet()
	}
	return novel, ok
}

// goOn makes the run of a test case the current one, if it gives a trace.
func (p *pursuit) goOn(c *run.Case) (novel, ok bool) {
	r, novel := p.trace(c, p.usual)
	if r != nil {
		p.current = r
	}
	return novel, r != nil
}

// noteMask keeps the bytes of a choice that diverged, if their condition is as near as any run has come.
func (p *pursuit) noteMask(next choice, before []byte) {
	if !next.OffPath || len(p.subTargets) > 0 || next.To == graph.None || len(before) != len(next.Input) || p.target != p.guide.Target {
		return
	}
	if away := p.guide.Spread[next.To]; away <= p.guide.Focus.Closest && p.target.AddMask(frontier.NewMask(before, next.Input, away)) {
		p.guide.Epoch++
	}
}

// makeRoom inserts filler after the bytes that a flip changed near the end of the input, or returns nil.
func (p *pursuit) makeRoom(before, after []byte) []byte {
	const nearEnd, room = 4, 16
	if !p.roomy || len(before) != len(after) || len(after)+room > p.options.MaxLength {
		return nil
	}
	tail := max(0, len(after)-nearEnd)
	changed := run.ChangedBytes(nil, before[tail:], after[tail:])
	if len(changed) == 0 {
		return nil
	}
	cut := tail + int(changed[len(changed)-1]) + 1
	return slices.Concat(after[:cut], bytes.Repeat([]byte{p.current.Trace.Filler()}, room), after[cut:])
}

// repair brings the current run back onto the planned path, one broken branch at a time, without touching the locked bytes.
func (p *pursuit) repair(plan, locked []int32) (novel, ok bool) {
	for range schedule.MostRepairs {
		shared := p.current.SharedSteps(plan)
		if shared == len(plan) {
			return novel, true
		}
		next, found := p.untilInput(func() (choice, bool) {
			request, step := p.newRequest(), int32(max(shared-1, 0))
			decisions := p.current.DecisionsFrom(step)
			request.Edge, request.Locked = &goal.Deviation{Step: step, To: plan[shared], Edge: plan[shared], Event: decisions.At(step)}, locked
			return p.firstProposal(move.OnDivergence, request, 0)
		})
		if p.current == nil {
			return novel, false
		} else if !found {
			break
		}
		p.tried[maphash.Bytes(inputSeed, next.Input)] = true
		locked = run.ChangedBytes(locked, p.current.Input, next.Input)
		slices.Sort(locked)
		fresh, alive := p.goOn(next.Case)
		if novel = novel || fresh; !alive {
			return novel, false
		}
	}
	// Steps no longer line up with the plan. The run may still get where it was meant to.
	shared := p.current.SharedSteps(plan)
	p.floor, p.diverged = min(p.floor, int32(shared)), shared < len(plan)
	return novel, true
}

// dropSubTargetsMet drops the sub-targets that the run has met since the floor, and those that served them.
func (p *pursuit) dropSubTargetsMet() {
	for i, sub := range p.subTargets {
		if arrived := p.guide.Arrival(p.current, sub, p.floor); arrived != graph.None {
			if p.subTargets, p.floor = p.subTargets[:i], arrived; i == 0 && p.bold {
				p.meet(sub, arrived)
			}
			return
		}
	}
}
