package graph_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/program/graph/graphtest"
)

func TestModulesSurviveEncodingAndPadding(t *testing.T) {
	first := graphtest.Module("/a.c", "main: call f 1 | switch 2 3 3 | call * 3 | return", "static f: return")
	second := graphtest.Module("/b.c", "escaping g: branch 1 2 | unreachable | resume")
	got, err := graph.Decode(slices.Concat(first.Encode(), make([]byte, 7), second.Encode(), []byte{0}))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]*graph.Module{first, second}, got, cmpopts.EquateEmpty()); diff != "" {
		t.Error(diff)
	}
}

func TestAnotherVersionIsRefused(t *testing.T) {
	section := graphtest.Module("/a.c", "main: return").Encode()
	section[4]++
	if _, err := graph.Decode(section); !errors.Is(err, graph.ErrIncompatible) {
		t.Errorf("got %v, want ErrIncompatible", err)
	}
}

func TestLinkKeepsStaticsApartAndJoinsInlineCopies(t *testing.T) {
	p := graph.Link([]*graph.Module{
		graphtest.Module("/a.c", "a: call helper 1 | call inline 2 | return", "static helper: return", "inline: return"),
		graphtest.Module("/b.c", "b: call helper 1 | return", "static helper: return", "inline: return"),
	})
	callees := func(block int32) []int32 { return p.Names[p.Blocks[block].Callee].Funcs }
	got := [][]int32{callees(0), callees(1), callees(5)}
	if diff := cmp.Diff([][]int32{{1}, {2, 5}, {4}}, got); diff != "" {
		t.Error(diff)
	}
	if place := p.Place(p.LineOf(p.BlockOfProbe(6))); place != "b.c:20" {
		t.Errorf("probe 6 is at %s, want b.c:20", place)
	}
}

func TestFlowIsRenumberedAcrossModules(t *testing.T) {
	var modules []*graph.Module
	for _, file := range []string{"/a.c", "/b.c"} {
		m := graphtest.Module(file, "static f: return")
		flow := graph.Flow{
			Fields:   []string{file, "shared:0"},
			Operands: []graph.Operand{{Value: 0, From: graph.None}, {Value: 1, From: graph.None}},
			Values: []graph.Value{
				{Kind: graph.AddressOfField, Pointer: true, Block: graph.None, Detail: 1},
				{Kind: graph.Constant, Block: graph.None, Detail: -7},
				{Kind: graph.Store, NumOperands: 2},
			},
		}
		m.Flow = flow.Encode()
		modules = append(modules, m)
	}
	flow, err := graph.Link(modules).Flow()
	if err != nil {
		t.Fatal(err)
	}
	operands := flow.OperandsOf(5)
	field, constant := flow.Values[operands[0].Value], flow.Values[operands[1].Value]
	if flow.Values[5].Block != 1 || field.Detail != flow.Values[0].Detail || constant.Detail != -7 {
		t.Errorf("second store is %+v of %+v and %+v", flow.Values[5], field, constant)
	}
}
