package trace

import (
	"math"
	"math/bits"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/rt"
)

// inputByte is the byte at a place, supposing that its part is long enough.
func (l *Lifter) inputByte(at place) expr.Node {
	input, offset := l.trace.Input, at.offset
	var value byte
	var variable bool
	if offset < uint64(len(input)) {
		value, variable = input[offset], l.overlaps(int32(offset), int32(offset))
	} else {
		value, variable = l.trace.fillerOf(at.part), l.isFree(at.part) && offset < uint64(len(input))+maxPastEnd
	}
	if !variable {
		return l.pool.Const(uint64(value), 8)
	}
	id := ByteVar(int(offset))
	l.current.Set(id, uint64(value))
	return l.pool.Var(id, 8)
}

// inputOr is the byte at a place, widened to match otherwise, which stands in past the end.
func (l *Lifter) inputOr(at place, otherwise expr.Node) expr.Node {
	p := l.pool
	present := p.ZeroExtend(l.inputByte(at), p.Width(otherwise))
	if l.isFree(at.part) {
		return p.Ite(p.Binary(expr.Ult, p.Const(at.position, 64), l.Length()), present, otherwise)
	}
	if at.offset < uint64(len(l.trace.Input)) {
		return present
	}
	return otherwise
}

func (l *Lifter) buildLeaf(r *rt.Record) expr.Node {
	switch at := l.trace.placeOf(r.Constant); {
	case r.Op == rt.OpConstant:
		return l.pool.Const(r.Constant, int(r.Width))
	case r.Op == rt.OpInputByte && r.Width == 8 && at.offset < uint64(len(l.trace.Input)):
		return l.inputByte(at)
	case r.Op == rt.OpInputByte && r.Width == 8:
		return l.inputOr(at, l.pool.Const(r.Value, 8))
	case r.Op == rt.OpInputChar && r.Width == 32:
		return l.inputOr(at, l.pool.Const(math.MaxUint32, 32))
	case r.Op == rt.OpInputLength && r.Width == 64:
		return l.lengthOf(at.part)
	case r.Op == rt.OpField:
		return l.buildField(r)
	}
	return 0
}

func (l *Lifter) buildField(r *rt.Record) expr.Node {
	f, ok := l.trace.field(r)
	if !ok {
		return 0
	}
	p, seen := l.pool, l.pool.Const(f.value, f.width)
	variable := l.fieldVar(&f)
	if variable == 0 {
		return seen
	}
	value := p.Extract(variable, f.width-1, 0)
	switch f.Form {
	case rt.FieldLength:
		length, room := p.Extract(variable, lengthBits-1, 0), p.Const(uint64(f.Room), lengthBits)
		return p.ZeroExtend(p.Ite(p.Binary(expr.Ule, length, room), length, room), f.width)
	case rt.FieldSigned, rt.FieldUnsigned:
		if limit, ok := f.limit(); ok {
			return p.Ite(p.Binary(expr.Ult, value, p.Const(limit, f.width)), value, seen)
		}
	}
	return value
}

// fieldVar returns a 64-bit variable, since an id must keep one width in a pool.
func (l *Lifter) fieldVar(f *field) expr.Node {
	index := 0
	for index < len(l.fields) && !l.fields[index].sameVariable(f) {
		index++
	}
	id := uint32(firstFieldVar + index)
	if id == firstByteVar {
		return 0
	}
	if index == len(l.fields) {
		l.fields = append(l.fields, *f)
		l.current.Set(id, f.value)
	}
	return l.pool.Var(id, 64)
}

// buildTableRead gives an address outside the table the value that the run saw, so that
// a solver gains nothing by leaving it.
func (l *Lifter) buildTableRead(r *rt.Record, address expr.Node) expr.Node {
	p, size := l.pool, uint64(r.Width/8)
	head, rest, ok := headAt[rt.Table](l.trace, r.Constant)
	entries, whole := l.trace.dataAt(rest, uint64(head.Count)*size)
	if !ok || !whole || head.Count == 0 || head.Stride == 0 || r.Width%8 != 0 || size > 8 || p.Width(address) != 64 {
		return 0
	}
	table := l.tables[r.Constant]
	if table == 0 {
		if l.tables == nil {
			l.tables = make(map[uint64]expr.Table)
		}
		table = p.Table(entries)
		l.tables[r.Constant] = table
	}
	index := l.tableIndex(Label(r.A), address, head)
	entry := p.Read(table, l.scale(index, size), int(size))
	inside := p.Binary(expr.Ult, index, p.Const(uint64(head.Count), 64))
	return p.Ite(inside, entry, p.Const(r.Value, int(r.Width)))
}

// tableIndex is (address - base) / stride. An address is nearly always x*factor + constant
// with both divisible, which spares the solver the division.
func (l *Lifter) tableIndex(label Label, address expr.Node, table rt.Table) expr.Node {
	p, stride := l.pool, int64(table.Stride)
	x, factor, constant := l.trace.linearForm(label)
	offset := int64(constant - table.Base)
	if n := l.node(x); n != 0 && p.Width(n) == 64 && int64(factor)%stride == 0 && offset%stride == 0 {
		return p.Binary(expr.Add, l.scale(n, uint64(int64(factor)/stride)), p.Const(uint64(offset/stride), 64))
	}
	distance := p.Binary(expr.Sub, address, p.Const(table.Base, 64))
	return p.Binary(expr.UDiv, distance, p.Const(uint64(stride), 64))
}

// Stride returns the size of the entries that an address indexes, or 1.
func (t *Trace) Stride(address Label) uint64 {
	_, factor, _ := t.linearForm(address)
	return max(factor, 1)
}

// linearForm writes the value of a label as x*factor + constant.
func (t *Trace) linearForm(label Label) (x Label, factor, constant uint64) {
	factor = 1
	for range 8 {
		r := t.record(label)
		a, b, _ := t.Operands(label)
		switch {
		case (a == 0) == (b == 0):
			return label, factor, constant
		case r.Op == rt.OpAdd:
			constant += factor * r.Constant
		case r.Op == rt.OpMul:
			factor *= r.Constant
		case r.Op == rt.OpShl && b == 0 && r.Constant < 64:
			factor <<= r.Constant
		default:
			return label, factor, constant
		}
		label = a | b
	}
	return label, factor, constant
}

func (l *Lifter) scale(n expr.Node, factor uint64) expr.Node {
	if bits.OnesCount64(factor) == 1 {
		return l.pool.Binary(expr.Shl, n, l.pool.Const(uint64(bits.TrailingZeros64(factor)), 64))
	}
	return l.pool.Binary(expr.Mul, n, l.pool.Const(factor, 64))
}
