package repro

import (
	"math"
	"slices"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/target/crash"
)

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
