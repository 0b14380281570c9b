package trace

import (
	"math"
	"testing"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/rt"
	"github.com/colorgo/colorgo/solvers"
)

func TestApplyRewritesFields(t *testing.T) {
	const roomy = math.MaxUint32
	number := func(offset, length, room uint32, radix uint16, form rt.FieldForm) rt.Field {
		return rt.Field{Offset: offset, Length: length, Room: room, Radix: radix, Form: form}
	}
	tests := []struct {
		name, input string
		field       rt.Field
		width       uint16
		value       uint64
		want        string
	}{
		{"longer", "a=1;b", number(2, 1, roomy, 10, rt.FieldSigned), 32, 1234, "a=1234;b"},
		{"negative", "1234 x", number(0, 4, roomy, 10, rt.FieldSigned), 32, 0xffffffff, "-1 x"},
		{"most negative", "1", number(0, 1, roomy, 10, rt.FieldSigned), 16, 0x8000, "-32768"},
		{"unsigned", "1", number(0, 1, roomy, 10, rt.FieldUnsigned), 32, 0xffffffff, "4294967295"},
		{"prefix and case", "0xAB\n", number(0, 4, roomy, 0, rt.FieldUnsigned), 64, 0xc0ffee, "0xC0FFEE\n"},
		{"leading zeros", "0000644x", number(0, 7, roomy, 8, rt.FieldUnsigned), 64, 8, "0000010x"},
		{"no octal by accident", "100", number(0, 3, 3, 0, rt.FieldSigned), 32, 9, "9"},
		{"full width", "1231", number(0, 2, 2, 10, rt.FieldSigned), 32, 7, "0731"},
		{"grows into padding", "5     |", number(0, 1, roomy, 10, rt.FieldSigned), 32, 123, "123   |"},
		{"leaves padding", "123   |", number(0, 3, roomy, 10, rt.FieldSigned), 32, 5, "5     |"},
		{"missing", "12\n", number(2, 0, roomy, 10, rt.FieldSigned), 32, 7, "12 7\n"},
		{"float", "1,", number(0, 1, roomy, 10, rt.FieldFloat), 64, math.Float64bits(-2.5), "-2.5,"},
		{"longer line", "ab\ncd", number(0, 2, 100, 0, rt.FieldLength), 64, 4, "abAA\ncd"},
		{"line beyond its room", "ab\ncd", number(0, 2, 3, 0, rt.FieldLength), 64, 50, "abA\ncd"},
		{"shorter line", "ab\ncd", number(0, 2, 100, 0, rt.FieldLength), 64, 1, "a\ncd"},
		{"insertion", "ab", number(1, 0, 3, 0, rt.FieldInsertion), 1, 1, "axyzb"},
	}
	for _, test := range tests {
		w := newWriter(test.input)
		label := w.add(rt.Record{Op: rt.OpField, Width: test.width, Constant: addData(w, test.field, []byte("xyz"))})
		var l Lifter
		pool := expr.NewPool()
		l.Reset(w.trace(), pool)
		change := solvers.Change{ID: pool.VarID(pool.SoleVar(l.Lift(Label(label)))), Value: test.value}
		if got := l.Apply(solvers.Answer{Changes: []solvers.Change{change}}); string(got) != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestApplyChangesBytesAndLength(t *testing.T) {
	tests := []struct {
		input   string
		changes []solvers.Change
		want    string
	}{
		{"abc", []solvers.Change{{ID: ByteVar(1), Value: 'X'}}, "aXc"},
		{"abc", []solvers.Change{{ID: LengthVar, Value: 1}, {ID: ByteVar(2), Value: 'X'}}, "a"},
		{"abc", []solvers.Change{{ID: LengthVar, Value: 6}, {ID: ByteVar(4), Value: 'X'}}, "abcAXA"},
		{"\x89", []solvers.Change{{ID: LengthVar, Value: 3}}, "\x89\x00\x00"},
	}
	for _, test := range tests {
		var l Lifter
		l.Reset(newWriter(test.input).trace(), expr.NewPool())
		if got := l.Apply(solvers.Answer{Changes: test.changes}); string(got) != test.want {
			t.Errorf("%q with %v: got %q, want %q", test.input, test.changes, got, test.want)
		}
	}
}
