package solvers_test

import (
	"math"
	"testing"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/solvers"
)

// builder writes queries as a trace of C code would hold them, in 32-bit arithmetic.
type builder struct {
	*expr.Pool
	path  []expr.Node
	input expr.Assignment
}

func (b *builder) k(value uint64) expr.Node { return b.Const(value, 32) }
func (b *builder) byte(id int) expr.Node    { return b.ZeroExtend(b.Var(uint32(id), 8), 32) }
func (b *builder) assume(n expr.Node)       { b.path = append(b.path, n) }

func (b *builder) with(x expr.Node, op expr.Op, k uint64) expr.Node { return b.Binary(op, x, b.k(k)) }

func (b *builder) field(first, size int) expr.Node {
	joined := b.k(0)
	for i := range size {
		joined = b.Binary(expr.Or, joined, b.with(b.byte(first+i), expr.Shl, uint64(8*i)))
	}
	return joined
}

func (b *builder) query(build func(*builder) expr.Node) solvers.Query {
	b.Reset()
	b.input.Reset()
	b.path = b.path[:0]
	goal := build(b)
	return solvers.Query{Pool: b.Pool, Path: b.path, Goal: goal, Current: &b.input, Budget: 10 * solvers.DefaultBudget}
}

func keywords(b *builder) {
	for c := range uint64(50) {
		b.assume(b.Not(b.with(b.byte(0), expr.Eq, 'A'+c)))
	}
}

var layerCases = []struct {
	name, layer string
	want        solvers.Status
	build       func(*builder) expr.Node
}{
	{"next keyword", "bytes", solvers.Sat, func(b *builder) expr.Node {
		keywords(b)
		return b.with(b.byte(0), expr.Eq, '{')
	}},
	{"excluded keyword", "bytes", solvers.Unsat, func(b *builder) expr.Node {
		keywords(b)
		return b.with(b.with(b.byte(0), expr.Sub, 'A'), expr.Ult, 26)
	}},
	{"magic number", "bytes", solvers.Sat, func(b *builder) expr.Node {
		return b.with(b.field(0, 4), expr.Eq, 0xdeadbeef)
	}},
	{"bounded size", "ranges", solvers.Unsat, func(b *builder) expr.Node {
		b.assume(b.with(b.field(0, 4), expr.Ult, 1000))
		return b.Not(b.with(b.with(b.field(0, 4), expr.Mul, 12), expr.Ult, 20000))
	}},
	{"stored checksum", "invert", solvers.Sat, func(b *builder) expr.Node {
		sum := b.k(1)
		for i := range 8 {
			sum = b.Binary(expr.Add, b.with(sum, expr.Mul, 31), b.byte(i))
		}
		return b.Binary(expr.Eq, sum, b.field(8, 4))
	}},
	{"float window", "invert", solvers.Sat, func(b *builder) expr.Node {
		double := func(x float64) expr.Node { return b.Const(math.Float64bits(x), 64) }
		rate := b.Binary(expr.FDiv, b.Convert(expr.UIntToFloat, b.field(0, 4), 64), double(1000))
		b.input.Set(3, 1)
		b.assume(b.Binary(expr.FLt, double(44.05), rate))
		return b.Binary(expr.FLt, rate, double(44.15))
	}},
	{"parsed double", "invert", solvers.Sat, func(b *builder) expr.Node {
		b.input.Set(0, math.Float64bits(65535.9))
		b.assume(b.Binary(expr.FLt, b.Const(math.Float64bits(-1234.75), 64), b.Var(0, 64)))
		return b.Binary(expr.FLt, b.Var(0, 64), b.Const(math.Float64bits(-1234.5), 64))
	}},
	{"no such entry", "cuts", solvers.Unsat, func(b *builder) expr.Node {
		table := make([]byte, 512)
		for i := range table {
			table[i] = byte(i%3) * 17
		}
		index := b.with(b.Binary(expr.LShr, b.field(0, 4), b.with(b.byte(4), expr.And, 15)), expr.And, 511)
		entry := b.ZeroExtend(b.Read(b.Table(table), index, 1), 32)
		b.assume(b.Not(b.with(entry, expr.Eq, 0)))
		return b.with(b.with(entry, expr.And, 0xf0), expr.Eq, 0)
	}},
	{"prime product of digits", "enumerate", solvers.Unsat, func(b *builder) expr.Node {
		b.assume(b.with(b.byte(0), expr.Ult, 10))
		b.assume(b.with(b.byte(1), expr.Ult, 10))
		return b.with(b.Binary(expr.Mul, b.byte(0), b.byte(1)), expr.Eq, 13)
	}},
	{"decimal number", "search", solvers.Sat, func(b *builder) expr.Node {
		number := b.k(0)
		for i := range 6 {
			digit := b.with(b.byte(i), expr.Sub, '0')
			b.input.Set(uint32(i), '7')
			b.assume(b.with(digit, expr.Ult, 10))
			number = b.Binary(expr.Add, b.with(number, expr.Mul, 10), digit)
		}
		return b.with(number, expr.Eq, 314159)
	}},
	{"cycle of bounds", "cdcl", solvers.Unsat, cycle},
}

