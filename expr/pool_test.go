package expr_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/colorgo/colorgo/expr"
)

// field joins input bytes, first byte lowest, by shifts and ors as C code does.
func field(p *expr.Pool, count, width int) expr.Node {
	joined := p.Const(0, width)
	for i := range count {
		b := p.ZeroExtend(p.Var(uint32(i), 8), width)
		joined = p.Binary(expr.Or, joined, p.Binary(expr.Shl, b, p.Const(uint64(8*i), width)))
	}
	return joined
}

func Example() {
	p := expr.NewPool()
	test := p.Binary(expr.Eq, p.Binary(expr.Add, field(p, 2, 32), p.Const(1, 32)), p.Const(1000, 32))
	var input expr.Assignment
	input.SetBytes(0, []byte{0xe7, 0x03})
	fmt.Println(p.Format(test, nil), "is", p.Eval(test, &input))
	// Output: {v1, v0} == 999 is 1
}

func TestStoredBytesJoinAgain(t *testing.T) {
	p := expr.NewPool()
	a, b := p.Var(0, 8), p.Var(1, 8)
	for _, value := range []expr.Node{
		p.Var(2, 32), p.SignExtend(a, 32), field(p, 2, 32),
		p.Binary(expr.Add, p.SignExtend(a, 32), p.ZeroExtend(b, 32)),
		p.Binary(expr.Mul, p.SignExtend(a, 32), p.Const(7, 32)),
	} {
		loaded := p.Extract(value, 7, 0)
		for low := 8; low < 32; low += 8 {
			loaded = p.Binary(expr.Concat, p.Extract(value, low+7, low), loaded)
		}
		if loaded != value {
			t.Errorf("%s comes back as %s", p.Format(value, nil), p.Format(loaded, nil))
		}
	}
}

func TestLengthTestBecomesByteTests(t *testing.T) {
	p := expr.NewPool()
	length := p.Const(100, 64)
	for i := 99; i >= 0; i-- {
		length = p.Ite(p.Binary(expr.Eq, p.Var(uint32(i), 8), p.Const(0, 8)), p.Const(uint64(i), 64), length)
	}
	test := p.Binary(expr.Eq, length, p.Const(1, 64))
	want := p.Binary(expr.And, p.Not(p.Binary(expr.Eq, p.Var(0, 8), p.Const(0, 8))), p.Binary(expr.Eq, p.Var(1, 8), p.Const(0, 8)))
	if test != want {
		t.Errorf("got %s", p.Format(test, nil))
	}
}

func TestHashIgnoresOrderOfConstruction(t *testing.T) {
	p, q := expr.NewPool(), expr.NewPool()
	x := p.Binary(expr.Mul, p.Var(0, 8), p.Var(1, 8))
	y := q.Binary(expr.Mul, q.Var(1, 8), q.Var(0, 8))
	if p.Hash(x) != q.Hash(y) {
		t.Error("equal products have different hashes")
	}
	first, second := p.Not(p.Var(0, 8)), p.Not(p.Var(1, 8))
	if p.Hash(first) == p.Hash(second) || p.Shape(first) != p.Shape(second) {
		t.Error("another variable must change the hash, but not the shape")
	}
}

func TestDeepChainAndMemory(t *testing.T) {
	const depth = 500_000 // of two nodes each
	p := expr.NewPool()
	x := p.Var(0, 32)
	var input expr.Assignment
	input.Set(0, 3)
	n, want := x, uint32(3)
	for range depth {
		n, want = p.Binary(expr.Xor, p.Binary(expr.Mul, n, n), x), want*want^3
	}
	if got := p.Eval(n, &input); got != uint64(want) {
		t.Errorf("got %d, want %d", got, want)
	}
	if text := p.Format(n, nil); len(text) > 500 {
		t.Errorf("the rendering has %d bytes", len(text))
	}
	for range 200 {
		p.Reset()
		field(p, 4, 32)
	}
	if p.Capacity() > depth/10 {
		t.Errorf("the pool still has room for %d nodes", p.Capacity())
	}
}

