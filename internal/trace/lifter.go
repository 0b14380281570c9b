package trace

import (
	"math"
	"slices"

	"github.com/colorgo/colorgo/expr"
)

// LengthVar is the id of the variable for the length of the part that may grow, which has 64 bits.
const LengthVar uint32 = 0

// Fields take the next ids, in the order they are lifted; when those run out they are constants.
const (
	firstFieldVar = 1
	firstByteVar  = 512
)

// ByteVar returns the id of the 8-bit variable for the input's byte at offset.
func ByteVar(offset int) uint32 { return uint32(firstByteVar + offset) }

// VarOffset is the inverse of ByteVar. It fails for the length and for fields.
func VarOffset(id uint32) (offset int, ok bool) { return int(id) - firstByteVar, id >= firstByteVar }

// Lifter builds the expressions of a trace's labels, when they are asked for.
// The zero value is ready for Reset.
type Lifter struct {
	trace   *Trace
	pool    *expr.Pool
	current expr.Assignment
	fields  []field

	allBytes   bool
	offsets    []int32
	freeLength bool
	growing    int

	budget, lifted int
	nodes          labelMap[expr.Node]
	stack          []Label
	tables         map[uint64]expr.Table // by offset in the data
	generation     uint64                // of the pool, when nodes and tables were emptied
}

// Reset starts on a trace, in constant time. Until Focus is called, all bytes and fields are
// variables, the length is a constant, and there is no budget.
func (l *Lifter) Reset(t *Trace, pool *expr.Pool) {
	l.trace, l.pool, l.fields = t, pool, l.fields[:0]
	l.Grow(t.Layout.Main())
	clear(l.tables)
	l.FocusAll(false, math.MaxInt)
}

// Grow chooses the part that the length stands for, which at first is the main one. The others keep their lengths.
// Call it before Focus.
func (l *Lifter) Grow(part int) {
	l.growing = part
	l.current.Set(LengthVar, uint64(l.trace.Range(part).Len()))
}

// Lengths returns the length of that part, and the longest that it can have in an input of at most so many bytes.
func (l *Lifter) Lengths(limit int) (now, longest int) {
	now = l.trace.Range(l.growing).Len()
	longest = max(0, limit-len(l.trace.Input)+now)
	if part := l.trace.Layout.Part(l.growing); part.Room() >= 0 {
		longest = min(longest, part.ContentStart()+part.Room())
	}
	return now, longest
}

// Focus leaves as variables only the bytes at the sorted offsets and the fields that overlap them,
// and with freeLength also the length and the bytes past the end. What cannot depend on any of
// these is lifted as the constant it was. Lift fails once it has lifted budget records.
// The Lifter keeps offsets until the next Focus or Reset.
func (l *Lifter) Focus(offsets []int32, freeLength bool, budget int) {
	l.allBytes, l.offsets, l.freeLength = false, offsets, freeLength
	l.budget, l.lifted = budget, 0
	l.nodes.reset(l.trace.NumLabels())
}

// FocusAll is Focus on every offset.
func (l *Lifter) FocusAll(freeLength bool, budget int) {
	l.Focus(nil, freeLength, budget)
	l.allBytes = true
}

// Lifted returns how many records have been lifted since Focus.
func (l *Lifter) Lifted() int { return l.lifted }

// Current returns the values in the run of the length and of all variables lifted since Reset.
func (l *Lifter) Current() *expr.Assignment { return &l.current }

// Length returns the length of the part that may grow, in 64 bits.
func (l *Lifter) Length() expr.Node { return l.lengthOf(l.growing) }

func (l *Lifter) isFree(part int) bool { return l.freeLength && part == l.growing }

func (l *Lifter) lengthOf(part int) expr.Node {
	if l.isFree(part) {
		return l.pool.Var(LengthVar, 64)
	}
	return l.pool.Const(uint64(l.trace.Range(part).Len()), 64)
}

// Lift returns the expression of a label, or zero if it is not in the trace or the budget is spent.
func (l *Lifter) Lift(label Label) expr.Node {
	if label == 0 || int(label) >= l.trace.NumLabels() {
		return 0
	}
	if l.generation != l.pool.Generation() {
		l.generation = l.pool.Generation()
		l.nodes.reset(l.trace.NumLabels())
		clear(l.tables)
	}
	l.stack = append(l.stack[:0], label)
	for len(l.stack) > 0 {
		top := l.stack[len(l.stack)-1]
		if l.node(top) != 0 {
			l.stack = l.stack[:len(l.stack)-1]
			continue
		}
		// What waits on the stack counts too, or a long chain would be walked to its end.
		if l.lifted+len(l.stack)/3 >= l.budget {
			return 0
		}
		l.advance(top)
	}
	return l.node(label)
}

// advance lifts a label, or else pushes the operands that it is waiting for.
func (l *Lifter) advance(label Label) {
	// A record holds only 64 bits of its value, so wider ones are always computed.
	if width := l.trace.Width(label); width <= 64 && !l.inFocus(l.trace.Span(label)) {
		l.nodes.put(label, l.pool.Const(l.trace.Value(label), width))
		l.lifted++
		return
	}
	a, b, c := l.trace.Operands(label)
	depth := len(l.stack)
	for _, operand := range [...]Label{c, b, a} {
		if operand != 0 && l.node(operand) == 0 {
			l.stack = append(l.stack, operand)
		}
	}
	if len(l.stack) > depth {
		return
	}
	r := l.trace.record(label)
	n := l.build(&r, [3]expr.Node{l.node(a), l.node(b), l.node(c)})
	if n == 0 {
		n = l.pool.Const(r.Value, l.trace.Width(label))
	}
	l.nodes.put(label, n)
	l.lifted++
}

func (l *Lifter) node(label Label) expr.Node {
	n, _ := l.nodes.get(label)
	return n
}

func (l *Lifter) inFocus(span Span) bool {
	return span.Length && l.freeLength || l.overlaps(span.First, span.Last)
}

func (l *Lifter) overlaps(first, last int32) bool {
	if l.allBytes {
		return first <= last
	}
	if len(l.offsets) == 0 || last < l.offsets[0] || first > l.offsets[len(l.offsets)-1] {
		return false
	}
	i, _ := slices.BinarySearch(l.offsets, first)
	return i < len(l.offsets) && l.offsets[i] <= last
}
