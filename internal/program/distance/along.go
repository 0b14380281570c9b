package distance

import (
	"slices"

	"github.com/colorgo/colorgo/internal/program/graph"
)

// Leg is one part of the way to a goal. All legs but the last end at a call that
// must be on the stack; a goal with no call chain has one leg.
type Leg struct {
	Table
	// Ends lists the blocks at which the leg ends.
	Ends []int32
	// Rest is the length of the legs that follow.
	Rest Distance
}

// onward says how a frame can go on toward the goal.
type onward struct {
	leg int32
	// afterReturn and afterThrow are the distances that remain if the frame returns, and if an exception leaves it.
	afterReturn, afterThrow Distance
	known                   bool
}

// Along measures a route against a goal. The zero value is ready for Orient.
type Along struct {
	*graph.Route
	cfg    *CFG
	legs   []Leg
	exits  []Distance
	onward []onward // by frame
}

// Orient sets the route and the goal. It is needed again when either changes.
func (b *Along) Orient(cfg *CFG, route *graph.Route, legs []Leg) {
	b.cfg, b.Route, b.legs, b.exits = cfg, route, legs, cfg.exits()
	b.onward = slices.Grow(b.onward[:0], len(b.Frames))[:len(b.Frames)]
	clear(b.onward)
}

func (b *Along) onwardOf(frame int32) *onward {
	way := &b.onward[frame]
	if !way.known {
		b.measure(frame)
	}
	return way
}

// measure works out a frame's way when it is first asked for. Most frames are passed over.
func (b *Along) measure(index int32) {
	frame, way := &b.Frames[index], onward{known: true, afterReturn: Far, afterThrow: Far}
	if frame.Parent != graph.None {
		outer, edges := b.onwardOf(frame.Parent), b.cfg.Successors(frame.Call)
		if way.leg, way.afterThrow = outer.leg, outer.afterThrow; len(edges) > 0 {
			way.afterReturn = b.distanceIn(frame.Parent, edges[0].To)
		}
		if len(edges) > 1 {
			way.afterThrow = b.distanceIn(frame.Parent, edges[1].To)
		}
		if int(way.leg) < len(b.legs)-1 && slices.Contains(b.legs[way.leg].Ends, frame.Call) {
			way.leg++
		}
	}
	b.onward[index] = way
}

// Distance returns how far the goal is from block, were it entered with the stack of step.
func (b *Along) Distance(step, block int32) Distance { return b.distanceIn(b.FrameAt[step], block) }

// LocalDistance is like Distance, but does not let the step's function return.
func (b *Along) LocalDistance(step, block int32) Distance {
	leg := &b.legs[0]
	if len(b.legs) > 1 {
		leg = &b.legs[b.onwardOf(b.FrameAt[step]).leg]
	}
	return leg.Local[block].Plus(leg.Rest)
}

// Detour is like Distance for a block that the step passed over. Where the step's function
// returned anyway, a quicker way out gains nothing, so only the ways within it count.
func (b *Along) Detour(step, block int32) Distance {
	if b.returned(&b.Frames[b.FrameAt[step]]) {
		return b.LocalDistance(step, block)
	}
	return b.Distance(step, block)
}

// Rank makes a block's Detour comparable with those in other frames. A colouring takes a call that is passed over
// to cost nothing, so the way out of one that failed must not count in full either.
func (b *Along) Rank(step, block int32, detour Distance) Distance {
	const discount = 8
	for frame := b.FrameAt[step]; ; frame = b.Frames[frame].Parent {
		leg := &b.legs[b.onwardOf(frame).leg]
		if local := leg.Local[block].Plus(leg.Rest); local <= detour {
			return local + (detour-local)/discount
		}
		call := b.Frames[frame].Call
		if b.Frames[frame].Parent == graph.None || b.cfg.Blocks[call].NumEdges == 0 {
			return detour
		}
		block = b.cfg.Successors(call)[0].To
	}
}

// returned is false for a frame that an exception has left.
func (b *Along) returned(frame *graph.Frame) bool {
	return frame.Return != graph.None && b.cfg.Blocks[b.Path[frame.Return]].End == graph.EndReturn
}

func (b *Along) distanceIn(frame, block int32) Distance {
	way := b.onwardOf(frame)
	leg := &b.legs[way.leg]
	distance := leg.Local[block].Plus(leg.Rest)
	if way.afterReturn < distance {
		distance = min(distance, way.afterReturn.Plus(b.exits[block]))
	}
	if way.afterThrow < distance {
		distance = min(distance, way.afterThrow.Plus(b.cfg.unwinds()[block]))
	}
	return distance
}

// Next returns the step after a given one, passing over any call that cannot lead to the goal and that returned.
func (b *Along) Next(step int32) int32 {
	for step++; int(step) < len(b.Path); {
		frame := &b.Frames[b.FrameAt[step]]
		if frame.Start != step || !b.returned(frame) || b.LocalDistance(step, b.Path[step]) != Far {
			break
		}
		step = frame.Return + 1
	}
	return step
}

// Arrives reports whether a step is in a goal block with the whole call chain on its stack.
func (b *Along) Arrives(step int32) bool {
	last := &b.legs[len(b.legs)-1]
	block := b.Path[step]
	return last.Local[block] <= MaxHandicap && int(b.onwardOf(b.FrameAt[step]).leg) == len(b.legs)-1 && slices.Contains(last.Ends, block)
}

// Nearest returns how near the route gets from a step on, and the first step at which it does, or None.
func (b *Along) Nearest(from int32) (nearest Distance, at int32) {
	nearest, at = Far, graph.None
	for step := from; int(step) < len(b.Path); step = b.Next(step) {
		if away := b.LocalDistance(step, b.Path[step]); away < nearest {
			nearest, at = away, step
		}
	}
	return nearest, at
}
