package flow

import (
	"slices"

	"github.com/colorgo/colorgo/internal/program/graph"
)

// Sources returns the blocks whose work may flow into a block's branch: those that compute
// or store its operands, and the outside calls that were given the memory it reads.
func (a *Analysis) Sources(block int32) map[int32]bool {
	sources := map[int32]bool{}
	if a.ending[block] == graph.None {
		return sources
	}
	queue, met, read := []int32{a.ending[block]}, map[int32]bool{}, map[int32]bool{}
	for next := 0; next < min(len(queue), maxInquiries); next++ {
		id := queue[next]
		if met[id] {
			continue
		}
		met[id], sources[a.Values[id].Block] = true, true
		queue = a.appendOrigins(queue, id)
		if a.Values[id].Kind == graph.Load {
			for _, object := range a.pointsTo[a.operand(id, 0)] {
				read[object] = true
			}
		}
	}
	for _, call := range a.ending {
		if call == graph.None || a.Values[call].Kind != graph.Call || len(a.Callees(a.Values[call].Block)) > 0 {
			continue
		}
		for _, argument := range a.OperandsOf(call)[1:] {
			if slices.ContainsFunc(a.pointsTo[argument.Value], func(object int32) bool { return read[object] }) {
				sources[a.Values[call].Block] = true
			}
		}
	}
	return sources
}

// appendOrigins appends the values that one is made from.
func (a *Analysis) appendOrigins(values []int32, id int32) []int32 {
	switch value := &a.Values[id]; value.Kind {
	case graph.Load:
		for _, object := range a.pointsTo[a.operand(id, 0)] {
			values = append(values, a.stores.At(object)...)
		}
	case graph.Parameter:
		for _, call := range a.callers.At(a.program.Blocks[value.Block].Func) {
			if arguments := a.OperandsOf(call)[1:]; value.Detail < int64(len(arguments)) {
				values = append(values, arguments[value.Detail].Value)
			}
		}
	case graph.Call:
		for _, fn := range a.Callees(value.Block) {
			values = append(values, a.returns.At(fn)...)
		}
	default:
		for _, operand := range a.OperandsOf(id) {
			values = append(values, operand.Value)
		}
	}
	return values
}
