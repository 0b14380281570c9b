package trace

import (
	encoding "encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/internal/word"
	"github.com/colorgo/colorgo/rt"
)

func signed(x uint32) int64 { return int64(int32(x)) }

func outside(x, low, high int64) uint32 { return uint32(word.Bit(x < low || x > high)) }

func clamped(x int64) uint32 { return uint32(min(max(x, math.MinInt32), math.MaxInt32)) }

// meanings are the expanded operations at 32 bits, written independently of the lifter.
var meanings = map[rt.Op]func(a, b, c uint32) uint32{
	rt.OpShl:          func(a, b, _ uint32) uint32 { return a << (b % 32) },
	rt.OpNe:           func(a, b, _ uint32) uint32 { return uint32(word.Bit(a != b)) },
	rt.OpUGt:          func(a, b, _ uint32) uint32 { return uint32(word.Bit(a > b)) },
	rt.OpUGe:          func(a, b, _ uint32) uint32 { return uint32(word.Bit(a >= b)) },
	rt.OpSGt:          func(a, b, _ uint32) uint32 { return uint32(word.Bit(signed(a) > signed(b))) },
	rt.OpSGe:          func(a, b, _ uint32) uint32 { return uint32(word.Bit(signed(a) >= signed(b))) },
	rt.OpUMin:         func(a, b, _ uint32) uint32 { return min(a, b) },
	rt.OpUMax:         func(a, b, _ uint32) uint32 { return max(a, b) },
	rt.OpSMin:         func(a, b, _ uint32) uint32 { return uint32(min(signed(a), signed(b))) },
	rt.OpSMax:         func(a, b, _ uint32) uint32 { return uint32(max(signed(a), signed(b))) },
	rt.OpUAddSat:      func(a, b, _ uint32) uint32 { return uint32(min(int64(a)+int64(b), math.MaxUint32)) },
	rt.OpUSubSat:      func(a, b, _ uint32) uint32 { return uint32(max(int64(a)-int64(b), 0)) },
	rt.OpSAddSat:      func(a, b, _ uint32) uint32 { return clamped(signed(a) + signed(b)) },
	rt.OpSSubSat:      func(a, b, _ uint32) uint32 { return clamped(signed(a) - signed(b)) },
	rt.OpUAddOverflow: func(a, b, _ uint32) uint32 { return outside(int64(a)+int64(b), 0, math.MaxUint32) },
	rt.OpUSubOverflow: func(a, b, _ uint32) uint32 { return outside(int64(a)-int64(b), 0, math.MaxUint32) },
	rt.OpUMulOverflow: func(a, b, _ uint32) uint32 { return outside(int64(a)*int64(b), 0, math.MaxUint32) },
	rt.OpSAddOverflow: func(a, b, _ uint32) uint32 { return outside(signed(a)+signed(b), math.MinInt32, math.MaxInt32) },
	rt.OpSSubOverflow: func(a, b, _ uint32) uint32 { return outside(signed(a)-signed(b), math.MinInt32, math.MaxInt32) },
	rt.OpSMulOverflow: func(a, b, _ uint32) uint32 { return outside(signed(a)*signed(b), math.MinInt32, math.MaxInt32) },
	rt.OpAbs:          func(a, _, _ uint32) uint32 { return uint32(max(signed(a), -signed(a))) },
	rt.OpBSwap:        func(a, _, _ uint32) uint32 { return bits.ReverseBytes32(a) },
	rt.OpBitReverse:   func(a, _, _ uint32) uint32 { return bits.Reverse32(a) },
	rt.OpPopCount:     func(a, _, _ uint32) uint32 { return uint32(bits.OnesCount32(a)) },
	rt.OpClz:          func(a, _, _ uint32) uint32 { return uint32(bits.LeadingZeros32(a)) },
	rt.OpCtz:          func(a, _, _ uint32) uint32 { return uint32(bits.TrailingZeros32(a)) },
	rt.OpFShl:         func(a, b, c uint32) uint32 { return uint32((uint64(a)<<32 | uint64(b)) << (c % 32) >> 32) },
	rt.OpFShr:         func(a, b, c uint32) uint32 { return uint32((uint64(a)<<32 | uint64(b)) >> (c % 32)) },
	rt.OpFNeg:         func(a, _, _ uint32) uint32 { return a ^ 1<<31 },
	rt.OpFAbs:         func(a, _, _ uint32) uint32 { return a &^ (1 << 31) },
	rt.OpFCopySign:    func(a, b, _ uint32) uint32 { return a&^(1<<31) | b&(1<<31) },
}

