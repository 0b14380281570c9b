package trace

import (
	"unsafe"

	"github.com/colorgo/colorgo/internal/word"
	"github.com/colorgo/colorgo/rt"
)

// writer makes a trace as the runtime would.
type writer struct {
	tables
	region, input []byte
}

func newWriter(input string) *writer {
	words := make([]uint64, 1<<15)
	w := &writer{region: unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), 8*len(words)), input: []byte(input)}
	w.tables, _ = layOut(w.region)
	*w.header = rt.TraceHeader{Version: rt.TraceVersion, NumRecords: 1, PathLength: 1}
	return w
}

func (w *writer) add(r rt.Record) uint32 {
	r.Value &= word.Mask(uint(min(r.Width, 64)))
	w.records[w.header.NumRecords] = r
	w.header.NumRecords++
	return w.header.NumRecords - 1
}

func (w *writer) byteAt(offset int) uint32 {
	r := rt.Record{Op: rt.OpInputByte, Width: 8, Constant: uint64(offset)}
	if offset < len(w.input) {
		r.Value = uint64(w.input[offset])
	}
	return w.add(r)
}

// load joins size bytes of input, little-endian.
func (w *writer) load(offset, size int) uint32 {
	label := w.byteAt(offset)
	for i := 1; i < size; i++ {
		value := word.Load(w.input[offset:offset+i+1], 0, 64)
		label = w.add(rt.Record{Op: rt.OpConcat, Width: uint16(8 * (i + 1)), A: w.byteAt(offset + i), B: label, Value: value})
	}
	return label
}

func addData[T rt.Table | rt.Field](w *writer, head T, rest []byte) uint64 {
	offset := w.header.DataSize
	view[T](w.data[offset:])[0] = head
	size := int(unsafe.Sizeof(head))
	size += copy(w.data[int(offset)+size:], rest)
	w.header.DataSize += uint32(size+7) &^ 7
	return uint64(offset)
}

func (w *writer) event(e rt.Event) {
	w.events[w.header.NumEvents] = e
	w.header.NumEvents++
}

func (w *writer) trace() *Trace {
	t := new(Trace)
	t.Decode(w.region, w.input, 10)
	return t
}
