package reachability

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/program/graph/graphtest"
	"github.com/colorgo/colorgo/rt"
)

func marked(marks []bool) []int {
	var blocks []int
	for block, isMarked := range marks {
		if isMarked {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

func TestWhereARunMayStop(t *testing.T) {
	tests := []struct {
		name      string
		functions []string
		goal      int32
		dead      []int
	}{
		{"the other side of a branch", []string{"main: branch 1 2 | jump 3 | jump 3 | return"}, 1, []int{2, 3}},
		{"nowhere inside a loop", []string{"main: switch 4 1 2 | jump 3 | jump 3 | jump 0 | return"}, 1, []int{4}},
		{"not before a second call", []string{"main: call f 1 | call f 2 | return", "f: branch 1 2 | return | return"}, 4, []int{2, 5}},
		{"not before a call through a pointer", []string{"main: jump 1 | call * 2 | return", "escaping f: return"}, 3, []int{2}},
		{"not before outside code that may call back", []string{"main: call qsort 1 | call puts 2 | return", "escaping f: return"}, 3, []int{1, 2}},
		{"not before a landing pad", []string{"main: call f 1 2 | return | return", "f: resume"}, 2, []int{1, 3}},
		{"nowhere in a function that longjmp returns to", []string{"main: call _setjmp 1 | branch 2 3 | return | call f 4 | return", "f: return"}, 2, []int{5}},
		{"not in a constructor", []string{"main: return", "startup init: jump 1 | return"}, 0, nil},
		{"nowhere if a destructor may get there", []string{"main: branch 1 2 | call f 2 | return", "shutdown f: return"}, 3, nil},
		{"nowhere if a signal handler may get there", []string{"main: call sigaction 1 | return", "escaping f: return"}, 2, nil},
		{"nowhere if main is not ours", []string{"library: branch 1 2 | return | return"}, 1, nil},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			reach := New(graphtest.Program(test.functions...)).MayReach([]int32{test.goal})
			var dead []int
			for block, colour := range reach.Colours {
				if colour&rt.ColourDead != 0 {
					dead = append(dead, block)
				}
			}
			if diff := cmp.Diff(test.dead, dead); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestWhereAnOpenWorldLetsARunStop(t *testing.T) {
	const main = "main: branch 1 2 | call f 2 | return"
	for name, test := range map[string]struct {
		functions []string
		outside   graph.Outside
		stops     bool
	}{
		"foreign code that cannot name the goal": {[]string{main, "f: return"}, graph.Outside{Foreign: "x"}, true},
		"foreign code that names it":             {[]string{main, "unseen f: return"}, graph.Outside{Foreign: "x"}, false},
		"foreign code that may keep a pointer":   {[]string{main, "escaping f: return"}, graph.Outside{Foreign: "x"}, false},
		"unknown code":                           {[]string{main, "static f: return"}, graph.Outside{Unknown: "x"}, false},
		"a plugin":                               {[]string{main, "f: return", "load: call dlopen 1 | return"}, graph.Outside{}, false},
		"a call that the compiler may add":       {[]string{main, "f: return", "unseen puts: call f 1 | return"}, graph.Outside{}, false},
		"such a call that leads elsewhere":       {[]string{main, "f: return", "unseen puts: return"}, graph.Outside{}, true},
		"an export in a closed world":            {[]string{main, "exported f: return"}, graph.Outside{}, true},
	} {
		p := graphtest.Program(test.functions...)
		p.World.Outside = test.outside
		reach := New(p).MayReach([]int32{3})
		if dead := reach.Colours[2]&rt.ColourDead != 0; reach.Stops != test.stops || dead != test.stops {
			t.Errorf("%s: stops is %v, and the end of main is dead: %v", name, reach.Stops, dead)
		}
	}
}

func TestCoverageAfterTheLastChanceIsIrrelevant(t *testing.T) {
	g := New(graphtest.Program(
		"main: call early 1 | branch 2 3 | return | call late 4 | return", "early: return", "late: return"))
	reach := g.MayReach([]int32{2})
	if got := marked(g.Before(&reach)); !slices.Equal(got, []int{0, 1, 2, 3, 5}) {
		t.Errorf("relevant blocks are %v", got)
	}
}
