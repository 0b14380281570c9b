package shard

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/target"
)

func TestParse(t *testing.T) {
	array := func(id, first, last, count string) map[string]string {
		const prefix = "SLURM_ARRAY_TASK_"
		return map[string]string{prefix + "ID": id, prefix + "MIN": first, prefix + "MAX": last, prefix + "COUNT": count}
	}
	pod := map[string]string{"JOB_COMPLETION_INDEX": "5"}
	for _, c := range []struct {
		text string
		env  map[string]string
		want string
	}{
		{"0/1", nil, "{0 1}"},
		{"3/4", pod, "{3 4}"},
		{"4/4", nil, "numbered from 0 to 3"},
		{"-1/4", nil, "there is no shard -1"},
		{"0/0", nil, "there can be 1 to"},
		{"2", nil, "write it as I/N"},
		{"", nil, "write it as I/N"},
		{"auto", nil, "neither a task"},
		{"auto/4", nil, "neither a task"},
		{"auto", array("2", "0", "3", "4"), "{2 4}"},
		{"auto", array("4", "1", "4", "4"), "{3 4}"},
		{"auto", array("2", "2", "2", "1"), "write auto/N"},
		{"auto", array("2", "0", "6", "4"), "write auto/N"},
		{"auto", array("2", "", "", ""), "write auto/N"},
		{"auto/4", array("2", "2", "2", "1"), "{2 4}"},
		{"auto/1-4", array("2", "2", "2", "1"), "{1 4}"},
		{"auto/0-3", array("2", "2", "2", "1"), "{2 4}"},
		{"auto/1-4", array("5", "5", "5", "1"), "not one of 1 to 4"},
		{"auto/1-", array("1", "1", "1", "1"), "write it as I/N"},
		{"auto/4", array("2", "1", "4", "4"), "{1 4}"},
		{"auto/4", array("4", "4", "4", "1"), "{3 4}"},
		{"auto/4", array("2", "0", "4", "5"), "{2 4}"},
		{"auto", pod, "write auto/N"},
		{"auto/8", pod, "{5 8}"},
		{"auto/4", pod, "there is no shard 5"},
	} {
		if got := fmt.Sprint(Parse(c.text, func(name string) string { return c.env[name] })); !strings.Contains(got, c.want) {
			t.Errorf("Parse(%q) with %v = %s, want %s", c.text, c.env, got, c.want)
		}
	}
}

// dispatcher builds a program whose main switches to one call for each size, of a function with
// that many blocks in a row. It returns a target for each of those, named for its function, shuffled.
func dispatcher(sizes ...int32) (*graph.Program, []target.Target) {
	m := &graph.Module{Files: []string{"/a.c"}, Symbols: []graph.Symbol{{Name: "main"}}}
	addBlock := func(b graph.Block, successors ...int32) {
		b.Func, b.FirstEdge, b.NumEdges = int32(len(m.Funcs)-1), int32(len(m.Edges)), int32(len(successors))
		b.FirstLine, b.NumLines = int32(len(m.Lines)), 1
		m.Blocks, m.Lines = append(m.Blocks, b), append(m.Lines, graph.Line{})
		for _, to := range successors {
			m.Edges = append(m.Edges, graph.Edge{To: to})
		}
	}
	m.Funcs = []graph.Func{{Name: "main"}}
	var calls []int32
	for i := range sizes {
		calls = append(calls, int32(i+1))
	}
	addBlock(graph.Block{End: graph.EndSwitch}, calls...)
	for _, callee := range calls {
		addBlock(graph.Block{End: graph.EndCall, Callee: callee})
	}
	var targets []target.Target
	for i, size := range sizes {
		name := string(rune('a' + i))
		m.Symbols = append(m.Symbols, graph.Symbol{Name: name, Func: int32(i + 1)})
		m.Funcs = append(m.Funcs, graph.Func{Name: name, Entry: int32(len(m.Blocks))})
		for range size {
			block := int32(len(m.Blocks))
			targets = append(targets, target.Target{Name: name, Steps: []target.Step{{Probes: []int32{block}}}})
			addBlock(graph.Block{}, block+1)
		}
		addBlock(graph.Block{End: graph.EndReturn})
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(targets), func(i, j int) { targets[i], targets[j] = targets[j], targets[i] })
	return graph.Link([]*graph.Module{m}), targets
}

func TestTargetsOnOnePathStayTogether(t *testing.T) {
	p, targets := dispatcher(5, 8, 4, 7)
	var got []string
	for index := range 4 {
		names := ""
		for _, i := range (Shard{Index: index, Count: 4}).Targets(p, targets) {
			names += targets[i].Name
		}
		got = append(got, names)
	}
	slices.Sort(got)
	if want := []string{"aaaaa", "bbbbbbbb", "cccc", "ddddddd"}; !slices.Equal(got, want) {
		t.Errorf("the shards have targets in %q, want %q", got, want)
	}
}

func TestEachTargetIsInOneShard(t *testing.T) {
	p, all := dispatcher(30, 1, 2, 9, 1)
	for size := range len(all) + 1 {
		for count := 1; count <= 12; count++ {
			owners := make([]int, size)
			for index := range count {
				own := Shard{Index: index, Count: count}.Targets(p, all[:size])
				if len(own) > 2*size/count+1 || len(own) == 0 && size >= count {
					t.Errorf("shard %d/%d has %d of %d targets", index, count, len(own), size)
				}
				for _, i := range own {
					owners[i]++
				}
			}
			if slices.ContainsFunc(owners, func(n int) bool { return n != 1 }) {
				t.Errorf("with %d shards, the targets have %v owners", count, owners)
			}
		}
	}
}
