package graph

import (
	"slices"
	"sort"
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

	// followed is a copy of the last path, which was of program. The next usually begins as it did.
	followed []int32
	program  *Program
}

// Frame is one activation of a function.
type Frame struct {
	Parent int32 // None at the bottom of the stack
	Call   int32 // the parent's block that was running, or None
	Func   int32
	Start  int32 // its first step
	Return int32 // the step at which it returned or passed an exception on, or None
	// Context is a hash of the nearest few calls on the stack.
	Context uint32
}

// Follow works out the stack at each step of a path. It copes with gaps, which
// longjmp, exceptions, threads and untraced functions leave. It tells learn, unless that is nil, of each call through a pointer
// that comes after the steps shared with the last path.
func (r *Route) Follow(p *Program, path []int32, learn func(call, fn int32)) {
	if r.program != p {
		r.program, r.followed = p, r.followed[:0]
	}
	shared := SharedSteps(r.followed, path)
	frame, last := r.rewind(shared)
	r.Path, r.followed = path, append(r.followed[:shared], path[shared:]...)
	r.FrameAt = slices.Grow(r.FrameAt[:shared], len(path)-shared)[:len(path)]
	within := p.runsOn()
	for blocks, step := p.Blocks, shared; step < len(path); step++ {
		if last != None {
			for fn := within[last].from; step < len(path) && fn == within[path[step]].into; step++ {
				r.FrameAt[step], last, fn = frame, path[step], within[path[step]].from
			}
			if step == len(path) {
				break
			}
		}
		block := path[step]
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

// runOn tells the commonest steps cheaply: a run stays in its frame if one block's from is the next one's into.
type runOn struct{ from, into int32 }

func (p *Program) runsOn() []runOn {
	p.runOnOnce.Do(func() {
		p.runOn = make([]runOn, len(p.Blocks))
		for id := range p.Blocks {
			block, on := &p.Blocks[id], &p.runOn[id]
			if on.from, on.into = block.Func, block.Func; block.End == EndReturn || block.End == EndResume {
				on.from = None
			}
			if int(p.Funcs[block.Func].Entry) == id {
				on.into = None - 1
			}
		}
	})
	return p.runOn
}

// SharedSteps returns the length of the common beginning of two paths.
func SharedSteps(a, b []int32) int {
	const chunk = 64 // arrays are compared many elements at a time
	step, shortest := 0, min(len(a), len(b))
	for step+chunk <= shortest && *(*[chunk]int32)(a[step:]) == *(*[chunk]int32)(b[step:]) {
		step += chunk
	}
	for step < shortest && a[step] == b[step] {
		step++
	}
	return step
}

// rewind forgets all but the first steps of the last path, and returns the frame and the block of the last that it keeps.
func (r *Route) rewind(steps int) (frame, block int32) {
	r.Frames = r.Frames[:sort.Search(len(r.Frames), func(i int) bool { return int(r.Frames[i].Start) >= steps })]
	if steps == 0 {
		return None, None
	}
	for open := r.FrameAt[steps-1]; open != None; open = r.Frames[open].Parent {
		r.Frames[open].Return = None
	}
	return r.FrameAt[steps-1], r.followed[steps-1]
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
