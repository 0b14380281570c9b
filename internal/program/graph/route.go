package graph

import "slices"

// contextDepth is how many callers tell two calling contexts apart.
const contextDepth = 3

// Route is one run's path with its call stacks. The zero value is ready for Follow.
type Route struct {
	Path []int32
	// FrameAt gives, for each step of the path, its index in Frames.
	FrameAt []int32
	// Frames lists every activation of a function, callers before callees.
	Frames []Frame
}

// Frame is one activation of a function.
type Frame struct {
	Parent int32 // None at the bottom of the stack
	Call   int32 // the parent's block that was running, or None
	Func   int32
	Start  int32 // its first step
	Return int32 // the step at which it returned, or None
	// Context is a hash of the nearest few calls on the stack.
	Context uint32
}

// Follow works out the stack at each step of a path. It copes with gaps, which
// longjmp, exceptions, threads and untraced functions leave. It tells learn, unless that is nil, of each call through a pointer.
func (r *Route) Follow(p *Program, path []int32, learn func(call, fn int32)) {
	r.Path = path
	r.FrameAt, r.Frames = slices.Grow(r.FrameAt[:0], len(path))[:len(path)], r.Frames[:0]
	blocks, frame, last := p.Blocks, int32(None), int32(None)
	for step, block := range path {
		if last != None && (blocks[last].End == EndReturn || blocks[last].End == EndResume) {
			r.Frames[frame].Return = int32(step - 1)
			frame, last = r.Frames[frame].Parent, r.Frames[frame].Call
		}
		fn := blocks[block].Func
		afterPointerCall := last != None && blocks[last].End == EndCall && blocks[last].Callee == None
		switch {
		case p.Funcs[fn].Entry == block:
			if afterPointerCall && learn != nil {
				learn(last, fn)
			}
			frame = r.push(frame, last, fn, int32(step))
		case afterPointerCall && p.Funcs[fn].Coroutine && blocks[last].Func != fn: // it is resumed
			frame = r.push(frame, last, fn, int32(step))
		case frame == None || r.Frames[frame].Func != fn:
			frame = r.unwind(frame, fn, int32(step))
		}
		r.FrameAt[step], last = frame, block
	}
}

func (r *Route) push(parent, call, fn, step int32) int32 {
	var context uint32
	if parent != None {
		const shift = 32/contextDepth + 1 // so that older calls drop out
		context = r.Frames[parent].Context<<shift ^ uint32(call)*0x9e3779b1>>(32-shift)
	}
	r.Frames = append(r.Frames, Frame{Parent: parent, Call: call, Func: fn, Start: step, Return: None, Context: context})
	return int32(len(r.Frames) - 1)
}

// maxUnwind keeps interleaved threads from making Follow quadratic.
const maxUnwind = 1000

func (r *Route) unwind(frame, fn, step int32) int32 {
	for depth := 0; frame != None && depth < maxUnwind; depth++ {
		if r.Frames[frame].Func == fn {
			return frame
		}
		frame = r.Frames[frame].Parent
	}
	return r.push(None, None, fn, step)
}

// Stack returns the block running at a step, then the calls that led to it.
func (r *Route) Stack(step int32) []int32 {
	stack := []int32{r.Path[step]}
	for frame := &r.Frames[r.FrameAt[step]]; frame.Parent != None; frame = &r.Frames[frame.Parent] {
		stack = append(stack, frame.Call)
	}
	return stack
}

// Context identifies the calling context of a step.
func (r *Route) Context(step int32) uint32 { return r.Frames[r.FrameAt[step]].Context }
