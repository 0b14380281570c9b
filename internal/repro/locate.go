package repro

import (
	"slices"
	"strings"

	"github.com/colorgo/colorgo/internal/crash"
	"github.com/colorgo/colorgo/internal/graph"
	"github.com/colorgo/colorgo/internal/target"
)

// site is a report's frame, found in the program.
type site struct {
	frame crash.Frame
	funcs []int32
	// probes are those of the frame's line, or of all of funcs if byName is set.
	probes []int32
	byName bool
	// outside lists the frames between this one and the next inner site: libc's, or a system header's.
	outside []crash.Frame

	// calls are the blocks that may lead to the next inner site. The innermost site has none.
	calls []int32
	// loose allows other frames between the two, because the report visibly leaves some out.
	loose bool
}

// locator finds frames in one program.
type locator struct {
	*target.Finder
	known map[crash.Frame]*site
}

// locate returns the frames of a stack that lie in the program, innermost first.
func (l *locator) locate(stack []crash.Frame) []site {
	var sites []site
	var outside []crash.Frame
	for _, frame := range stack {
		found, cached := l.known[frame]
		if !cached {
			found = l.find(frame)
			l.known[frame] = found
		}
		if found == nil {
			outside = append(outside, frame)
			continue
		}
		s := *found
		s.outside, outside = outside, nil
		if len(sites) > 0 && !l.link(&s, &sites[len(sites)-1]) {
			break // another build's driver, say
		}
		sites = append(sites, s)
	}
	if len(sites) > 0 {
		l.refineInnermost(sites)
	}
	return sites
}

// find returns nil for a frame outside the program.
func (l *locator) find(frame crash.Frame) *site {
	if target.IsSystemHeader(frame.File) {
		return nil
	}
	var files []int32
	if frame.File != "" {
		files, _ = l.Closest(frame.File)
	}
	funcs := slices.DeleteFunc(l.Namesakes(frame.Function), l.InSystemHeader)
	elsewhere := func(fn int32) bool { return !slices.Contains(files, l.Funcs[fn].File) }
	if inFile := slices.DeleteFunc(slices.Clone(funcs), elsewhere); len(inFile) > 0 {
		funcs = inFile
	}
	probes := slices.DeleteFunc(l.Probes(files, frame.Line), func(probe int32) bool {
		fn := l.FuncOfProbe(probe)
		return l.InSystemHeader(fn) || len(funcs) > 0 && !slices.Contains(funcs, fn)
	})
	s := &site{frame: frame, probes: probes}
	for _, probe := range probes {
		s.funcs = append(s.funcs, l.FuncOfProbe(probe))
	}
	if s.funcs = slices.Compact(s.funcs); len(probes) > 0 {
		return s
	}
	if len(funcs) == 0 || frame.File != "" && len(files) == 0 && belongsToRuntime(frame) {
		return nil
	}
	s.funcs = funcs
	l.widen(s)
	return s
}

// belongsToRuntime recognises a frame of an unknown file whose function the program may merely share a name with.
func belongsToRuntime(frame crash.Frame) bool {
	return frame.Function == "main" || slices.ContainsFunc([]string{"sanitizer", "compiler-rt", "sysdeps/", "glibc"},
		func(part string) bool { return strings.Contains(frame.File, part) })
}

// widen gives up a site's line for the whole of its function.
func (l *locator) widen(s *site) {
	s.probes, s.byName = nil, true
	for _, fn := range s.funcs {
		s.probes = append(s.probes, l.ProbesOfFunc(fn)...)
	}
}

