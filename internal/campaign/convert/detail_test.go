package convert

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/search"
	"github.com/colorgo/colorgo/internal/search/explain"
	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/target"
)

// sample is a program in which block i is line i+1, and has probe i.
//
//	main:   0 calls helper; 1 branches to 2 or 3; 2 calls inner; 3 returns
//	helper: 4 returns
//	inner:  5 branches to 6 or 7; 6 jumps to 7; 7 returns
func sample() *graph.Program {
	m := &graph.Module{Files: []string{"/no/such/a.c"}}
	block := func(end graph.End, callee int32, to ...int32) {
		id, fn := int32(len(m.Blocks)), int32(len(m.Funcs)-1)
		m.Blocks = append(m.Blocks, graph.Block{
			Func: fn, FirstEdge: int32(len(m.Edges)), NumEdges: int32(len(to)), FirstLine: id, NumLines: 1, Callee: callee, End: end,
		})
		m.Lines = append(m.Lines, graph.Line{Number: id + 1})
		m.Funcs[fn].NumBlocks++
		for _, next := range to {
			m.Edges = append(m.Edges, graph.Edge{To: next})
		}
	}
	function := func(name string) {
		m.Symbols = append(m.Symbols, graph.Symbol{Name: name, Func: int32(len(m.Funcs))})
		m.Funcs = append(m.Funcs, graph.Func{Name: name, Entry: int32(len(m.Blocks)), Line: int32(len(m.Blocks)) + 1})
	}
	function("main")
	block(graph.EndCall, 1, 1)
	block(graph.EndBranch, graph.None, 2, 3)
	block(graph.EndCall, 2, 3)
	block(graph.EndReturn, graph.None)
	function("helper")
	block(graph.EndReturn, graph.None)
	function("_Z5inneri")
	block(graph.EndBranch, graph.None, 6, 7)
	block(graph.EndJump, graph.None, 7)
	block(graph.EndReturn, graph.None)
	return graph.Link([]*graph.Module{m})
}

func at(function string, line int32) report.Frame {
	return report.Frame{Function: function, File: "/no/such/a.c", Line: line}
}

func detailOf(verdict search.Verdict) *report.Detail { return tell(verdict, false) }

func tell(verdict search.Verdict, brief bool) *report.Detail {
	return NewDetail(sample(), &target.Target{Steps: []target.Step{{Probes: []int32{6}}}}, &verdict, new(report.Sources), brief)
}

func TestChainOfAnArrival(t *testing.T) {
	want := []report.Link{
		{Frame: at("main", 3), First: 1, Last: 4, Ran: []int32{1, 2, 3}, Toward: []int32{1, 2, 3}},
		{Frame: at("inner", 7), First: 6, Last: 8, Ran: []int32{6, 7}, Toward: []int32{6, 7}},
	}
	verdict := search.Verdict{Path: []int32{0, 4, 1, 2, 5, 6, 7, 3}}
	if diff := cmp.Diff(want, detailOf(verdict).Chain); diff != "" {
		t.Error(diff)
	}
	want[0] = report.Link{Frame: at("main", 3), First: 3, Last: 3}
	if diff := cmp.Diff(want, tell(verdict, true).Chain); diff != "" {
		t.Error("brief:", diff)
	}
}

func TestChainOfAMiss(t *testing.T) {
	obstacle := &explain.Obstacle{Decision: explain.Decision{Stack: []int32{4, 0}}, Ahead: []int32{2, 6}}
	want := &report.Detail{
		Version: report.DetailVersion, Place: at("inner", 7),
		Chain: []report.Link{
			{Frame: at("main", 1), First: 1, Last: 4, Ran: []int32{1}},
			{Frame: at("helper", 5), First: 5, Last: 5, Ran: []int32{5}},
		},
		Ahead: []report.Link{
			{Frame: at("main", 3), First: 1, Last: 4, Toward: []int32{1, 2, 3}},
			{Frame: at("inner", 7), First: 6, Last: 8, Toward: []int32{6, 7}},
		},
	}
	if diff := cmp.Diff(want, detailOf(search.Verdict{Path: []int32{0, 4}, Obstacle: obstacle})); diff != "" {
		t.Error(diff)
	}
}

func TestHistory(t *testing.T) {
	first, second := new(at("main", 2)), new(at("inner", 6))
	tests := map[string]struct {
		inputs string // the seed, one input for each of two branches, a mutation, and the minimised input
		want   []report.Edit
	}{
		"each byte has its last change": {"abcd aXXd aXYd aXYZ aXYZ", []report.Edit{
			{Offset: 1, Length: 1, Was: []byte("b"), Step: 1, Branch: first},
			{Offset: 2, Length: 1, Was: []byte("c"), Step: 2, Branch: second},
			{Offset: 3, Length: 1, Was: []byte("d"), Step: 3},
		}},
		"a change that is undone": {"abcd Xbcd abcd abcd abcd", nil},
		"growth and a change at once": {"ab Xb00 Xb00 Xb00 Xb0", []report.Edit{
			{Offset: 0, Length: 1, Was: []byte("a"), Step: 1, Branch: first},
			{Offset: 2, Length: 1, Step: 1, Branch: first},
		}},
		"an insertion shifts what follows": {"abcd abcX a++bcX a++bcX a++bcX", []report.Edit{
			{Offset: 1, Length: 2, Step: 2, Branch: second},
			{Offset: 5, Length: 1, Was: []byte("d"), Step: 1, Branch: first},
		}},
		"minimising shifts it back": {"abcdef abcdeX abcdeX abcdeX adeX", []report.Edit{
			{Offset: 3, Length: 1, Was: []byte("f"), Step: 1, Branch: first},
		}},
	}
	for name, test := range tests {
		inputs := strings.Fields(test.inputs)
		verdict := search.Verdict{Input: []byte(inputs[4])}
		for i, branch := range []int32{graph.None, 1, 5, graph.None} {
			verdict.History = append(verdict.History, &run.Case{Input: []byte(inputs[i]), Branch: branch})
		}
		if diff := cmp.Diff(report.History{SeedLength: len(inputs[0]), Steps: 3, Edits: test.want}, detailOf(verdict).History); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
