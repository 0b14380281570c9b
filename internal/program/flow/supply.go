package flow

import (
	"slices"

	"github.com/colorgo/colorgo/internal/program/graph"
)

// Supply lists where the values come from that one side of a branch tests.
type Supply struct {
	// Wanted lists the blocks that supply a constant which would send it to that side, and Constants those that supply another.
	Wanted, Constants []int32
	// Uncalled lists the entries of the functions that supply a parameter, and that the program does not call.
	Uncalled []int32
	// Varies means that a value is computed, read or lost sight of, so the lists are not all.
	Varies bool
}

func (s *Supply) offer(block int32) {
	if block == graph.None {
		s.Varies = true
	} else if !slices.Contains(s.Wanted, block) {
		s.Wanted = append(s.Wanted, block)
	}
}

// SupplyOf follows a branch's operand to its ends.
func (a *Analysis) SupplyOf(block, side int32) Supply {
	supply := a.followWhile(block, side, func(b *blamer, _ int) bool { return !b.Varies }).Supply
	supply.Varies = supply.Varies || a.ending[block] == graph.None
	return supply
}

// findExposed marks the objects that may be written with no store: by memcpy, or by outside code.
func (a *Analysis) findExposed() []bool {
	exposed := make([]bool, a.objects.count())
	for id, value := range a.Values {
		var pointers []graph.Operand
		if value.Kind == graph.Transfer {
			pointers = a.OperandsOf(int32(id))[:1]
		} else if value.Kind == graph.Call && len(a.Callees(value.Block)) == 0 {
			pointers = a.OperandsOf(int32(id))[1:]
		}
		for _, pointer := range pointers {
			for _, object := range a.pointsTo[pointer.Value] {
				exposed[object] = true
			}
		}
	}
	return exposed
}
