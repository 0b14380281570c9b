package colour

import (
	"slices"

	"github.com/colorgo/colorgo/internal/graph"
)

// contextDepth is how many callers tell two calling contexts apart.
const contextDepth = 3

// Route is one run's path with its call stacks. The zero value is ready for Follow.
type Route struct {
	Path []int32
	// FrameAt gives, for each step of the path, its index in Frames.
	FrameAt []int32
	// Frames lists every activation of a function, callers before callees.
	Frames []Frame

	atlas  *Atlas
	onward []onward // by frame, for the last Orient
	legs   []Leg
}

// Frame is one activation of a function.
type Frame struct {
	Parent int32 // None at the bottom of the stack
	Call   int32 // the parent's block that was running, or None
	Func   int32
	// Context is a hash of the nearest few calls on the stack.
	Context uint32
}

// Follow works out the stack at each step of a path. It copes with gaps, which
// longjmp, exceptions, threads and untraced functions leave.
func (r *Route) Follow(p *Painter, path []int32) {
	r.atlas, r.Path = p.Atlas, path
	r.FrameAt, r.Frames = slices.Grow(r.FrameAt[:0], len(path))[:len(path)], r.Frames[:0]
	blocks, frame, last := p.Blocks, int32(graph.None), int32(graph.None)
	for step, block := range path {
		if last != graph.None && (blocks[last].End == graph.EndReturn || blocks[last].End == graph.EndResume) {
			frame, last = r.Frames[frame].Parent, r.Frames[frame].Call
		}
		fn := blocks[block].Func
		switch {
		case p.Funcs[fn].Entry == block:
			if last != graph.None && blocks[last].End == graph.EndCall && blocks[last].Callee == graph.None {
				p.Learn(last, fn)
			}
			frame = r.push(frame, last, fn)
		case frame == graph.None || r.Frames[frame].Func != fn:
			frame = r.unwind(frame, fn)
		}
		r.FrameAt[step], last = frame, block
	}
}

func (r *Route) push(parent, call, fn int32) int32 {
	var context uint32
	if parent != graph.None {
		const shift = 32/contextDepth + 1 // so that older calls drop out
		context = r.Frames[parent].Context<<shift ^ uint32(call)*0x9e3779b1>>(32-shift)
	}
	r.Frames = append(r.Frames, Frame{Parent: parent, Call: call, Func: fn, Context: context})
	return int32(len(r.Frames) - 1)
}

// maxUnwind keeps interleaved threads from making Follow quadratic.
const maxUnwind = 1000

func (r *Route) unwind(frame, fn int32) int32 {
	for depth := 0; frame != graph.None && depth < maxUnwind; depth++ {
		if r.Frames[frame].Func == fn {
			return frame
		}
		frame = r.Frames[frame].Parent
	}
	return r.push(graph.None, graph.None, fn)
}

// Stack returns the block running at a step, then the calls that led to it.
func (r *Route) Stack(step int32) []int32 {
	stack := []int32{r.Path[step]}
	for frame := &r.Frames[r.FrameAt[step]]; frame.Parent != graph.None; frame = &r.Frames[frame.Parent] {
		stack = append(stack, frame.Call)
	}
	return stack
}

// Context identifies the calling context of a step.
func (r *Route) Context(step int32) uint32 { return r.Frames[r.FrameAt[step]].Context }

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
	// afterReturn is the distance that remains if the frame returns.
	afterReturn Distance
}

// Orient prepares Distance and Arrives for a goal.
func (r *Route) Orient(legs []Leg) {
	r.legs = legs
	r.onward = slices.Grow(r.onward[:0], len(r.Frames))[:len(r.Frames)]
	for i, frame := range r.Frames {
		way := onward{afterReturn: Far}
		if frame.Parent != graph.None {
			way.leg = r.onward[frame.Parent].leg
			for _, edge := range r.atlas.Successors(frame.Call) {
				way.afterReturn = min(way.afterReturn, r.distanceIn(frame.Parent, edge.To))
			}
			if int(way.leg) < len(legs)-1 && slices.Contains(legs[way.leg].Ends, frame.Call) {
				way.leg++
			}
		}
		r.onward[i] = way
	}
}

// Distance returns how far the goal is from block, were it entered with the stack of step.
func (r *Route) Distance(step, block int32) Distance { return r.distanceIn(r.FrameAt[step], block) }

// LocalDistance is like Distance, but does not let the step's function return.
func (r *Route) LocalDistance(step, block int32) Distance {
	leg := &r.legs[r.onward[r.FrameAt[step]].leg]
	return leg.Local[block].Plus(leg.Rest)
}

func (r *Route) distanceIn(frame, block int32) Distance {
	way := r.onward[frame]
	leg := &r.legs[way.leg]
	distance := leg.Local[block].Plus(leg.Rest)
	if way.afterReturn < distance {
		distance = min(distance, way.afterReturn.Plus(r.atlas.exits()[block]))
	}
	return distance
}

// Arrives reports whether a step is in a goal block with the whole call chain on its stack.
func (r *Route) Arrives(step int32) bool {
	last := &r.legs[len(r.legs)-1]
	block := r.Path[step]
	return last.Local[block] <= MaxHandicap && int(r.onward[r.FrameAt[step]].leg) == len(r.legs)-1 && slices.Contains(last.Ends, block)
}
