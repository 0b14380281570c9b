package graph_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/program/graph/graphtest"
)

// Random blocks make every kind of gap. Paths are changed in place, as those of a trace are.
func TestARouteOwesNothingToTheLastPath(t *testing.T) {
	program := graphtest.Program("main: call f 1 | call * 2 | branch 0 3 | return", "f: branch 1 2 | call f 2 | return", "escaping g: resume")
	random := rand.New(rand.NewPCG(1, 2))
	var reused graph.Route
	var path []int32
	for range 2000 {
		path = path[:random.IntN(len(path)+1)]
		for range random.IntN(150) {
			path = append(path, random.Int32N(int32(len(program.Blocks))))
		}
		var fresh graph.Route
		fresh.Follow(program, path, nil)
		reused.Follow(program, path, nil)
		if !slices.Equal(reused.FrameAt, fresh.FrameAt) || !slices.Equal(reused.Frames, fresh.Frames) {
			t.Fatalf("path %v has the frames %v, want %v", path, reused.Frames, fresh.Frames)
		}
	}
}
