package verdict

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/colorgo/colorgo/internal/executor"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/program/symbolizer"
	"github.com/colorgo/colorgo/internal/target"
	"github.com/colorgo/colorgo/internal/target/crash"
)

const (
	// framesCompared bounds how much of the replay's stack must agree with the guided run's.
	framesCompared = 4
	// exhaustedDepth is a depth at which a stack may have run out, which frames of another size do elsewhere.
	exhaustedDepth = 256
)

// death is the replay's crash beside the guided run's.
type death struct {
	// difference is empty if they are the same crash.
	difference string
	// stack is the guided run's, or nil if that is not known.
	stack []int32
	// frames are those of the replay that are on lines of the program, innermost first.
	frames []symbolizer.Frame
}

func (e *Evidence) compareDeaths() *death {
	if e.death != nil {
		return e.death
	}
	d := &death{}
	e.death = d
	switch replay := e.replay(); {
	case replay.Outcome != executor.Crashed:
		d.difference = "it " + ending(replay.Result)
	case !e.crashesTwice() || e.unwound.Status != replay.Status:
		d.difference = "it crashes only now and then"
	case e.guide() == nil || e.guided.Outcome != executor.Crashed:
		d.difference = "it crashes only in optimised code"
	default:
		if !e.guided.Cut {
			d.stack = e.guided.Stack()
		}
		d.frames = slices.DeleteFunc(slices.Clone(e.unwound.Stack), func(f symbolizer.Frame) bool { return !e.isOwnLine(f) })
		d.frames = d.frames[:min(len(d.frames), framesCompared)]
		d.difference = e.differenceOf(d)
	}
	return d
}

func (e *Evidence) differenceOf(d *death) string {
	told := crash.Of(e.replayed.Stderr, e.replayed.Status)
	switch {
	case e.guided.Status != e.replayed.Status || !crash.Of(e.guidedStderr, e.guided.Status).SameFault(told):
		return "it crashes with " + told.Title()
	case d.stack == nil:
		return ""
	case len(d.stack) >= exhaustedDepth && e.meetsStack(d.frames, d.stack[:exhaustedDepth]):
		return ""
	case !e.liesAlong(d.frames, d.stack):
		return d.elsewhere()
	case !e.namesLastLine(d) && e.strays():
		return "it takes other branches before it crashes"
	}
	return ""
}

func (d *death) elsewhere() string {
	text := fmt.Sprintf("it crashes at %s:%d", filepath.Base(d.frames[0].File), d.frames[0].Line)
	if len(d.frames) > 1 {
		text += fmt.Sprintf(", called from %s:%d", filepath.Base(d.frames[1].File), d.frames[1].Line)
	}
	return text
}

func (e *Evidence) isAt(frame symbolizer.Frame, line graph.Line) bool {
	return frame.Line == line.Number && filepath.Base(frame.File) == filepath.Base(e.program.Files[line.File])
}

func (e *Evidence) isOwnLine(frame symbolizer.Frame) bool {
	return !target.IsSystemHeader(frame.File) && slices.ContainsFunc(e.program.Lines, func(line graph.Line) bool { return e.isAt(frame, line) })
}

func (e *Evidence) isIn(frame symbolizer.Frame, block int32) bool {
	return slices.ContainsFunc(e.program.LinesOf(block), func(line graph.Line) bool { return e.isAt(frame, line) })
}

// meetsStack reports whether some frame is in a block of a stack, if any frame is known.
func (e *Evidence) meetsStack(frames []symbolizer.Frame, stack []int32) bool {
	return len(frames) == 0 || slices.ContainsFunc(frames, func(frame symbolizer.Frame) bool {
		return slices.ContainsFunc(stack, func(block int32) bool { return e.isIn(frame, block) })
	})
}

// liesAlong reports whether frames are on a stack in their order. Optimised code may lack any of its frames.
func (e *Evidence) liesAlong(frames []symbolizer.Frame, stack []int32) bool {
	for depth, block := range stack {
		if len(frames) == 0 {
			break
		}
		if depth == 0 && e.isLastLine(frames[0], block) || depth > 0 && e.isCallSite(frames[0], block) {
			frames = frames[1:]
		}
	}
	return len(frames) == 0
}

// isLastLine reports whether the guided run, which ended in block, may have ended at a frame's line.
func (e *Evidence) isLastLine(frame symbolizer.Frame, block int32) bool {
	if !e.guided.ranOnce() || e.program.Blocks[block].NumLines == 0 {
		return e.isIn(frame, block)
	}
	return e.isAt(frame, e.program.Lines[e.lastProbeHit(e.guided, block)])
}

// isCallSite allows for a call without a line in the graph, such as a destructor's.
func (e *Evidence) isCallSite(frame symbolizer.Frame, call int32) bool {
	if e.isIn(frame, call) {
		return true
	}
	fn, inFunction := e.program.FuncOf(call), false
	for block := fn.Entry; block < fn.Entry+fn.NumBlocks; block++ {
		if b := &e.program.Blocks[block]; e.isIn(frame, block) {
			if b.End == graph.EndCall && b.Callee == e.program.Blocks[call].Callee {
				return false
			}
			inFunction = true
		}
	}
	return inFunction
}

// namesLastLine reports whether the replay's innermost frame is the guided run's innermost outside system headers.
func (e *Evidence) namesLastLine(d *death) bool {
	at := slices.IndexFunc(d.stack, func(block int32) bool { return !e.inSystemHeader(e.program.FuncOf(block).File) })
	return at >= 0 && len(d.frames) > 0 && e.isIn(d.frames[0], d.stack[at])
}

// strays reports whether the replay marked a block that the guided run did not enter.
func (e *Evidence) strays() bool {
	entered := make([]bool, len(e.program.Blocks))
	for _, block := range e.guided.Route.Path {
		entered[block] = true
	}
	return slices.ContainsFunc(e.replayed.Marked, func(block int32) bool { return !entered[block] })
}

// doubtOfCrash judges a target's fault.
func (e *Evidence) doubtOfCrash(t *target.Target) string {
	d := e.compareDeaths()
	if d.difference != "" {
		return d.difference
	}
	if !e.Meets(t, e.guided) {
		return "it crashes elsewhere in a new process"
	}
	line := e.program.Lines[t.Place().Probes[0]]
	atPlace := len(d.frames) > 0 && slices.ContainsFunc(t.Place().Probes, func(probe int32) bool { return e.isAt(d.frames[0], e.program.Lines[probe]) })
	report := target.Death{Input: e.path, Stderr: e.guidedStderr, Signal: e.guided.Status, StackUnknown: e.guided.Cut}
	switch {
	case t.Fault.Kind == target.DeepRecursion || atPlace:
	case d.stack == nil:
		if len(d.frames) > 0 && !t.Fault.Beneath {
			return d.elsewhere()
		}
	case e.holds(t.Place(), d.stack[0]) && !e.guided.ranOnce():
		if e.namesLastLine(d) {
			return d.elsewhere()
		}
		report.LineUnknown = slices.ContainsFunc(e.program.LinesOf(d.stack[0]), func(other graph.Line) bool { return other != line })
	}
	if t.Fault.Matches != nil && !t.Fault.Matches(report) {
		return OtherFault
	}
	return ""
}

// OtherFault is the doubt of a replay that crashes at the place as the search's run did, but not as the target asks.
const OtherFault = "it crashes there with another fault"
