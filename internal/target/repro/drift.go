package repro

// A report may come from another version of the source. A line that has moved must be followed, and one that
// has been fixed must not be replaced by its neighbour, which may have a bug of its own. The evidence is in the
// callers: a function that calls the next one on a single line shows how far the file has shifted there.
// Between two such anchors, a frame's statement has shifted as one of them has, or by something in between.

import (
	"math"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/internal/target"
	"github.com/colorgo/colorgo/internal/target/crash"
)

// anchor says that a line of the report is line+shift in this build.
type anchor struct{ line, shift int32 }

// placing is a site on its way to a line.
type placing struct {
	*site
	// code holds the probes of its functions, and operations those of each thing there that the frame may be doing.
	code       []int32
	operations [][]int32
	innermost  bool
	// exact means that only the operations will do. Otherwise they are evidence, and a line that is known needs none.
	exact bool
}

// settle gives each site of a report's stacks, the fault's first, its probes and its calls.
// checked means that the fault is a failed check, whose calls the innermost site wants.
func (l *locator) settle(report *crash.Report, checked bool, stacks ...[]site) {
	files := map[string][]*placing{}
	var all []*placing
	for _, sites := range stacks {
		for i := range sites {
			p := &placing{site: &sites[i], code: l.codeOf(&sites[i]), innermost: i == 0, exact: i > 0 || checked && len(all) == 0}
			p.operations = l.operationsOf(p, report.Kind)
			if p.wanted != nil && len(p.code) > 0 {
				p.frame.Line = l.startOfCall(p)
			}
			if all = append(all, p); p.frame.Line > 0 && len(p.code) > 0 && !p.lost {
				files[p.frame.File] = append(files[p.frame.File], p)
			}
		}
	}
	for _, file := range files {
		l.settleFile(file, all[0], report)
	}
	for _, p := range all {
		if p.lost { // the search still shows what comes close
			p.probes = l.probesOfFuncs(p.funcs)
		}
		if p.wanted == nil {
			continue
		}
		calls := l.callsAmong(p.probes, p.wanted)
		if !p.innermost {
			p.calls = calls
		} else if len(calls) > 0 {
			p.probes = l.callProbes(calls)
		}
	}
}

func (l *locator) settleFile(file []*placing, fault *placing, report *crash.Report) {
	var anchors []anchor
	var open []*placing
	for _, p := range file {
		if shift, ok := l.ownShift(p); ok {
			anchors = append(anchors, anchor{p.frame.Line, shift})
		}
	}
	if len(anchors) == 0 {
		anchors = l.commonShift(file)
	}
	for _, p := range file {
		if shift, ok := l.ownShift(p); !ok {
			open = append(open, p)
		} else if low, high, bounded := shiftsAround(anchors, p.frame.Line, false); bounded && low == high && shift != low {
			p.lost = true // nothing around it has moved, so this is another call
		} else {
			l.put(p, l.soleLine(p), shift != 0)
		}
	}
	// Calls are the better evidence, so callers go first, and become anchors.
	slices.SortStableFunc(open, func(a, b *placing) int { return rank(a) - rank(b) })
	for _, p := range open {
		probes := l.follow(p, anchors)
		if p == fault {
			probes = l.byText(p, probes, anchors, report)
		}
		if p.implicit && len(l.callsAmong(probes, p.anyWanted)) == 0 {
			l.put(p, p.code, true)
		} else if l.put(p, probes, !l.onLine(probes, p.frame.Line)); !p.lost && p.direct && !p.implicit {
			anchors = append(anchors, anchor{p.frame.Line, l.Lines[probes[0]].Number - p.frame.Line})
		}
	}
}

func (s *site) anyWanted(block int32) bool { return s.wanted == nil || s.wanted(block) }

func rank(p *placing) int {
	if p.innermost {
		return 1
	}
	return 0
}

func (l *locator) put(p *placing, probes []int32, moved bool) {
	p.probes, p.moved, p.lost = probes, moved && len(probes) > 0, len(probes) == 0
}

// startOfCall returns the line at which a frame's call begins. Where its arguments take several, GCC may name the last.
func (l *locator) startOfCall(p *placing) int32 {
	line, start := p.frame.Line, int32(0)
	for _, operation := range p.operations {
		if number := l.Lines[operation[0]].Number; number <= line {
			start = max(start, number)
		}
	}
	if start == 0 || start == line {
		return line
	}
	source := l.sourceOf(p)
	if int(line) > len(source) {
		return line
	}
	text := strings.Join(source[start-1:line-1], "")
	if strings.Count(text, "(") > strings.Count(text, ")") && !strings.ContainsAny(text, ";{") {
		return start
	}
	return line
}

// sourceOf returns the lines of a site's file, if it is on this machine.
func (l *locator) sourceOf(p *placing) []string {
	text, readable := target.ReadSource(l.Files[l.Lines[p.code[0]].File])
	if !readable {
		return nil
	}
	return strings.Split(string(text), "\n")
}

