// Package repro turns a crash report into a target, and judges whether a run crashed in the same way.
//
// Each frame of the report is looked up in the program (locate.go). For
//
//	#0 __interceptor_memcpy   outside the program: skipped
//	#1 copy      a.c:13       the place
//	#2 read_name a.c:18       a link of the call chain: the call of copy on that line
//	#3 main      a.c:24       a link
//
// the target is line 13 under those two calls, with a length to solve for. The stacks of
// an allocation and a free become earlier steps. drift.go finds the lines of a report from
// another version, and judge.go holds the rule for "reproduced".
package repro

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/colorgo/colorgo/internal/program/symbolizer"
	"github.com/colorgo/colorgo/internal/target"
	"github.com/colorgo/colorgo/internal/target/crash"
)

// Plan is what to search for, given a report.
type Plan struct {
	// Target has no Fault if the report is of a call of exit.
	Target target.Target
	// Notes say where the report does not fit the program.
	Notes []string

	report                  *crash.Report
	sites, freed, allocated []site
	// lost is a frame that has no certain place in this build. No run can then be the report's.
	lost  *site
	names symbolizer.Symbolizer

	mutex       sync.Mutex // over the fields below
	locator     locator
	differences []string
}

// NewPlan looks a report up in a program.
func NewPlan(report *crash.Report, finder *target.Finder) (*Plan, error) {
	p := &Plan{report: report, locator: locator{Finder: finder, known: map[crash.Frame]*site{}}}
	l := &p.locator
	if p.sites = l.locate(report.Stack); len(p.sites) == 0 {
		return nil, fmt.Errorf("none of the report's frames lies in the program; it begins with %s (is it the right program, built with colorgo cc?)",
			listFrames(report.Stack))
	}
	if top := p.sites[0].frame; top.File != "" {
		files, _ := l.Closest(top.File)
		if err := l.Untraced(files, top.Line); err != nil {
			return nil, fmt.Errorf("%v: %w", top, err)
		}
	}
	if report.Kind == crash.StackExhausted {
		p.planRecursion()
	} else if err := p.planFault(); err != nil {
		return nil, err
	}
	p.Target.Name = p.name()
	if report.Summarised {
		p.Notes = append(p.Notes, fmt.Sprintf("the text is read as %s in %s", report.Describe(), listFrames(report.Stack)))
	}
	p.noteDrift()
	if report.Kind == crash.Exit {
		return p, p.planExit()
	}
	p.Target.Fault.Matches = p.matches
	return p, nil
}

func (p *Plan) planFault() error {
	l, top := &p.locator, &p.sites[0]
	fault := &target.Fault{Kind: faultKind(p.report), Size: p.report.Size, Before: p.report.Before, Stack: p.sameStack}
	fault.Beneath = slices.ContainsFunc(top.outside, func(f crash.Frame) bool { return target.IsSystemHeader(f.File) })
	checked := false
	switch p.report.Kind {
	case crash.LargeAllocation:
		const refusedBySanitizers = 1 << 41
		fault.Size = cmp.Or(fault.Size, refusedBySanitizers)
	case crash.Assertion:
		if checked = !fault.Beneath && p.aimAtCheck(func(callee string) bool { return strings.HasPrefix(callee, "__assert") }); !checked && !fault.Beneath {
			return fmt.Errorf("the program has no assertion at %v: is it another version, or built with -DNDEBUG?", top.frame)
		}
	case crash.Undefined:
		if checked = !fault.Beneath && p.aimAtCheck(p.report.ReportedBy); checked {
			fault.Kind = target.Inherent
		} else if flag := p.report.Sanitizer(); flag != "" && !fault.Beneath {
			return fmt.Errorf("the program has no such check at %v: has it been fixed? If not, build it with -fsanitize=%s", top.frame, flag)
		}
	}
	p.allocated, p.freed = l.locate(p.report.Allocated), l.locate(p.report.Freed)
	l.settle(p.report, checked, p.sites, p.freed, p.allocated)

	p.addEarlierStep(p.report.Allocated, p.allocated)
	p.addEarlierStep(p.report.Freed, p.freed)
	if owner := l.lookUp(crash.Frame{Function: p.report.Variable.Owner.Function, File: p.report.Variable.Owner.File}); owner != nil &&
		p.report.Name == crash.UseAfterReturn {
		p.Target.Hints = append(p.Target.Hints, target.Step{Probes: owner.probes})
	}
	p.Target.Steps, p.Target.Fault = append(p.Target.Steps, step(p.sites)), fault
	for _, sites := range p.compared() {
		if i := slices.IndexFunc(sites, func(s site) bool { return s.lost }); i >= 0 && p.lost == nil {
			p.lost = &sites[i]
		}
	}
	return nil
}

// compared returns the stacks that a run must share with the report.
func (p *Plan) compared() [][]site {
	if p.ComparesHeapStacks() {
		return [][]site{p.sites, p.freed, p.allocated}
	}
	return [][]site{p.sites}
}

