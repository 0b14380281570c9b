package trace

import (
	"slices"
	"unsafe"

	"github.com/colorgo/colorgo/internal/input"
	"github.com/colorgo/colorgo/rt"
)

// Label names a record of a trace. Zero means a concrete value.
type Label uint32

// Trace is one run. The zero value is empty, and ready for Decode.
type Trace struct {
	Input  []byte
	Path   []int32 // the blocks entered
	Events []Event // in the order of the run
	Cut    bool    // a table filled up, so the run went on beyond what is here
	// Comparisons are those of a watched run, in its order.
	Comparisons []Comparison
	// Layout lists the input's parts beside the main one. If there are any, Parts has the range of each.
	Layout input.Layout
	Parts  []input.Range

	header  rt.TraceHeader
	records []rt.Record // in the region, and not validated
	data    []byte      // likewise

	// The copies that Detach makes.
	ownRecords []rt.Record
	ownData    []byte

	pauses []pause

	spans []Span // of the first records, as far as anyone has asked
	seen  labelMap[struct{}]
	stack []Label
}

// tables are the parts of a region, at their full capacity.
type tables struct {
	header  *rt.TraceHeader
	path    []uint32
	data    []byte
	events  []rt.Event
	records []rt.Record
}

// layOut divides a region as the runtime does. It fails if the region is misaligned or too small.
func layOut(region []byte) (tables, bool) {
	share := (len(region) - rt.TraceHeaderSize) / 16 &^ 63
	if share <= 0 || uintptr(unsafe.Pointer(&region[0]))%8 != 0 {
		return tables{}, false
	}
	rest := region[rt.TraceHeaderSize:]
	take := func(shares int) []byte {
		part := rest[:shares*share]
		rest = rest[shares*share:]
		return part
	}
	return tables{
		header:  &view[rt.TraceHeader](region)[0],
		path:    view[uint32](take(rt.PathShare)),
		data:    take(rt.DataShare),
		events:  view[rt.Event](take(rt.EventShare)),
		records: view[rt.Record](take(rt.RecordShare)),
	}, true
}

// view reads aligned bytes as values of a type that holds no pointers.
func view[T any](bytes []byte) []T {
	var value T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(bytes))), len(bytes)/int(unsafe.Sizeof(value)))
}

func prefix[T any](table []T, count uint32) []T { return table[:min(len(table), int(count))] }

// Decode makes t the trace in region, of a run on input by a program with numBlocks blocks.
// It reuses t's buffers and keeps pointing into region and input, which must stay as they are.
func (t *Trace) Decode(region, input []byte, numBlocks int) {
	t.Input, t.Path, t.Events, t.Cut = input, t.Path[:0], t.Events[:0], false
	t.Comparisons, t.Layout = t.Comparisons[:0], nil
	t.header, t.records, t.data, t.spans, t.pauses = rt.TraceHeader{}, nil, nil, t.spans[:0], t.pauses[:0]
	parts, ok := layOut(region)
	if !ok || parts.header.Version != rt.TraceVersion {
		return
	}
	t.header = *parts.header
	t.Cut = t.header.Flags&rt.TraceCut != 0 || int(t.header.PathLength) >= len(parts.path)
	t.records = prefix(parts.records, t.header.NumRecords)
	t.data = prefix(parts.data, t.header.DataSize)
	path := prefix(parts.path, t.header.PathLength)
	first := min(FirstStep(region), len(path))
	t.decodePath(path[first:], numBlocks)
	t.decodeEvents(prefix(parts.events, t.header.NumEvents), uint32(first))
}

// FirstStep returns how many steps the runtime has dropped from the path in a region.
func FirstStep(region []byte) int {
	return int(view[uint32](region[unsafe.Sizeof(rt.TraceHeader{}):])[0])
}

// Detach copies what the trace has in the region, so that it outlives the next run.
func (t *Trace) Detach() {
	t.ownRecords, t.ownData = append(t.ownRecords[:0], t.records...), append(t.ownData[:0], t.data...)
	t.records, t.data = t.ownRecords, t.ownData
	for i := range t.Events {
		if event := &t.Events[i]; event.Kind == Text {
			event.Bytes = slices.Clone(event.Bytes)
		}
	}
}

// Of makes a trace from its parts, of a run that read all of its input and would have read more. The first record is unused.
func Of(input []byte, path []int32, records []rt.Record, events []Event) Trace {
	header := rt.TraceHeader{Flags: rt.TraceInputRead, BytesRead: uint32(len(input)), Wanted: uint32(len(input) + 1)}
	t := Trace{Input: input, Path: path, Events: events, header: header, records: records}
	for i := range events {
		t.notePause(&events[i])
	}
	return t
}

func (t *Trace) decodePath(blocks []uint32, numBlocks int) {
	path := slices.Grow(t.Path, len(blocks))[:len(blocks)]
	for i, block := range blocks {
		if int(block) >= numBlocks {
			path, t.Cut = path[:i], true
			break
		}
		path[i] = int32(block)
	}
	t.Path = path
}

// NumLabels returns a bound on the trace's labels: all are smaller.
func (t *Trace) NumLabels() int { return max(1, len(t.records)) }

// Operands returns the labels that l was computed from. Each is smaller than l, or zero.
func (t *Trace) Operands(l Label) (a, b, c Label) {
	if l == 0 || int(l) >= len(t.records) {
		return 0, 0, 0
	}
	r := &t.records[l]
	a, b, c = Label(r.A), Label(r.B), Label(r.C)
	if max(a, b, c) >= l {
		return 0, 0, 0
	}
	return a, b, c
}

// maxWidth bounds the work that one record can cause.
const maxWidth = 1024

// Width returns the number of bits in l's value.
func (t *Trace) Width(l Label) int { return min(max(int(t.record(l).Width), 1), maxWidth) }

// Value returns the low 64 bits of the value that l had in the run.
func (t *Trace) Value(l Label) uint64 { return t.record(l).Value }

// Op returns the operation that gave l.
func (t *Trace) Op(l Label) rt.Op { return t.record(l).Op }

// Constant returns the value of those of its operands that have no label.
func (t *Trace) Constant(l Label) uint64 { return t.record(l).Constant }

func (t *Trace) record(l Label) rt.Record {
	if l == 0 || int(l) >= len(t.records) {
		return rt.Record{}
	}
	return t.records[l]
}

// InputRead reports whether the program tried to read its input.
func (t *Trace) InputRead() bool { return t.header.Flags&rt.TraceInputRead != 0 }

// BytesRead returns the highest offset that the program read, plus one.
func (t *Trace) BytesRead() int { return min(int(t.header.BytesRead), len(t.Input)) }

// Wanted returns the longest input that a short read asked for, or zero.
func (t *Trace) Wanted() int { return min(int(t.header.Wanted), MaxLength) }

// dataAt returns size bytes of the data.
func (t *Trace) dataAt(offset, size uint64) ([]byte, bool) {
	if offset > uint64(len(t.data)) || size > uint64(len(t.data))-offset {
		return nil, false
	}
	return t.data[offset : offset+size : offset+size], true
}

// headAt returns the table or field at an offset in the data, and the offset of what follows it.
func headAt[T rt.Table | rt.Field](t *Trace, offset uint64) (head T, rest uint64, ok bool) {
	size := uint64(unsafe.Sizeof(head))
	bytes, ok := t.dataAt(offset, size)
	if !ok || offset%8 != 0 {
		return head, 0, false
	}
	return view[T](bytes)[0], offset + size, true
}
