package distance

import (
	"slices"
	"testing"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/program/graph/graphtest"
)

func colourLeg(p *Colourer, ends ...int32) Leg {
	leg := Leg{Ends: ends}
	var sources []Source
	for _, block := range ends {
		sources = append(sources, Source{Block: block})
	}
	p.Colour(&leg.Table, sources, Far-1)
	return leg
}

func TestThePaperLeavesALoopsOtherArmsUncoloured(t *testing.T) {
	p := NewColourer(NewCFG(graphtest.Program("main: switch 4 1 2 | jump 3 | jump 3 | jump 0 | return")))
	if got := colourLeg(p, 1).Local; !slices.Equal(got, []Distance{BranchCost, 0, BranchCost + loopCost, BranchCost + loopCost, Far}) {
		t.Errorf("distances are %v", got)
	}
	p.StopAtLoops = true
	if got := colourLeg(p, 1).Local; !slices.Equal(got, []Distance{BranchCost, 0, Far, Far, Far}) {
		t.Errorf("stopping at reverse edges, distances are %v", got)
	}
}

func TestDistanceDependsOnTheCaller(t *testing.T) {
	p := NewColourer(NewCFG(graphtest.Program(
		"main: call check 1 | jump 2 | call check 3 | return", "check: branch 1 2 | unreachable | return")))
	var route graph.Route
	route.Follow(p.Program, []int32{0, 4, 6, 1, 2, 4, 6, 3}, nil)
	var along Along
	along.Orient(p.CFG, &route, []Leg{colourLeg(p, 1)})
	got := []Distance{along.Distance(1, 6), along.Distance(1, 5), along.Distance(5, 6)}
	if !slices.Equal(got, []Distance{0, Far, Far}) {
		t.Errorf("returning before the goal, dying, and returning after it give %v", got)
	}
}

func TestFollowSurvivesALongjmp(t *testing.T) {
	p := NewColourer(NewCFG(graphtest.Program(
		"main: call f 1 | call g 2 | return", "f: call g 1 | return", "g: call longjmp 1 | unreachable")))
	var route graph.Route
	route.Follow(p.Program, []int32{0, 3, 5, 1, 5}, nil)
	if first, second := route.Stack(2), route.Stack(4); !slices.Equal(first, []int32{5, 3, 0}) || !slices.Equal(second, []int32{5, 1}) {
		t.Errorf("stacks are %v and %v", first, second)
	}
}

func TestOnlyTheNamedCallerArrives(t *testing.T) {
	p := NewColourer(NewCFG(graphtest.Program("main: call copy 1 | call copy 2 | return", "copy: return")))
	var route graph.Route
	route.Follow(p.Program, []int32{0, 3, 1, 3, 2}, nil)
	var along Along
	along.Orient(p.CFG, &route, []Leg{colourLeg(p, 1), colourLeg(p, 3)})
	if along.Arrives(1) || !along.Arrives(3) {
		t.Errorf("the first call arrives: %v, the second: %v", along.Arrives(1), along.Arrives(3))
	}
}

func TestRunsTeachIndirectCalls(t *testing.T) {
	program := graphtest.Program("main: call * 1 | return", "escaping f: return")
	program.Funcs[1].Signature = 7 // called through a cast, so no analysis expects it
	p := NewColourer(NewCFG(program))
	before := colourLeg(p, 2).Local[0]
	new(graph.Route).Follow(p.Program, []int32{0, 2, 1}, p.Learn)
	if after := colourLeg(p, 2).Local[0]; before != Far || after != callCost {
		t.Errorf("the call is %d away before the run and %d after", before, after)
	}
}

func TestNoWayLeadsPastACallThatNeverReturns(t *testing.T) {
	p := NewColourer(NewCFG(graphtest.Program("main: branch 1 2 | call fatal 3 | call again 3 | return",
		"fatal: call die 1 | return", "die: call exit 1 | unreachable", "again: branch 1 2 | call again 2 | return")))
	if got := colourLeg(p, 3).Local[:4]; !slices.Equal(got, []Distance{BranchCost, Far, 0, 0}) || !p.NeverReturns(1) || p.NeverReturns(2) {
		t.Errorf("distances are %v", got)
	}
}

func TestAnExceptionIsNoReturn(t *testing.T) {
	p := NewColourer(NewCFG(graphtest.Program("main: call parse 1 2 | return | return", "parse: branch 1 2 | resume | return")))
	var route graph.Route
	route.Follow(p.Program, []int32{0, 3, 4, 2}, nil)
	var along Along
	along.Orient(p.CFG, &route, []Leg{colourLeg(p, 1)})
	if thrown, valid := along.Detour(1, 4), along.Detour(1, 5); thrown != Far || valid != 0 || along.Next(0) != 1 {
		t.Errorf("toward the call's return, throwing is %d away and returning %d", thrown, valid)
	}
	along.Orient(p.CFG, &route, []Leg{colourLeg(p, 2)})
	if thrown, valid := along.Distance(1, 4), along.Distance(1, 5); thrown != 0 || valid != Far {
		t.Errorf("toward the handler, throwing is %d away and returning %d", thrown, valid)
	}
}

func TestSpreadPrefersACallerThatHasRun(t *testing.T) {
	p := NewColourer(NewCFG(graphtest.Program("main: call helper 1 | branch 2 4 | call helper 3 | return | return", "helper: return")))
	table := colourLeg(p, 3).Table
	const helper = 5
	if got := p.Spread(&table, nil, func(int32) bool { return true })[helper]; got != returnCost {
		t.Errorf("when both calls have run, the helper is %d away", got)
	}
	if got := p.Spread(&table, nil, func(call int32) bool { return call == 0 })[helper]; got != BranchCost+returnCost {
		t.Errorf("when only the first has, it is %d away", got)
	}
}