// ComparesHeapStacks reports whether a run's report must have the whole stacks of its allocation and its free.
func (p *Plan) ComparesHeapStacks() bool {
	return len(p.freed)+len(p.allocated) > 0 && (p.report.Kind != crash.OutOfBounds || p.report.Adjacent)
}

func (p *Plan) addEarlierStep(stack []crash.Frame, sites []site) {
	if len(sites) > 0 && !slices.ContainsFunc(stack, runsAtStartup) {
		p.Target.Steps = append(p.Target.Steps, step(sites))
	}
}

// aimAtCheck aims at the calls that report a failed check, and says whether the innermost function has any.
func (p *Plan) aimAtCheck(reports func(callee string) bool) bool {
	l, top := &p.locator, &p.sites[0]
	has := len(l.callsAmong(l.probesOfFuncs(top.funcs), l.callee(reports))) > 0
	if has {
		top.wanted = l.callee(reports)
	}
	return has
}

// planExit makes do with reaching the call, since only libFuzzer takes it for a crash.
func (p *Plan) planExit() error {
	if p.lost != nil {
		return fmt.Errorf("the call of exit has no certain place in this build, which %v does not fit", p.lost.frame)
	}
	p.Target.Fault = nil
	p.Notes = append(p.Notes, "the harness called exit, which only libFuzzer takes for a crash: the target is that call, under the report's callers")
	return nil
}

// runsAtStartup recognises the frames of work that is over before a search's runs begin.
func runsAtStartup(frame crash.Frame) bool {
	return frame.Function == "LLVMFuzzerInitialize" || strings.HasPrefix(frame.Function, "_GLOBAL__") ||
		strings.HasPrefix(frame.Function, "__cxx_global_var_init") || frame.Function == "call_init"
}

// planRecursion aims at the commonest call. Where in the cycle a stack runs out is chance.
func (p *Plan) planRecursion() {
	counts := map[crash.Frame]int{}
	commonest := p.sites[len(p.sites)-1]
	for _, s := range p.sites[1:] {
		if counts[s.frame]++; counts[s.frame] > counts[commonest.frame] {
			commonest = s
		}
	}
	if calls := p.locator.callsAmong(commonest.probes, func(int32) bool { return true }); len(calls) == 0 {
		commonest.probes = p.locator.probesOfFuncs(commonest.funcs)
	}
	commonest.moved = commonest.frame.Line > 0 && !p.locator.onLine(commonest.probes, commonest.frame.Line)
	p.sites = []site{commonest}
	p.Target.Fault = &target.Fault{Kind: target.DeepRecursion, Beneath: true, Stack: p.sameRecursion}
	p.Target.Steps = []target.Step{{Probes: commonest.probes}}
}

func faultKind(report *crash.Report) target.FaultKind {
	switch report.Kind {
	case crash.OutOfBounds:
		return target.OutOfBounds
	case crash.Hardening:
		if report.Name == crash.FortifyOverflow {
			return target.OutOfBounds
		}
	case crash.NegativeSize, crash.WildAccess:
		return target.WildAccess
	case crash.NullAccess:
		return target.NullAccess
	case crash.ZeroDivisor:
		return target.ZeroDivisor
	case crash.LargeAllocation:
		return target.LargeAllocation
	case crash.UseAfterFree, crash.BadFree, crash.Assertion:
		return target.Inherent
	}
	return target.AnyFault
}

func (p *Plan) name() string {
	top := &p.sites[0]
	if top.moved || top.lost || top.frame.Line == 0 {
		return target.PlainName(p.locator.Funcs[top.funcs[0]].Name)
	}
	return p.locator.Place(p.locator.Lines[top.probes[0]])
}

func (p *Plan) noteDrift() {
	if p.lost != nil {
		p.Notes = append(p.Notes, fmt.Sprintf("the report does not fit this build at %v: the line has been fixed, or has moved to where we cannot be sure of it, "+
			"so no crash will count as the report's. If you know the line that it has become, put that in the report", p.lost.frame))
		return
	}
	var moved, unnumbered []crash.Frame
	for _, s := range slices.Concat(p.compared()...) {
		if s.moved {
			moved = append(moved, s.frame)
		} else if s.frame.Line == 0 {
			unnumbered = append(unnumbered, s.frame)
		}
	}
	if top := &p.sites[0]; len(moved) > 0 {
		p.Notes = append(p.Notes, fmt.Sprintf("the report's lines do not fit this build, so these frames are matched by function name: %s; the place is %s",
			listFrames(moved), p.locator.listLines(top.probes)))
	}
	if len(unnumbered) > 0 {
		p.Notes = append(p.Notes, "these frames have no lines, so they are matched by function name: "+listFrames(unnumbered))
	}
}

func (l *locator) listLines(probes []int32) string {
	var frames []crash.Frame
	for _, probe := range probes {
		frames = append(frames, crash.Frame{File: l.Files[l.Lines[probe].File], Line: l.Lines[probe].Number})
	}
	return listFrames(frames)
}

func listFrames(frames []crash.Frame) string {
	const mostShown = 6
	var names []string
	for _, frame := range frames {
		if name := frame.String(); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) > mostShown {
		names = append(names[:mostShown], "...")
	}
	return strings.Join(names, ", ")
}