func floatComparison(outcomes int) func(a, b, _ uint32) uint32 {
	return func(a, b, _ uint32) uint32 {
		outcome := unordered
		switch x, y := math.Float32frombits(a), math.Float32frombits(b); {
		case x == y:
			outcome = equal
		case x < y:
			outcome = less
		case x > y:
			outcome = greater
		}
		return uint32(word.Bit(outcomes&outcome != 0))
	}
}

func TestOperationsMeanWhatTheyShould(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	edges := []uint32{0, 1, 2, 31, 32, 0xffff, 0x10000, 1<<31 - 1, 1 << 31, math.MaxUint32}
	pick := func() uint32 {
		if random.IntN(3) == 0 {
			return random.Uint32()
		}
		return edges[random.IntN(len(edges))]
	}
	for op := rt.OpConstant; op < rt.NumOps; op++ {
		meaning := meanings[op]
		if op >= rt.OpFCmp {
			meaning = floatComparison(int(op - rt.OpFCmp))
		}
		for round := 0; meaning != nil && round < 60; round++ {
			checkOperation(t, op, meaning, [3]uint32{pick(), pick(), pick()}, round%2 == 0)
		}
	}
}

func checkOperation(t *testing.T, op rt.Op, meaning func(a, b, c uint32) uint32, values [3]uint32, concreteB bool) {
	t.Helper()
	input, _ := encoding.Append(nil, encoding.LittleEndian, values)
	w := newWriter(string(input))
	r := rt.Record{Op: op, Width: 32, A: w.load(0, 4), Constant: uint64(values[1])}
	r.Value = uint64(meaning(values[0], values[1], values[2]))
	if shapeOf(op) != unary && !concreteB {
		r.B = w.load(4, 4)
	}
	if shapeOf(op) == funnel {
		r.C = w.load(8, 4)
	}
	if shapeOf(op) == comparison {
		r.Width = 1
	}
	label := Label(w.add(r))
	var l Lifter
	pool := expr.NewPool()
	l.Reset(w.trace(), pool)
	if got := pool.Eval(l.Lift(label), l.Current()); got != r.Value {
		t.Fatalf("op %d of %#x = %#x, want %#x", op, values, got, r.Value)
	}
	if err := w.trace().Check(); err != nil {
		t.Fatal(err)
	}
}

func TestEveryOperationHasAShape(t *testing.T) {
	for op := rt.OpConstant; op < rt.NumOps; op++ {
		if shapeOf(op) == unknownShape {
			t.Errorf("op %d has no shape", op)
		}
	}
}

func TestCheckFindsAWrongValue(t *testing.T) {
	w := newWriter("a")
	w.add(rt.Record{Op: rt.OpAdd, Width: 8, A: w.byteAt(0), Constant: 1, Value: 'c'})
	if err := w.trace().Check(); err == nil || !strings.Contains(err.Error(), "evaluates to 0x62") {
		t.Errorf("Check() = %v", err)
	}
}

func TestFocusMakesOtherBytesConstant(t *testing.T) {
	w := newWriter("abcd")
	label := Label(w.load(0, 4))
	var l Lifter
	pool := expr.NewPool()
	l.Reset(w.trace(), pool)
	l.Focus([]int32{2}, false, 100)
	if v := pool.SoleVar(l.Lift(label)); v == 0 || pool.VarID(v) != ByteVar(2) {
		t.Errorf("byte 2 is not the only variable")
	}
	l.Focus([]int32{0, 1, 2, 3}, false, 3)
	if l.Lift(label) != 0 {
		t.Errorf("seven records were lifted on a budget of three")
	}
}