// soleLine returns the probes of the one line that a frame can be at, whatever the report says, or nil.
func (l *locator) soleLine(p *placing) []int32 {
	switch {
	case p.implicit:
	case p.direct && len(p.operations) == 1:
		return l.at(p.code, l.Lines[p.operations[0][0]].Number)
	case l.onLine(p.code, l.Lines[p.code[0]].Number) && len(p.operations) > 0:
		return p.code
	}
	return nil
}

// ownShift says how far a frame has moved, if that needs no other's help.
func (l *locator) ownShift(p *placing) (shift int32, ok bool) {
	probes := l.soleLine(p)
	if probes == nil {
		return 0, false
	}
	return l.Lines[probes[0]].Number - p.frame.Line, true
}

// commonShift returns anchors if a caller does not fit where it is, and exactly one shift downward makes all frames fit.
func (l *locator) commonShift(file []*placing) (anchors []anchor) {
	misfit := slices.IndexFunc(file, func(p *placing) bool { return p.direct && !p.implicit && len(l.operationsAt(p, p.frame.Line)) == 0 })
	if misfit < 0 || len(file) < 2 {
		return nil
	}
	var shifts []int32
	for _, operation := range file[misfit].operations {
		shift := l.Lines[operation[0]].Number - file[misfit].frame.Line
		if shift > 0 && !slices.ContainsFunc(file, func(p *placing) bool { return !p.implicit && len(l.operationsAt(p, p.frame.Line+shift)) == 0 }) {
			shifts = append(shifts, shift)
		}
	}
	if len(shifts) != 1 {
		return nil
	}
	return []anchor{{file[misfit].frame.Line, shifts[0]}}
}

// shiftsAround returns the shifts of the nearest anchors before and after a line. The start of the file is one.
func shiftsAround(anchors []anchor, line int32, orAt bool) (before, after int32, bounded bool) {
	previous, next := anchor{}, anchor{line: math.MaxInt32}
	for _, a := range anchors {
		if a.line == line && orAt {
			return a.shift, a.shift, true
		}
		if previous.line < a.line && a.line < line {
			previous = a
		}
		if line < a.line && a.line < next.line {
			next = a
		}
	}
	return previous.shift, next.shift, next.line < math.MaxInt32
}

// follow returns the probes of the line that a frame's has become, or nil if that is in doubt.
func (l *locator) follow(p *placing, anchors []anchor) []int32 {
	low, high, bounded := shiftsAround(anchors, p.frame.Line, true)
	first, last := p.frame.Line+low, p.frame.Line+high
	if start, _ := l.extent(p); !bounded && first < start {
		last = math.MaxInt32
	} else if !bounded {
		last = first
	}
	atFirst, atLast := l.operationsAt(p, first), l.operationsAt(p, last)
	switch {
	case first == last && (len(atFirst) > 0 || !p.exact):
		return l.at(p.code, first)
	case first > last && p.innermost: // lines have gone, and the fault's may be among them
		return nil
	case len(atFirst) > 0 && len(atLast) == 0:
		return l.at(p.code, first)
	case len(atFirst) == 0 && len(atLast) > 0:
		return l.at(p.code, last)
	}
	var found [][]int32
	for _, operation := range p.operations {
		if within := l.between(operation, first, last); len(within) > 0 {
			found = append(found, within)
		}
	}
	if len(found) != 1 {
		return nil
	}
	return found[0]
}

// byText has the last word on the fault's line, if the report quotes the source or an assertion.
func (l *locator) byText(p *placing, probes []int32, anchors []anchor, report *crash.Report) []int32 {
	start, end := l.extent(p)
	low, high, bounded := shiftsAround(anchors, p.frame.Line, true)
	drifted := p.frame.Line < start || p.frame.Line > end || low != 0 || bounded && high > 0
	if report.Condition != "" && p.exact && probes == nil && drifted && (!bounded || low != high) {
		return slices.Concat(p.operations...) // the run's message will tell them apart
	}
	source := l.sourceOf(p)
	if source == nil || len(p.outside) > 0 || wordsOf(report.Source) == "" {
		return probes
	}
	var same []int32
	for i, text := range source {
		if wordsOf(text) == wordsOf(report.Source) && len(l.at(p.code, int32(i+1))) > 0 {
			same = append(same, int32(i+1))
		}
	}
	switch {
	case len(probes) > 0 && slices.ContainsFunc(same, func(line int32) bool { return len(l.at(probes, line)) > 0 }):
		return slices.DeleteFunc(slices.Clone(probes), func(probe int32) bool { return !slices.Contains(same, l.Lines[probe].Number) })
	case len(same) == 1 && (drifted || high < 0 || !bounded):
		return l.at(p.code, same[0])
	}
	return nil
}

// wordsOf keeps of a line what no pasting changes.
func wordsOf(text string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return -1
	}, text)
}
