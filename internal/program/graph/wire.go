package graph

import (
	"encoding/binary"
	"errors"
)

var errDamaged = errors.New("its embedded graph is damaged")

// writer appends varints and strings.
type writer struct{ data []byte }

func (w *writer) number(n uint64) { w.data = binary.AppendUvarint(w.data, n) }
func (w *writer) count(n int)     { w.number(uint64(n)) }

// index writes a number that may be None.
func (w *writer) index(n int32) { w.number(uint64(n + 1)) }

func (w *writer) text(s string) {
	w.count(len(s))
	w.data = append(w.data, s...)
}

// reader undoes writer. After the first fault it returns zeros, and failed is set.
type reader struct {
	data   []byte
	failed bool
}

func (r *reader) number() uint64 {
	if len(r.data) > 0 && r.data[0] < 0x80 {
		n := r.data[0]
		r.data = r.data[1:]
		return uint64(n)
	}
	n, size := binary.Uvarint(r.data)
	if size <= 0 {
		r.fail()
		return 0
	}
	r.data = r.data[size:]
	return n
}

// count reads the length of a list whose items take at least a byte each.
func (r *reader) count() int {
	n := r.number()
	if n > uint64(len(r.data)) {
		r.fail()
		return 0
	}
	return int(n)
}

// index reads None or a number below limit.
func (r *reader) index(limit int) int32 {
	n := r.number()
	if n > uint64(limit) {
		r.fail()
		return None
	}
	return int32(n) - 1
}

// required reads a number below limit.
func (r *reader) required(limit int) int32 {
	n := r.index(limit)
	if n == None {
		r.fail()
	}
	return n
}

func (r *reader) bytes() []byte {
	n := r.count()
	content := r.data[:n:n]
	r.data = r.data[n:]
	return content
}

func (r *reader) text() string { return string(r.bytes()) }

func (r *reader) fail() { r.data, r.failed = nil, true }