func TestWideRecordsAreComputedOutOfFocus(t *testing.T) {
	w := newWriter("a")
	wide := w.add(rt.Record{Op: rt.OpZExt, Width: 128, A: w.byteAt(0), Value: 'a'})
	label := Label(w.add(rt.Record{Op: rt.OpShl, Width: 128, A: wide, Constant: 100}))
	var l Lifter
	pool := expr.NewPool()
	l.Reset(w.trace(), pool)
	l.Focus(nil, false, 100)
	if got, want := pool.BigValue(l.Lift(label)), new(big.Int).Lsh(big.NewInt('a'), 100); want.Cmp(got) != 0 {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheEndOfInputMovesOnlyWithAFreeLength(t *testing.T) {
	w := newWriter("a")
	label := Label(w.add(rt.Record{Op: rt.OpInputChar, Width: 32, Constant: 1, Value: math.MaxUint32}))
	var l Lifter
	pool := expr.NewPool()
	l.Reset(w.trace(), pool)
	if value, ok := pool.ConstValue(l.Lift(label)); !ok || value != math.MaxUint32 {
		t.Errorf("with a fixed length, getc at the end is not the constant EOF")
	}
	l.Focus(nil, true, 100)
	n := l.Lift(label)
	longer := l.Current().Clone()
	longer.Apply(expr.Change{ID: LengthVar, Value: 2}, expr.Change{ID: ByteVar(1), Value: 'z'})
	if got := pool.Eval(n, longer); got != 'z' {
		t.Errorf("with a longer input it is %#x", got)
	}
}

func TestTableRead(t *testing.T) {
	const base, stride = 0x5000, 12
	w := newWriter("\x01")
	index := w.add(rt.Record{Op: rt.OpZExt, Width: 64, A: w.byteAt(0), Value: 1})
	scaled := w.add(rt.Record{Op: rt.OpMul, Width: 64, A: index, Constant: stride, Value: stride})
	address := w.add(rt.Record{Op: rt.OpAdd, Width: 64, A: scaled, Constant: base, Value: base + stride})
	table := addData(w, rt.Table{Base: base, Count: 3, Stride: stride}, []byte{10, 1, 20, 2, 30, 3})
	label := Label(w.add(rt.Record{Op: rt.OpTable, Width: 16, A: address, Constant: table, Value: 0x214}))
	var l Lifter
	pool := expr.NewPool()
	l.Reset(w.trace(), pool)
	n := l.Lift(label)
	for i, want := range []uint64{0x10a, 0x214, 0x31e, 0x214} {
		l.Current().Set(ByteVar(0), uint64(i))
		if got := pool.Eval(n, l.Current()); got != want {
			t.Errorf("entry %d = %#x, want %#x", i, got, want)
		}
	}
}

func TestSpanAndBytes(t *testing.T) {
	w := newWriter("abcdefgh")
	sum := Label(w.add(rt.Record{Op: rt.OpXor, Width: 16, A: w.load(1, 2), B: w.load(5, 2)}))
	past := Label(w.add(rt.Record{Op: rt.OpXor, Width: 8, A: w.byteAt(7), B: w.byteAt(9)}))
	tr := w.trace()
	want := []Span{{First: 1, Last: 6, Size: 7}, {First: 7, Last: 9, Size: 3, Length: true}}
	if diff := cmp.Diff(want, []Span{tr.Span(sum), tr.Span(past)}); diff != "" {
		t.Error(diff)
	}
	offsets, complete := tr.AppendBytes(nil, sum, 100)
	if diff := cmp.Diff([]int32{1, 2, 5, 6}, offsets); diff != "" || !complete {
		t.Error(diff, complete)
	}
	if _, complete := tr.AppendBytes(nil, sum, 2); complete {
		t.Error("seven records were walked within a limit of two")
	}
}

func TestASteadyStateAllocatesNothing(t *testing.T) {
	w := newWriter("abcdefgh")
	label := w.add(rt.Record{Op: rt.OpEq, Width: 1, A: w.load(0, 8)})
	w.event(rt.Event{Kind: rt.EventBranch, Label: label})
	var tr Trace
	var l Lifter
	var offsets []int32
	pool := expr.NewLiteralPool()
	allocations := testing.AllocsPerRun(20, func() {
		tr.Decode(w.region, w.input, 10)
		offsets, _ = tr.AppendBytes(offsets[:0], tr.Events[0].Label, 100)
		pool.Reset()
		l.Reset(&tr, pool)
		l.Focus(offsets, false, 100)
		l.Lift(tr.Events[0].Label)
	})
	if allocations != 0 {
		t.Errorf("%v allocations for each trace", allocations)
	}
}
