package executor

import "github.com/colorgo/colorgo/rt"

// batchBytes keeps a batch of large inputs within the processor's cache.
const batchBytes = 512 << 10

// Batch holds inputs for one round trip. The zero value is empty and ready.
type Batch struct {
	data []byte
	ends []uint32
}

// Reset empties the batch and keeps its memory.
func (b *Batch) Reset() { b.data, b.ends = b.data[:0], b.ends[:0] }

// Add copies an input in, unless the batch is full. An empty batch takes any input.
func (b *Batch) Add(input []byte) bool {
	if b.Len() == rt.MaxBatch || b.Len() > 0 && len(b.data)+len(input) > batchBytes {
		return false
	}
	b.data = append(b.data, input...)
	b.ends = append(b.ends, uint32(len(b.data)))
	return true
}

// Len returns the number of inputs.
func (b *Batch) Len() int { return len(b.ends) }

// Input returns the i-th input, which is valid until Reset.
func (b *Batch) Input(i int) []byte {
	start := uint32(0)
	if i > 0 {
		start = b.ends[i-1]
	}
	return b.data[start:b.ends[i]:b.ends[i]]
}
