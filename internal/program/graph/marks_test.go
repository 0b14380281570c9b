package graph_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/program/graph/graphtest"
)

func isCounted(p *graph.Program, block int32) bool {
	for from := range int32(len(p.Blocks)) {
		if end := p.Blocks[from].End; end == graph.EndBranch && slices.ContainsFunc(p.Successors(from), func(e graph.Edge) bool { return e.To == block }) {
			return true
		}
	}
	return block == 0
}

func TestMarks(t *testing.T) {
	const getter, looper = "get: branch 1 2 | jump 3 | jump 3 | return", "spin: jump 1 | branch 2 3 | jump 1 | return"
	tests := map[string]struct {
		functions        []string
		marked, entered  []int32
		implied, through []int32
	}{
		"a branch is shown by its sides": {
			functions: []string{"main: branch 1 2 | jump 3 | branch 4 5 | return | jump 3 | jump 3"},
			marked:    []int32{1, 4, 5}, entered: []int32{4}, implied: []int32{0, 2, 3, 4}, through: []int32{0, 2},
		},
		"outside code may not return": {
			functions: []string{"main: call exit 1 | call puts 2 | return"},
			marked:    []int32{0, 1}, entered: []int32{0}, implied: []int32{0},
		},
		"a getter returns": {
			functions: []string{"main: call get 1 | call puts 2 | return", getter},
			marked:    []int32{0, 4, 5}, entered: []int32{0, 5}, implied: []int32{0, 1, 3, 5, 6}, through: []int32{3},
		},
		"a loop may not end": {
			functions: []string{"main: call spin 1 | call puts 2 | return", looper},
			marked:    []int32{0, 1, 5, 6}, entered: []int32{0}, implied: []int32{0, 3, 4},
		},
		"a recursion may not end": {
			functions: []string{"main: call again 1 | call puts 2 | return", "again: call again 1 | return"},
			marked:    []int32{0, 1}, entered: []int32{0}, implied: []int32{0, 3},
		},
	}
	for name, test := range tests {
		p := graphtest.Program(test.functions...)
		marks := p.NewMarks()
		var marked []int32
		for block := range int32(len(p.Blocks)) {
			if marks.Needs(block, isCounted(p, block)) {
				marked = append(marked, block)
			}
		}
		got := [][]int32{marked, slices.Sorted(maps.Keys(marks.Implied(test.entered))), slices.Sorted(maps.Keys(marks.Completed(test.entered)))}
		if diff := cmp.Diff([][]int32{test.marked, test.implied, test.through}, got); diff != "" {
			t.Errorf("%s: marked, implied and completed (-want +got):\n%s", name, diff)
		}
	}
}
