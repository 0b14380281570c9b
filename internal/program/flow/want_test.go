package flow

import (
	"testing"

	"github.com/colorgo/colorgo/internal/program/graph"
)

// What is wanted of an operand must accept exactly the values that give a wanted result.
func TestWantsPassThroughComparisonsAndSums(t *testing.T) {
	apply := func(operator graph.Operator, x, y int64) int64 {
		switch {
		case operator == graph.Add:
			return x + y
		case compare(operator, x, y):
			return 1
		}
		return 0
	}
	operators := []graph.Operator{graph.Add, graph.Equal, graph.NotEqual, graph.SignedLess, graph.SignedAtMost, graph.UnsignedLess, graph.UnsignedAtMost}
	const constant = 2
	for _, operator := range operators {
		for _, outer := range []want{equalTo(0), equalTo(0).not()} {
			for x := int64(-4); x <= 4; x++ {
				if outer.through(operator, constant, false).accepts(x) != outer.accepts(apply(operator, x, constant)) {
					t.Errorf("%+v of %d (%d) %d", outer, x, operator, constant)
				}
				if outer.through(operator, constant, true).accepts(x) != outer.accepts(apply(operator, constant, x)) {
					t.Errorf("%+v of %d (%d) %d", outer, constant, operator, x)
				}
			}
		}
	}
}