func cycle(b *builder) expr.Node {
	b.input.SetBytes(0, []byte{1, 0, 2, 0, 3, 0})
	b.assume(b.Binary(expr.Ult, b.field(0, 2), b.field(2, 2)))
	b.assume(b.Binary(expr.Ult, b.field(2, 2), b.field(4, 2)))
	return b.Binary(expr.Ult, b.field(4, 2), b.field(0, 2))
}

func solve(t testing.TB, s solvers.Solver, q solvers.Query) solvers.Answer {
	a, err := s.Solve(t.Context(), q)
	if err != nil || a.Failures != nil {
		t.Fatal(err, a.Failures)
	}
	return a
}

func TestEachLayerAnswersItsKind(t *testing.T) {
	b := builder{Pool: expr.NewPool()}
	for _, c := range layerCases {
		q := b.query(c.build)
		if a := solve(t, open(t, "auto"), q); a.Status != c.want || a.Layer != c.layer {
			t.Errorf("%s: %s says %v, want %s to say %v", c.name, a.Layer, a.Status, c.layer, c.want)
		}
		if a := solve(t, open(t, "auto:-"+c.layer), q); a.Status != c.want || a.Layer == c.layer {
			t.Errorf("%s without %s: %s says %v", c.name, c.layer, a.Layer, a.Status)
		}
	}
}

func TestModelsAreNumericallyNear(t *testing.T) {
	b := builder{Pool: expr.NewPool()}
	for spec, most := range map[string]uint64{"auto": 301, "auto:-invert:-enumerate:-search": 511} {
		q := b.query(func(b *builder) expr.Node {
			b.input.Set(0, 16)
			return b.Binary(expr.Ult, b.k(300), b.field(0, 4))
		})
		b.input.Apply(solve(t, open(t, spec), q).Changes...)
		if got := b.Eval(b.field(0, 4), &b.input); got <= 300 || got > most {
			t.Errorf("%s gives %d", spec, got)
		}
	}
}

func TestCacheOutlivesThePoolButKeepsNoTimeOut(t *testing.T) {
	b, s := builder{Pool: expr.NewPool()}, open(t, "auto")
	starved := b.query(cycle)
	starved.Budget = 1000
	if a := solve(t, s, starved); a.Status != solvers.Unknown {
		t.Fatalf("with no budget, %s says %v", a.Layer, a.Status)
	}
	for _, layer := range []string{"cdcl", "cache"} {
		if a := solve(t, s, b.query(cycle)); a.Status != solvers.Unsat || a.Layer != layer {
			t.Fatalf("%s says %v, want unsat from %s", a.Layer, a.Status, layer)
		}
	}
	shorter := b.query(cycle)
	shorter.Path = shorter.Path[1:]
	if a := solve(t, s, shorter); a.Status != solvers.Sat {
		t.Errorf("without a condition, %s says %v", a.Layer, a.Status)
	}
}

func TestCheapLayersAllocateOnlyTheModel(t *testing.T) {
	b, s := builder{Pool: expr.NewPool()}, open(t, "auto")
	for _, c := range layerCases[:8] {
		q, ctx := b.query(c.build), t.Context()
		if allocations := testing.AllocsPerRun(5, func() { _, _ = s.Solve(ctx, q) }); allocations > 1 {
			t.Errorf("%s: %v allocations", c.name, allocations)
		}
	}
}

// BenchmarkLayers asks each query again on one pool, as along a trace, but without the cache.
func BenchmarkLayers(b *testing.B) {
	build := builder{Pool: expr.NewPool()}
	run := func(name, spec string, query func(*builder) expr.Node) {
		b.Run(name, func(b *testing.B) {
			s, q := open(b, spec), build.query(query)
			b.ReportAllocs()
			for b.Loop() {
				solve(b, s, q)
			}
		})
	}
	for _, c := range layerCases {
		run(c.layer+"/"+c.name, "auto:-cache", c.build)
	}
	for layer, spec := range map[string]string{"cache": "auto", "gini": "gini", "z3": "z3"} {
		run(layer+"/cycle of bounds", spec, cycle)
	}
}