// link finds the calls by which a site gets to the next inner one, and reports whether there are any.
func (l *locator) link(s, inner *site) bool {
	entersInner := func(block int32) bool {
		name := l.Blocks[block].Callee
		return name != graph.None && slices.ContainsFunc(l.Names[name].Funcs, func(fn int32) bool { return slices.Contains(inner.funcs, fn) })
	}
	throughPointer := func(block int32) bool { return l.Blocks[block].Callee == graph.None }
	// Frames of the C++ library are left out on both sides, so they make no gap.
	s.loose = slices.ContainsFunc(s.outside, func(f crash.Frame) bool { return !target.IsSystemHeader(f.File) })
	if s.calls = l.callsAmong(s.probes, entersInner); len(s.calls) > 0 {
		return true
	}
	if len(s.outside) == 0 {
		whole := *s
		l.widen(&whole)
		whole.calls = l.callsAmong(whole.probes, entersInner)
		s.calls = l.callsAmong(s.probes, throughPointer)
		if len(s.calls) > 0 {
			return true
		}
		if len(whole.calls) > 0 && !l.tailCallsInto(s.probes, entersInner) {
			*s = whole
			return true
		}
		s.loose = true // the optimiser has removed a frame
	}
	anyCall := func(int32) bool { return true }
	if s.calls = l.callsAmong(s.probes, anyCall); len(s.calls) == 0 {
		l.widen(s)
		s.calls = l.callsAmong(s.probes, anyCall)
	}
	return len(s.calls) > 0
}

// tailCallsInto reports whether a line calls a function that ends in a wanted call, and so may have lost its frame.
func (l *locator) tailCallsInto(probes []int32, wanted func(block int32) bool) bool {
	for _, call := range l.callsAmong(probes, func(block int32) bool { return l.Blocks[block].Callee != graph.None }) {
		for _, fn := range l.Names[l.Blocks[call].Callee].Funcs {
			if slices.ContainsFunc(l.callsAmong(l.ProbesOfFunc(fn), wanted), l.isTailCall) {
				return true
			}
		}
	}
	return false
}

func (l *locator) isTailCall(block int32) bool {
	const mostJumps = 8
	for range mostJumps {
		edges := l.Successors(block)
		if len(edges) == 0 {
			break
		}
		if block = edges[0].To; l.Blocks[block].End != graph.EndJump {
			return l.Blocks[block].End == graph.EndReturn
		}
	}
	return false
}

// callsAmong returns the wanted blocks whose calls lie on the lines of probes.
func (l *locator) callsAmong(probes []int32, wanted func(block int32) bool) []int32 {
	var calls []int32
	for _, probe := range probes {
		id := l.BlockOfProbe(probe)
		if l.Blocks[id].End == graph.EndCall && probe == l.CallProbe(id) && wanted(id) {
			calls = append(calls, id)
		}
	}
	return calls
}

// refineInnermost distrusts the innermost line if others of its file have moved.
// If the report goes on into a library, it narrows the line to that call.
func (l *locator) refineInnermost(sites []site) {
	top := &sites[0]
	if slices.ContainsFunc(sites[1:], func(s site) bool { return s.drifted() && s.frame.File == top.frame.File }) {
		l.widen(top)
	}
	if len(top.outside) > 0 {
		entered := target.PlainName(top.outside[len(top.outside)-1].Function)
		l.narrow(top, func(callee string) bool { return strings.HasSuffix(entered, target.PlainName(callee)) })
	}
}

// narrow keeps only a site's calls of wanted functions, and reports whether it has any.
func (l *locator) narrow(s *site, wanted func(callee string) bool) bool {
	calls := l.callsAmong(s.probes, func(block int32) bool { return l.CalleeName(block) != "" && wanted(l.CalleeName(block)) })
	if len(calls) == 0 {
		return false
	}
	s.probes = nil
	for _, call := range calls {
		s.probes = append(s.probes, l.CallProbe(call))
	}
	return true
}

// drifted reports whether the frame names a line which does not fit this build.
func (s *site) drifted() bool { return s.byName && s.frame.Line > 0 }

// step returns the place of the innermost site, with the others as its call chain.
func step(sites []site) target.Step {
	step := target.Step{Probes: sites[0].probes, Strict: true}
	for _, s := range slices.Backward(sites[1:]) {
		step.Calls = append(step.Calls, s.calls)
	}
	return step
}
