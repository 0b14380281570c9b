package repro

// A report may come from another version of the source. A line that has moved must be followed, and one that
// has been fixed must not be replaced by its neighbour, which may have a bug of its own. The evidence is in the
// callers: a function that calls the next one on a single line shows how far the file has shifted there.
// Between two such anchors, a frame's statement has shifted as one of them has, or by something in between.

import (
	"math"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/internal/crash"
	"github.com/colorgo/colorgo/internal/graph"
	"github.com/colorgo/colorgo/internal/target"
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
		if l.put(p, probes, !l.onLine(probes, p.frame.Line)); !p.lost && !p.innermost && p.direct {
			anchors = append(anchors, anchor{p.frame.Line, l.Lines[probes[0]].Number - p.frame.Line})
		}
	}
}

func rank(p *placing) int {
	if p.innermost {
		return 1
	}
	return 0
}

func (l *locator) put(p *placing, probes []int32, moved bool) {
	p.probes, p.moved, p.lost = probes, moved && len(probes) > 0, len(probes) == 0
}

// soleLine returns the probes of the one line that a frame can be at, whatever the report says, or nil.
func (l *locator) soleLine(p *placing) []int32 {
	switch {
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
	// Compilers differ in which line of a call they name, if its arguments take several.
	if p.direct && len(l.at(l.ProbesOfBlock(l.BlockOfProbe(p.operations[0][0])), p.frame.Line)) > 0 && p.frame.Line > l.Lines[probes[0]].Number {
		return 0, true
	}
	return l.Lines[probes[0]].Number - p.frame.Line, true
}

// commonShift returns anchors if a caller does not fit where it is, and exactly one shift downward makes all frames fit.
func (l *locator) commonShift(file []*placing) (anchors []anchor) {
	misfit := slices.IndexFunc(file, func(p *placing) bool { return p.direct && len(l.operationsAt(p, p.frame.Line)) == 0 })
	if misfit < 0 || len(file) < 2 {
		return nil
	}
	var shifts []int32
	for _, operation := range file[misfit].operations {
		shift := l.Lines[operation[0]].Number - file[misfit].frame.Line
		if shift > 0 && !slices.ContainsFunc(file, func(p *placing) bool { return len(l.operationsAt(p, p.frame.Line+shift)) == 0 }) {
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
	source, readable := target.ReadSource(l.Files[l.Lines[p.code[0]].File])
	if !readable || len(p.outside) > 0 || wordsOf(report.Source) == "" {
		return probes
	}
	var same []int32
	for i, text := range strings.Split(string(source), "\n") {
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

// codeOf returns the probes of a site's functions that lie in its file.
func (l *locator) codeOf(s *site) []int32 {
	files, _ := l.Closest(s.frame.File)
	probes := l.probesOfFuncs(s.funcs)
	inFile := slices.DeleteFunc(slices.Clone(probes), func(probe int32) bool { return !slices.Contains(files, l.Lines[probe].File) })
	if len(inFile) > 0 {
		return inFile
	}
	return slices.DeleteFunc(probes, func(probe int32) bool { return l.Lines[probe].File != l.Funcs[l.FuncOfProbe(probe)].File })
}

// operationsOf returns a site's wanted calls, by line; or else its divisions or accesses; or else its lines.
func (l *locator) operationsOf(p *placing, kind crash.Kind) [][]int32 {
	if p.wanted != nil {
		return l.byLine(l.callProbes(l.callsAmong(p.code, p.wanted)))
	}
	var operations [][]int32
	if flow, err := l.Flow(); err == nil {
		for id, value := range flow.Values {
			if value.Block != graph.None && slices.Contains(p.funcs, l.Blocks[value.Block].Func) && mayFault(flow, int32(id), kind) {
				operations = append(operations, l.ProbesOfBlock(value.Block)) // the flow does not say on which of its lines
			}
		}
	}
	if len(operations) == 0 {
		return l.byLine(p.code)
	}
	return operations
}

func mayFault(flow *graph.Flow, id int32, kind crash.Kind) bool {
	value := &flow.Values[id]
	operand := func(i int) graph.ValueKind { return flow.Values[flow.OperandsOf(id)[i].Value].Kind }
	switch kind {
	case crash.ZeroDivisor:
		return value.Kind == graph.Arithmetic && graph.Operator(value.Detail) == graph.OtherOperator && operand(1) != graph.Constant
	case crash.OutOfBounds, crash.UseAfterFree, crash.NullAccess, crash.WildAccess, crash.Segfault:
		return value.Kind == graph.Transfer ||
			(value.Kind == graph.Load || value.Kind == graph.Store) && operand(0) != graph.AddressOfSymbol && operand(0) != graph.AddressOfLocal
	}
	return false
}

func (l *locator) operationsAt(p *placing, line int32) [][]int32 {
	return slices.DeleteFunc(slices.Clone(p.operations), func(operation []int32) bool { return len(l.at(operation, line)) == 0 })
}

func (l *locator) callProbes(calls []int32) (probes []int32) {
	for _, call := range calls {
		probes = append(probes, l.CallProbe(call))
	}
	return probes
}

func (l *locator) byLine(probes []int32) (lines [][]int32) {
	index := map[int32]int{}
	for _, probe := range probes {
		number := l.Lines[probe].Number
		if _, known := index[number]; !known {
			index[number], lines = len(lines), append(lines, nil)
		}
		lines[index[number]] = append(lines[index[number]], probe)
	}
	return lines
}

// extent returns the first and last lines of a site's functions.
func (l *locator) extent(p *placing) (start, end int32) {
	start = math.MaxInt32
	for _, probe := range p.code {
		start, end = min(start, l.Lines[probe].Number), max(end, l.Lines[probe].Number)
	}
	return min(start, l.Funcs[p.funcs[0]].Line), end
}

func (l *locator) between(probes []int32, first, last int32) []int32 {
	return slices.DeleteFunc(slices.Clone(probes), func(probe int32) bool { return l.Lines[probe].Number < first || l.Lines[probe].Number > last })
}

func (l *locator) at(probes []int32, line int32) []int32 { return l.between(probes, line, line) }

// onLine reports whether there are probes, and all lie on one line.
func (l *locator) onLine(probes []int32, line int32) bool {
	return len(probes) > 0 && len(l.at(probes, line)) == len(probes)
}
