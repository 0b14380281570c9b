package executor

import (
	"encoding/binary"

	"github.com/colorgo/colorgo/rt"
)

// The names of the mutators that a harness may have.
const (
	CustomMutator   = "LLVMFuzzerCustomMutator"
	CustomCrossOver = "LLVMFuzzerCustomCrossOver"
)

// Mutation asks a harness for a variation of an input, or if Other is not nil, for a cross-over of two.
type Mutation struct {
	Input, Other []byte
	Seed         uint32
	MaxLength    int
}

// Mutate calls the harness's own mutators, each time as a run of its own, and hands use what they make.
// A call that crashes or runs out of time makes nothing.
func (e *Executor) Mutate(mutations []Mutation, use func(input []byte)) error {
	const noResult, lengthSize = ^uint32(0), 4
	var batch Batch
	var slots [][]byte
	order, free := binary.NativeEndian, e.memory.trace
	for _, m := range mutations {
		room, crosses := max(m.MaxLength, len(m.Input)), uint32(0)
		if m.Other != nil {
			crosses = 1
		}
		request, _ := binary.Append(nil, order, []uint32{m.Seed, crosses, uint32(len(m.Input)), uint32(room), uint32(len(e.memory.trace) - len(free))})
		request = append(append(request, m.Input...), m.Other...)
		if lengthSize+room > len(free) || len(request) > int(e.memory.request.MaxInput) || !batch.Add(request) {
			break
		}
		order.PutUint32(free, noResult)
		slots, free = append(slots, free[:lengthSize+room]), free[lengthSize+room:]
	}
	if batch.Len() == 0 {
		return nil
	}
	if err := e.memory.setInputs(batch.data, batch.ends...); err != nil {
		return err
	}
	if _, err := e.runInputs(job{mode: Lean, flags: rt.RequestNoNovelty | requestMutate, end: batch.Len(), batch: true}); err != nil {
		return err
	}
	for _, slot := range slots {
		if length := order.Uint32(slot); length > 0 && int(length) <= len(slot)-lengthSize {
			use(slot[lengthSize:][:length])
		}
	}
	return nil
}
