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
// an allocation and a free become earlier steps. judge.go holds the rule for "reproduced".
package repro

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/colorgo/colorgo/internal/crash"
	"github.com/colorgo/colorgo/internal/target"
)

// Plan is what to search for, given a report.
type Plan struct {
	Target target.Target
	// Notes say where the report does not fit the program.
	Notes []string
	// Symbolize, if not nil, runs the program on a file and returns its stderr, with names in
	// a sanitizer's report. It is used only when the run's own path leaves a doubt.
	Symbolize func(input string) []byte

	report *crash.Report
	sites  []site

	mutex       sync.Mutex // over the fields below
	locator     locator
	otherFaults []string
}

// NewPlan looks a report up in a program.
func NewPlan(report *crash.Report, finder *target.Finder) (*Plan, error) {
	p := &Plan{report: report, locator: locator{Finder: finder, known: map[crash.Frame]*site{}}}
	if p.sites = p.locator.locate(report.Stack); len(p.sites) == 0 {
		return nil, fmt.Errorf("none of the report's frames lies in the program; it begins with %s (is it the right program, built with colorgo cc?)",
			listFrames(report.Stack))
	}
	if report.Kind == crash.StackExhausted {
		p.planRecursion()
	} else if err := p.planFault(); err != nil {
		return nil, err
	}
	p.Target.Name = p.name()
	p.Target.Fault.Matches = p.matches
	p.noteDrift()
	return p, nil
}

func (p *Plan) planFault() error {
	top := &p.sites[0]
	fault := &target.Fault{Kind: faultKind(p.report), Size: p.report.Size, Before: p.report.Before, Stack: p.sameStack}
	fault.Beneath = slices.ContainsFunc(top.outside, func(f crash.Frame) bool { return target.IsSystemHeader(f.File) })
	switch p.report.Kind {
	case crash.LargeAllocation:
		const refusedBySanitizers = 1 << 41
		fault.Size = cmp.Or(fault.Size, refusedBySanitizers)
	case crash.Assertion:
		if !p.narrowToCheck(func(callee string) bool { return strings.HasPrefix(callee, "__assert") }) && !fault.Beneath {
			return fmt.Errorf("the program has no assertion at %v: is it another version, or built with -DNDEBUG?", top.frame)
		}
	case crash.Undefined:
		if p.narrowToCheck(p.isReportedCheck) {
			fault.Kind = target.Inherent
		} else if flag := p.report.Sanitizer(); flag != "" && !fault.Beneath {
			return fmt.Errorf("the program has no such check at %v: build it with -fsanitize=%s", top.frame, flag)
		}
	}
	for _, stack := range [][]crash.Frame{p.report.Allocated, p.report.Freed} {
		if sites := p.locator.locate(stack); len(sites) > 0 && !slices.ContainsFunc(stack, runsAtStartup) {
			p.Target.Steps = append(p.Target.Steps, step(sites))
		}
	}
	p.Target.Steps, p.Target.Fault = append(p.Target.Steps, step(p.sites)), fault
	return nil
}

// narrowToCheck aims at the call that reports a failed check: on the frame's line, or else in its function.
func (p *Plan) narrowToCheck(reports func(callee string) bool) bool {
	if p.locator.narrow(&p.sites[0], reports) {
		return true
	}
	whole := p.sites[0]
	if p.locator.widen(&whole); !p.locator.narrow(&whole, reports) {
		return false
	}
	p.sites[0] = whole
	return true
}

// handlers gives a part of the names of the functions that report the commonest checks of UBSan.
var handlers = [][2]string{
	{"signed-integer-overflow", "_overflow"}, {"unsigned-integer-overflow", "_overflow"}, {"integer-divide-by-zero", "divrem"},
	{"shift", "shift"}, {"bounds", "handle_out_of_bounds"}, {"null", "type_mismatch"}, {"alignment", "type_mismatch"},
	{"object-size", "type_mismatch"}, {"pointer-overflow", "pointer_overflow"}, {"float-cast-overflow", "float_cast"},
}

func (p *Plan) isReportedCheck(callee string) bool {
	i := slices.IndexFunc(handlers, func(row [2]string) bool { return row[0] == p.report.Name })
	return strings.HasPrefix(callee, "__ubsan_handle_") && (i < 0 || strings.Contains(callee, handlers[i][1]))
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
	p.sites = []site{commonest}
	p.Target.Fault = &target.Fault{Kind: target.DeepRecursion, Beneath: true, Stack: p.sameRecursion}
	p.Target.Steps = []target.Step{{Probes: commonest.probes}}
}

func faultKind(report *crash.Report) target.FaultKind {
	switch report.Kind {
	case crash.OutOfBounds:
		return target.OutOfBounds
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
	if top.byName {
		return target.PlainName(p.locator.Funcs[top.funcs[0]].Name)
	}
	return p.locator.Place(p.locator.Lines[top.probes[0]])
}

func (p *Plan) noteDrift() {
	var moved, unnumbered []crash.Frame
	for _, s := range p.sites {
		if s.drifted() {
			moved = append(moved, s.frame)
		} else if s.byName {
			unnumbered = append(unnumbered, s.frame)
		}
	}
	if len(moved) > 0 {
		p.Notes = append(p.Notes, "the report's lines do not fit this build, so these frames are matched by function name: "+listFrames(moved))
	}
	if len(unnumbered) > 0 {
		p.Notes = append(p.Notes, "these frames have no lines, so they are matched by function name: "+listFrames(unnumbered))
	}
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
