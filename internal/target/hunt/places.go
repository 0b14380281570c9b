// Package hunt chooses targets for a search that was given none, and tells what it found.
//
// Four kinds of place become targets, each with a fault to solve for:
//
//	assert(n > 0);        a check: getting to its failing side is the fault
//	p = malloc(n);        an allocation: n is pushed to a limit
//	memcpy(p, q, n);      a call with a length
//	x = table[i] / d;     an access through a pointer, or a division
//
// The best ranked get the search's directed effort. All others are still solved for whenever
// a run passes them (see search's sweep), and a crash anywhere is a finding.
package hunt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/target"
)

// risk is a kind of place. A greater one ranks higher.
type risk uint8

const (
	noRisk risk = iota
	access
	allocation
	copying
	check
)

var (
	riskNames   = [...]string{access: "access", allocation: "allocation", copying: "copy", check: "check"}
	riskWeights = [...]float64{access: 1, allocation: 1.5, copying: 2, check: 3}
)

// The factors by which a place's weight grows.
const (
	inLoop          = 2
	recentlyChanged = 8
)

// Options says how to choose targets.
type Options struct {
	MostTargets int
	// AllocationLimit is the size from which an allocation is a finding. Zero leaves allocations out.
	AllocationLimit uint64
	// Changed holds probes of recently changed lines. Their functions rank higher.
	Changed []int32
	// Matches has the last word on a crash. It may be nil.
	Matches func(target.Death) bool
}

// Targets returns the riskiest places of a program, the best first, and how many it has in all.
func Targets(finder *target.Finder, options Options) (targets []target.Target, places int, err error) {
	risks, err := findRisks(finder)
	if err != nil {
		return nil, 0, err
	}
	looping, changed := blocksInLoops(finder.Program), map[int32]bool{}
	for _, probe := range options.Changed {
		changed[finder.FuncOfProbe(probe)] = true
	}
	indexOf := map[string]int{}
	for id, kind := range risks {
		block := int32(id)
		fn := finder.Blocks[block].Func
		if kind == noRisk || finder.Blocks[block].NumLines == 0 || finder.InSystemHeader(fn) || finder.Funcs[fn].Untraced ||
			kind == allocation && options.AllocationLimit == 0 {
			continue
		}
		t := newTarget(finder, block, kind, &options)
		if looping[block] {
			t.Weight *= inLoop
		}
		if changed[fn] {
			t.Weight *= recentlyChanged
		}
		if i, known := indexOf[t.Name]; known {
			targets[i].Place().Probes = append(targets[i].Place().Probes, t.Place().Probes...)
			targets[i].Weight = max(targets[i].Weight, t.Weight)
		} else {
			indexOf[t.Name], targets = len(targets), append(targets, t)
		}
	}
	slices.SortStableFunc(targets, func(a, b target.Target) int { return cmp.Compare(b.Weight, a.Weight) })
	return targets[:min(len(targets), options.MostTargets)], len(targets), nil
}

func newTarget(finder *target.Finder, block int32, kind risk, options *Options) target.Target {
	fault := &target.Fault{Kind: target.AnyFault, Matches: options.Matches}
	probes := []int32{finder.CallProbe(block)}
	switch {
	case kind == check:
		fault.Kind = target.Inherent
	case kind == allocation:
		fault = &target.Fault{Kind: target.ExcessiveAllocation, Size: options.AllocationLimit}
	case kind == access || !copies(finder.CalleeName(block)): // the flow does not say on which of the block's lines
		probes = finder.ProbesOfBlock(block)
	}
	return target.Target{
		Name:  fmt.Sprintf("%s %s", spellLines(finder, probes), riskNames[kind]),
		Steps: []target.Step{{Probes: probes}}, Fault: fault, Weight: riskWeights[kind], Speculative: true,
	}
}

func spellLines(finder *target.Finder, probes []int32) string {
	end := finder.Lines[probes[len(probes)-1]]
	first, last := end.Number, end.Number
	for _, probe := range probes {
		if line := finder.Lines[probe]; line.File == end.File {
			first, last = min(first, line.Number), max(last, line.Number)
		}
	}
	if first == last {
		return fmt.Sprintf("%s:%d", finder.ShortName(end.File), first)
	}
	return fmt.Sprintf("%s:%d-%d", finder.ShortName(end.File), first, last)
}

// findRisks returns each block's greatest risk.
func findRisks(finder *target.Finder) ([]risk, error) {
	flow, err := finder.Flow()
	if err != nil {
		return nil, err
	}
	risks := make([]risk, len(finder.Blocks))
	for id, value := range flow.Values {
		if value.Block != graph.None {
			risks[value.Block] = max(risks[value.Block], riskOfValue(finder.Program, flow, int32(id)))
		}
	}
	return risks, nil
}

func riskOfValue(p *graph.Program, flow *graph.Flow, id int32) risk {
	value, operands := &flow.Values[id], flow.OperandsOf(id)
	kindOf := func(operand graph.Operand) graph.ValueKind { return flow.Values[operand.Value].Kind }
	switch value.Kind {
	case graph.Load, graph.Store:
		if kindOf(operands[0]) != graph.AddressOfField {
			return access
		}
	case graph.Arithmetic: // divisions are among the other operators
		if graph.Operator(value.Detail) == graph.OtherOperator && kindOf(operands[1]) != graph.Constant {
			return access
		}
	case graph.Transfer:
		return copying
	case graph.Call:
		callee := p.CalleeName(value.Block)
		varies := slices.ContainsFunc(operands[1:], func(o graph.Operand) bool {
			return kindOf(o) != graph.Constant && !flow.Values[o.Value].Pointer
		})
		switch {
		case reportsFailure(callee):
			return check
		case copies(callee):
			return copying
		case allocates(callee) && varies:
			return allocation
		case callee == "free" || strings.HasPrefix(callee, "_Zd"):
			return access
		}
	}
	return noRisk
}

func reportsFailure(callee string) bool {
	return callee == "abort" || strings.HasPrefix(callee, "__assert") || strings.HasPrefix(callee, "__ubsan_handle_")
}

func copies(callee string) bool {
	return slices.Contains([]string{
		"memcpy", "memmove", "memset", "strcpy", "strncpy", "stpcpy", "strcat", "strncat", "sprintf", "vsprintf", "snprintf",
		"gets", "fgets", "fread", "read", "pread",
	}, strings.TrimSuffix(strings.TrimPrefix(callee, "__"), "_chk"))
}

func allocates(callee string) bool {
	return slices.Contains([]string{"malloc", "calloc", "realloc", "reallocarray", "aligned_alloc", "posix_memalign"}, callee) ||
		strings.HasPrefix(callee, "_Znwm") || strings.HasPrefix(callee, "_Znam")
}
