package repro

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/target"
	"github.com/colorgo/colorgo/internal/target/crash"
)

// Nearest returns the crash in or just beneath the report's function that differs from the report least, or nil.
// replay runs an input afresh, and says whether it crashed.
func (p *Plan) Nearest(crashes []report.Crash, replay func(input string) (target.Death, bool)) (nearest *report.Near) {
	const deepest, mostReplays = 3, 32
	p.mutex.Lock()
	defer p.mutex.Unlock()
	least, replays := 0, 0
	for _, c := range crashes {
		var stack []crash.Frame
		for _, frame := range c.Stack {
			if !target.IsSystemHeader(frame.File) {
				stack = append(stack, crash.Frame{Function: target.PlainName(frame.Function), File: frame.File, Line: frame.Line})
			}
		}
		depth := slices.IndexFunc(stack, func(frame crash.Frame) bool { return frame.Function == p.function() })
		if depth < 0 || depth >= deepest || replays == mostReplays {
			continue
		}
		replays++
		if death, crashed := replay(c.Input); crashed {
			if differs, gap := p.compareCrash(p.reportOf(death), death, stack, depth); nearest == nil || gap < least {
				nearest, least = &report.Near{Input: c.Input, Differs: differs}, gap
			}
		}
	}
	return nearest
}

// compareCrash says how a crash differs from the report, and how far. The report's function is at a depth in its stack.
func (p *Plan) compareCrash(run *crash.Report, death target.Death, stack []crash.Frame, depth int) (differs string, gap int) {
	const otherCallers, otherLine, otherFunction, otherFault = 1, 2, 4, 8
	var parts []string
	add := func(weight int, format string, args ...any) {
		parts, gap = append(parts, fmt.Sprintf(format, args...)), gap+weight
	}
	if !p.report.SameFault(run) {
		add(otherFault, "the fault is %s, where the report has %s", run.Describe(), p.report.Describe())
	}
	top := &p.sites[0]
	if died := p.innermost(run.Stack); died != nil && died.frame.Line > 0 && target.PlainName(died.frame.Function) == stack[0].Function {
		stack[0].Line = died.frame.Line // a sanitizer knows the line best
	}
	if depth > 0 {
		add(otherFunction, "it lies in %v, beneath the report's %v", stack[0], top.frame)
	} else if top.frame.Line > 0 && (top.lost || len(p.locator.at(top.probes, stack[0].Line)) == 0) && stack[0].Line != top.frame.Line {
		add(otherLine, "it lies at %v, where the report has %v", stack[0], top.frame)
	}
	var wanted []crash.Frame
	callers, same := stack[depth+1:], len(stack)-depth >= len(p.sites)
	for i, s := range p.sites[1:] {
		wanted = append(wanted, s.frame)
		same = same && !s.lost && len(p.locator.at(s.probes, callers[i].Line)) > 0
	}
	if !same {
		add(otherCallers, "its callers are %s, where the report has %s", cmp.Or(listFrames(callers), "none"), listFrames(wanted))
	}
	if len(parts) == 0 {
		return cmp.Or(p.differenceOf(run, death), "nothing that its replay shows, but the search did not confirm it as the report's"), 0
	}
	return strings.Join(parts, "; "), gap
}
