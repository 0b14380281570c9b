package bitblast

import (
	"errors"
	"math/big"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/internal/exprtest"
)

// simulation holds the value of every gate.
type simulation []bool

func (s simulation) of(l Lit) bool { return s[l.gate()] != l.negated() }

func simulate(c *Circuit, input *expr.Assignment, variables int) simulation {
	s := make(simulation, len(c.gates))
	for id := range uint32(variables) {
		for i, l := range c.Bits(c.pool.FindVar(id)) {
			s[l.gate()] = input.GetBig(id).Bit(i) == 1
		}
	}
	for i, g := range c.gates {
		a, b, d := s.of(g.in[0]), s.of(g.in[1]), s.of(g.in[2])
		switch g.kind {
		case andGate:
			s[i] = a && b
		case xorGate:
			s[i] = a != b
		case muxGate:
			s[i] = a && b || !a && d
		case majorityGate:
			s[i] = a && b || a && d || b && d
		}
	}
	return s
}

// compare checks every node of the pool against the evaluator.
func compare(t rapid.TB, c *Circuit, input *expr.Assignment, variables int) {
	var e expr.Evaluator
	e.Bind(c.pool, input)
	s := simulate(c, input, variables)
	for n := expr.Node(1); int(n) < c.pool.Len(); n++ {
		got := new(big.Int)
		for i, l := range c.Bits(n) {
			if s.of(l) {
				got.SetBit(got, i, 1)
			}
		}
		if want := e.Big(n); got.Cmp(want) != 0 {
			t.Fatalf("%v %s on %v: got %v, want %v", c.pool.Op(n), c.pool.Format(n, nil), input, got, want)
		}
	}
}

func blastAll(t rapid.TB, p *expr.Pool) *Circuit {
	c := NewCircuit(p)
	for n := 1; n < p.Len(); n++ {
		if _, err := c.Blast(expr.Node(n), nil); err != nil {
			t.Fatal(err)
		}
	}
	return c
}

func everyOperation(width int) *expr.Pool {
	p := expr.NewLiteralPool()
	x, y := p.Var(0, width), p.Var(1, width)
	for _, op := range slices.Concat(exprtest.BinaryOps, exprtest.Comparisons, []expr.Op{expr.Concat}) {
		p.Binary(op, x, y)
	}
	p.Ite(p.Extract(x, 0, 0), p.Not(y), p.Unary(expr.Neg, x))
	p.Read(p.Table([]byte("a table")), p.Extract(p.ZeroExtend(y, width+3), 3, 0), 2)
	p.Extract(p.SignExtend(x, width+2), width, 1)
	return p
}

func TestEveryOperationIsCovered(t *testing.T) {
	p, seen := everyOperation(4), map[expr.Op]bool{expr.Const: true}
	for n := 1; n < p.Len(); n++ {
		seen[p.Op(expr.Node(n))] = true
	}
	for op := expr.Const; !op.IsFloat(); op++ {
		if !seen[op] {
			t.Errorf("%v is not tested", op)
		}
	}
}

func TestAllSmallInputs(t *testing.T) {
	for width := 1; width <= 5; width++ {
		c := blastAll(t, everyOperation(width))
		for bits := range uint64(1) << (2 * width) {
			var input expr.Assignment
			input.Set(0, bits%(1<<width))
			input.Set(1, bits>>width)
			compare(t, c, &input, 2)
		}
	}
}

func TestEdgeValues(t *testing.T) {
	for _, width := range []int{8, 33, 64, 65} {
		c := blastAll(t, everyOperation(width))
		g := exprtest.New(c.pool, 1)
		g.VarWidths = []int{width, width}
		for range 200 {
			compare(t, c, g.Assignment(), 2)
		}
	}
}

// The clauses must hold under a simulation, and must not once a gate's output is flipped.
func TestRandomExpressionsAndTheirClauses(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := expr.NewPool()
		g := exprtest.New(p, rapid.Uint64().Draw(t, "seed"))
		condition, input := g.Condition(5), g.Assignment()
		if p.Eval(condition, input) == 0 {
			condition = p.Not(condition)
		}
		c := blastAll(t, p)
		compare(t, c, input, len(g.VarWidths))

		var cnf CNF
		e := NewEncoder(c, &cnf)
		if err := e.Assert(c.Bits(condition)[0], nil); err != nil {
			t.Fatal(err)
		}
		s := simulate(c, input, len(g.VarWidths))
		if !satisfies(s, e, &cnf) {
			t.Fatal("the simulation breaks a clause")
		}
		for _, index := range e.encoded[max(0, len(e.encoded)-20):] {
			if s[index] = !s[index]; c.gates[index].kind != inputGate && satisfies(s, e, &cnf) {
				t.Fatalf("the clauses leave gate %v free", c.gates[index])
			}
			s[index] = !s[index]
		}
	})
}

func satisfies(s simulation, e *Encoder, cnf *CNF) bool {
	satisfied := false
	for _, l := range cnf.literals {
		if l == 0 && !satisfied {
			return false
		}
		satisfied = l != 0 && (satisfied || s[e.encoded[max(l, -l)-1]] == (l > 0))
	}
	return true
}

func TestStoppingLeavesTheCircuitUsable(t *testing.T) {
	p := expr.NewPool()
	product := p.Binary(expr.Mul, p.Var(0, 64), p.Var(1, 64))
	c := NewCircuit(p)
	if _, err := c.Blast(product, func(int) bool { return false }); !errors.Is(err, ErrStopped) {
		t.Fatalf("got %v", err)
	}
	if _, err := c.Blast(product, nil); err != nil {
		t.Fatal(err)
	}
	var input expr.Assignment
	input.Apply(expr.Change{ID: 0, Value: 123456789}, expr.Change{ID: 1, Value: 987654321987})
	compare(t, c, &input, 2)
}

func TestDimacs(t *testing.T) {
	var cnf CNF
	var text strings.Builder
	cnf.AddClause([]int{1, -3})
	cnf.AddClause([]int{2})
	if n, err := cnf.WriteTo(&text); text.String() != "p cnf 3 2\n1 -3 0\n2 0\n" || int(n) != text.Len() || err != nil {
		t.Errorf("wrote %q, %d bytes, error %v", text.String(), n, err)
	}
}

func BenchmarkBlast(b *testing.B) {
	for _, op := range []expr.Op{expr.Add, expr.Shl, expr.Mul, expr.UDiv} {
		b.Run(op.String(), func(b *testing.B) {
			p := expr.NewPool()
			n := p.Binary(op, p.Var(0, 32), p.Var(1, 32))
			c := NewCircuit(p)
			for b.Loop() {
				c.Reset(p)
				if _, err := c.Blast(n, nil); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(c.Size()), "gates")
		})
	}
}