func TestReadsUseKnownBits(t *testing.T) {
	p := expr.NewPool()
	data := make([]byte, 1024)
	for i := range data {
		data[i] = byte(i / 4)
	}
	offset := p.Binary(expr.Mul, p.ZeroExtend(p.Var(0, 8), 64), p.Const(4, 64))
	read := p.Read(p.Table(data), offset, 4)
	leaves := expr.FoldRead(p, read, func(uint64) int { return 1 }, func(_, a, b int) int { return a + b })
	if leaves != 256 {
		t.Errorf("%d entries, want 256", leaves)
	}
	if got := p.Format(p.Read(p.Table(data), p.Const(1022, 64), 4), nil); got != "65535" {
		t.Errorf("a read across the end gives %s", got)
	}
}

func TestFloats(t *testing.T) {
	p := expr.NewPool()
	double := func(x float64) expr.Node { return p.Const(math.Float64bits(x), 64) }
	single := func(x float32) expr.Node { return p.Const(uint64(math.Float32bits(x)), 32) }
	got := []expr.Node{
		p.Binary(expr.FDiv, single(1), single(3)), p.Binary(expr.FRem, double(-7), double(4)),
		p.Unary(expr.FRound, double(2.5)), p.Unary(expr.FRoundEven, double(2.5)), p.Unary(expr.FFloor, single(-0.5)),
		p.Binary(expr.FLe, double(math.NaN()), double(1)), p.Binary(expr.FEq, double(0), double(math.Copysign(0, -1))),
		p.Convert(expr.SIntToFloat, p.Const(0xff, 8), 64), p.Convert(expr.UIntToFloat, p.Const(0xff, 8), 32),
		p.Convert(expr.FloatToSInt, double(-2.9), 32), p.Convert(expr.FloatToSInt, double(1e10), 32),
		p.Convert(expr.FloatToUInt, double(1e19), 64), p.Convert(expr.FloatToFloat, double(0.1), 32),
	}
	want := []expr.Node{
		single(1.0 / 3), double(-3),
		double(3), double(2), single(-1),
		p.Bool(false), p.Bool(true),
		double(-1), single(255),
		p.Const(0xfffffffe, 32), p.Const(0x80000000, 32),
		p.Const(1e19, 64), single(0.1),
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestFormat(t *testing.T) {
	p := expr.NewPool()
	name := func(id uint32) string { return fmt.Sprintf("in[%d]", id) }
	x := p.ZeroExtend(p.Var(0, 8), 32)
	for want, n := range map[string]expr.Node{
		"in[0] != 65": p.Not(p.Binary(expr.Eq, x, p.Const(65, 32))),
		"in[0] > 9":   p.Binary(expr.Ult, p.Const(9, 32), x),
		"{in[3], in[2], in[1], in[0]} <= 0x10000": p.Binary(expr.Ule, field(p, 4, 32), p.Const(1<<16, 32)),
		"double(in[0]) < 1.5":                     p.Binary(expr.FLt, p.Convert(expr.SIntToFloat, x, 64), p.Const(math.Float64bits(1.5), 64)),
	} {
		if got := p.Format(n, name); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func BenchmarkIntern(b *testing.B) {
	p := expr.NewPool()
	for b.Loop() {
		p.Reset()
		x := p.Var(0, 32)
		for n := x; p.Len() < 1000; {
			n = p.Binary(expr.Xor, p.Binary(expr.Mul, n, n), x)
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*1000), "ns/node")
}

func BenchmarkRewrite(b *testing.B) {
	p := expr.NewPool()
	for b.Loop() {
		p.Reset()
		p.Binary(expr.Eq, p.Binary(expr.Add, field(p, 4, 64), p.Const(8, 64)), p.Const(1000, 64))
	}
}
