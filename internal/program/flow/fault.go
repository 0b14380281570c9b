package flow

import "github.com/colorgo/colorgo/internal/program/graph"

// Hazard is a value that makes operations fault.
type Hazard uint8

// The hazards. A negative number is typically an error code that is then used as a length or an index.
const (
	NullPointer Hazard = iota
	Zero
	Negative
)

// BlameHazard returns the blocks that supply a hazard, as a constant, to a block or to the call that led
// to it. caller may be None. The flow does not say which of a block's values the fault needs, so all count.
func (a *Analysis) BlameHazard(block, caller int32, hazard Hazard) []int32 {
	wanted := equalTo(0)
	if hazard == Negative {
		wanted = want{operator: graph.SignedLess}
	}
	var inquiries []inquiry
	for _, id := range a.valuesUsedBy(block, caller) {
		if value := &a.Values[id]; value.Pointer == (hazard == NullPointer) && value.Kind != graph.Parameter {
			inquiries = append(inquiries, inquiry{value: id, want: wanted, chooser: graph.None, caller: graph.None})
		}
	}
	var blocks []int32
	for _, suspect := range a.investigate(inquiries) {
		if suspect.Certain {
			blocks = append(blocks, suspect.Block)
		}
	}
	return blocks
}

func (a *Analysis) valuesUsedBy(block, caller int32) []int32 {
	var used []int32
	for id := range int32(len(a.Values)) {
		value := &a.Values[id]
		if value.Block == block && value.Kind == graph.Load {
			used = append(used, id)
		}
		if value.Block == block || value.Block == caller && value.Kind == graph.Call {
			for _, operand := range a.OperandsOf(id) {
				used = append(used, operand.Value)
			}
		}
	}
	return used
}
