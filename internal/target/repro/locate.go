package repro

import (
	"slices"
	"strings"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/target"
	"github.com/colorgo/colorgo/internal/target/crash"
)

// site is a report's frame, found in the program.
type site struct {
	frame crash.Frame
	funcs []int32
	// probes are those of the frame's line, or of all of funcs if that is not known.
	probes []int32
	// outside lists the frames between this one and the next inner site: libc's, or a system header's.
	outside []crash.Frame
	// wanted picks the calls that the frame may be making. It is nil if the report shows none.
	wanted func(block int32) bool
	// direct means that those calls name the next inner site's function.
	direct bool
	// implicit marks the calls that C++ makes by itself, whose lines each compiler chooses for itself.
	implicit bool

	// calls are the blocks that may lead to the next inner site. The innermost site has none.
	calls []int32
	// loose allows other frames between the two, because the report visibly leaves some out.
	loose bool
	// tailCalled allows only those that end in their call.
	tailCalled bool

	// moved means that the frame's statement is on another line in this build, and lost that we cannot tell on which, if any.
	moved, lost bool
}

// locator finds frames in one program.
type locator struct {
	*target.Finder
	known map[crash.Frame]*site
}

// lookUp returns nil for a frame outside the program.
func (l *locator) lookUp(frame crash.Frame) *site {
	found, cached := l.known[frame]
	if !cached {
		found = l.find(frame)
		l.known[frame] = found
	}
	return found
}

// locate returns the frames of a stack that lie in the program, innermost first. drift.go settles their lines.
func (l *locator) locate(stack []crash.Frame) []site {
	var sites []site
	var outside []crash.Frame
	for _, frame := range stack {
		found := l.lookUp(frame)
		if found == nil {
			outside = append(outside, frame)
			continue
		}
		s := *found
		s.outside, outside = outside, nil
		if len(sites) > 0 && l.isSplit(&s, &sites[len(sites)-1]) {
			continue
		}
		if len(sites) > 0 && !l.link(&s, &sites[len(sites)-1]) {
			break // another build's driver, say
		}
		sites = append(sites, s)
	}
	if len(sites) > 0 {
		l.enterLibrary(&sites[0])
	}
	return sites
}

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
	s.funcs, s.probes = funcs, l.probesOfFuncs(funcs)
	return s
}

// belongsToRuntime recognises a frame of an unknown file whose function the program may merely share a name with.
func belongsToRuntime(frame crash.Frame) bool {
	return frame.Function == "main" || slices.ContainsFunc([]string{"sanitizer", "compiler-rt", "sysdeps/", "glibc"},
		func(part string) bool { return strings.Contains(frame.File, part) })
}

func (l *locator) probesOfFuncs(funcs []int32) (probes []int32) {
	for _, fn := range funcs {
		probes = append(probes, l.ProbesOfFunc(fn)...)
	}
	return probes
}

// isSplit recognises the second frame of a function that GCC has split in two.
func (l *locator) isSplit(s, inner *site) bool {
	mayRecurse := func(block int32) bool { return l.Blocks[block].Callee == graph.None || l.enters(block, inner.funcs) }
	return len(s.outside) == 0 && slices.Equal(s.funcs, inner.funcs) && len(l.callsAmong(l.probesOfFuncs(s.funcs), mayRecurse)) == 0 &&
		!l.tailCallsInto(s.probes, mayRecurse)
}

func (l *locator) enters(block int32, funcs []int32) bool {
	name := l.Blocks[block].Callee
	return name != graph.None && slices.ContainsFunc(l.Names[name].Funcs, func(fn int32) bool { return slices.Contains(funcs, fn) })
}

// role says whether a C++ function is a constructor or a destructor.
func role(function string) (constructs, destroys bool) {
	scopes := strings.Split(target.PlainName(function), "::")
	last := len(scopes) - 1
	return last > 0 && scopes[last] == scopes[last-1], strings.HasPrefix(scopes[last], "~")
}

// link finds out by which calls a site may get to the next inner one, and reports whether it has any.
func (l *locator) link(s, inner *site) bool {
	innerFuncs := inner.funcs
	entersInner := func(block int32) bool { return l.enters(block, innerFuncs) }
	throughPointer := func(block int32) bool { return l.Blocks[block].Callee == graph.None }
	anyCall := func(int32) bool { return true }
	whole := l.probesOfFuncs(s.funcs)
	has := func(probes []int32, wanted func(int32) bool) bool { return len(l.callsAmong(probes, wanted)) > 0 }
	// Frames of the C++ library are left out on both sides, so they make no gap.
	s.loose = slices.ContainsFunc(s.outside, func(f crash.Frame) bool { return !target.IsSystemHeader(f.File) })
	switch {
	case has(s.probes, entersInner):
		s.wanted, s.direct = entersInner, true
	case len(s.outside) > 0:
		s.wanted = anyCall
	case has(s.probes, throughPointer):
		s.wanted = throughPointer
	case has(whole, entersInner) && !l.tailCallsInto(s.probes, entersInner):
		s.wanted, s.direct = entersInner, true
	default:
		// The optimiser has removed a frame. A report with lines shows inlined calls, so that took a tail call.
		s.wanted, s.tailCalled, s.loose = anyCall, true, s.frame.Line == 0 || inner.frame.Line == 0
	}
	s.implicit = l.isImplicit(s, inner.frame)
	return has(whole, s.wanted)
}

// isImplicit reports whether a site calls a destructor, or is a constructor that may be initialising a member.
func (l *locator) isImplicit(s *site, callee crash.Frame) bool {
	if len(s.outside) > 0 {
		callee = s.outside[len(s.outside)-1]
	}
	inConstructor, _ := role(s.frame.Function)
	constructs, destroys := role(callee.Function)
	return destroys || inConstructor && (constructs || s.frame.Line == l.Funcs[s.funcs[0]].Line)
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

// enterLibrary looks at the frames by which a report goes on from its innermost site.
func (l *locator) enterLibrary(top *site) {
	if len(top.outside) == 0 {
		return
	}
	frame := top.outside[len(top.outside)-1]
	entered := target.PlainName(frame.Function)
	top.implicit = l.isImplicit(top, frame)
	top.wanted = l.callee(func(name string) bool { return strings.HasSuffix(entered, target.PlainName(name)) })
	if len(l.callsAmong(l.probesOfFuncs(top.funcs), top.wanted)) > 0 {
		return
	}
	top.wanted = nil
	// That is no library, but a function of the program's that has gone.
	if files, _ := l.Closest(frame.File); len(files) > 0 && !target.IsSystemHeader(frame.File) && !belongsToRuntime(frame) &&
		entered != "" && !strings.HasPrefix(entered, "_") {
		top.lost = true
	}
}

// callee picks the calls of the functions that have a wanted name.
func (l *locator) callee(wanted func(name string) bool) func(block int32) bool {
	return func(block int32) bool { return l.CalleeName(block) != "" && wanted(l.CalleeName(block)) }
}

// step returns the place of the innermost site, with the others as its call chain.
func step(sites []site) target.Step {
	step := target.Step{Probes: sites[0].probes, Strict: true}
	for _, s := range slices.Backward(sites[1:]) {
		step.Calls = append(step.Calls, s.calls)
	}
	return step
}
