// Package exprtest generates expressions and assignments for tests. The expressions favour
// the shapes that traces hold, and the values favour edge cases.
//
//	g := exprtest.New(pool, seed)
//	condition := g.Condition(4)
//	input := g.Assignment()
package exprtest

import (
	"math/big"
	"math/rand/v2"

	"github.com/colorgo/colorgo/expr"
)

// Generator makes random expressions in one pool. Equal seeds give equal expressions.
type Generator struct {
	// VarWidths gives the width of each variable, by id.
	VarWidths []int
	// Widths are those of intermediate results.
	Widths []int
	// Floats allows floating-point operations.
	Floats bool

	pool   *expr.Pool
	random *rand.Rand
	made   map[int][]expr.Node
}

// New returns a generator over three bytes and a 32-bit variable.
func New(pool *expr.Pool, seed uint64) *Generator {
	return &Generator{
		VarWidths: []int{8, 8, 8, 32},
		Widths:    []int{1, 3, 8, 8, 16, 32, 64},
		pool:      pool,
		random:    rand.New(rand.NewPCG(seed, 0)),
		made:      make(map[int][]expr.Node),
	}
}

// BinaryOps are the integer operations whose operands and result have one width.
var BinaryOps = []expr.Op{
	expr.And, expr.Or, expr.Xor, expr.Add, expr.Sub, expr.Mul,
	expr.UDiv, expr.URem, expr.SDiv, expr.SRem, expr.Shl, expr.LShr, expr.AShr,
}

// Comparisons are the integer operations that give a condition.
var Comparisons = []expr.Op{expr.Eq, expr.Ult, expr.Ule, expr.Slt, expr.Sle}

func pick[T any](g *Generator, from ...T) T { return from[g.random.IntN(len(from))] }

// Value returns a number of the given width.
func (g *Generator) Value(width int) *big.Int {
	one := big.NewInt(1)
	value := new(big.Int)
	switch g.random.IntN(6) {
	case 0:
		value.SetInt64(g.random.Int64N(5) - 2)
	case 1:
		value.SetInt64(g.random.Int64N(int64(width) + 2))
	case 2:
		value.Lsh(one, uint(g.random.IntN(width))).Sub(value, big.NewInt(g.random.Int64N(2)))
	case 3:
		value.Lsh(one, uint(width-1)).Add(value, big.NewInt(g.random.Int64N(3)-1))
	case 4:
		value.SetInt64(g.random.Int64N(256))
	default:
		for value.BitLen() < width {
			value.Lsh(value, 61).Add(value, new(big.Int).SetUint64(g.random.Uint64()))
		}
	}
	return value.Mod(value, new(big.Int).Lsh(one, uint(width)))
}

// Assignment returns a value for each variable.
func (g *Generator) Assignment() *expr.Assignment {
	a := new(expr.Assignment)
	for id, width := range g.VarWidths {
		a.Apply(expr.BigChange(uint32(id), g.Value(width)))
	}
	return a
}

// Condition returns a comparison of expressions that are nested up to depth.
func (g *Generator) Condition(depth int) expr.Node {
	width := pick(g, g.Widths...)
	return g.pool.Binary(pick(g, Comparisons...), g.Expr(width, depth), g.operand(width, depth))
}

// Expr returns an expression of the given width that is nested up to depth.
func (g *Generator) Expr(width, depth int) expr.Node {
	if made := g.made[width]; len(made) > 0 && g.random.IntN(5) == 0 {
		return pick(g, made[max(0, len(made)-4):]...)
	}
	n := g.fresh(width, depth)
	g.made[width] = append(g.made[width], n)
	return n
}

func (g *Generator) fresh(width, depth int) expr.Node {
	p := g.pool
	if depth <= 0 {
		id := g.random.IntN(len(g.VarWidths))
		return g.resize(p.Var(uint32(id), g.VarWidths[id]), width)
	}
	depth -= 1 + g.random.IntN(2)
	switch choice := g.random.IntN(16); {
	case choice == 0:
		return p.Unary(pick(g, expr.Not, expr.Neg), g.Expr(width, depth))
	case choice <= 2:
		return p.Ite(g.Condition(depth), g.operand(width, depth), g.operand(width, depth))
	case choice <= 4:
		return g.resize(g.Expr(pick(g, g.Widths...), depth), width)
	case choice == 5 && width > 1:
		cut := 1 + g.random.IntN(width-1)
		return p.Binary(expr.Concat, g.operand(width-cut, depth), g.operand(cut, depth))
	case choice == 6:
		return g.resize(g.read(depth), width)
	case choice == 7 && g.Floats:
		return g.resize(g.float(depth), width)
	case choice == 8:
		return p.Binary(pick(g, BinaryOps...), g.operand(width, depth), g.operand(width, depth))
	case choice <= 10:
		return p.Binary(pick(g, expr.Shl, expr.LShr, expr.AShr), g.Expr(width, depth), p.Const(g.random.Uint64N(uint64(width)), width))
	}
	op := pick(g, expr.And, expr.Or, expr.Xor, expr.Add, expr.Add, expr.Sub, expr.Mul)
	return p.Binary(op, g.Expr(width, depth), g.operand(width, depth))
}

// operand is often a constant.
func (g *Generator) operand(width, depth int) expr.Node {
	if g.random.IntN(5) < 2 {
		return g.pool.BigConst(g.Value(width), width)
	}
	return g.Expr(width, depth)
}

func (g *Generator) resize(n expr.Node, width int) expr.Node {
	spare := g.pool.Width(n) - width
	switch {
	case spare >= 0:
		low := pick(g, 0, g.random.IntN(spare+1))
		return g.pool.Extract(n, low+width-1, low)
	case g.random.IntN(3) == 0:
		return g.pool.SignExtend(n, width)
	}
	return g.pool.ZeroExtend(n, width)
}

func (g *Generator) read(depth int) expr.Node {
	data := make([]byte, g.random.IntN(40))
	for i := range data {
		data[i] = byte(g.Value(8).Uint64())
	}
	offset := g.Expr(pick(g, 3, 5, 8), depth)
	if g.random.IntN(2) == 0 {
		offset = g.pool.Binary(expr.Mul, g.pool.ZeroExtend(offset, 64), g.pool.Const(pick[uint64](g, 1, 2, 3, 4), 64))
	}
	return g.pool.Read(g.pool.Table(data), offset, pick(g, 1, 1, 2, 4))
}

func (g *Generator) float(depth int) expr.Node {
	p, width := g.pool, pick(g, 32, 64)
	x := p.Convert(pick(g, expr.SIntToFloat, expr.UIntToFloat), g.Expr(16, depth), width)
	y := p.Convert(expr.SIntToFloat, g.operand(8, depth), width)
	result := p.Binary(pick(g, expr.FAdd, expr.FSub, expr.FMul, expr.FDiv), x, y)
	if g.random.IntN(2) == 0 {
		return p.Binary(pick(g, expr.FEq, expr.FLt, expr.FLe), result, x)
	}
	return p.Convert(expr.FloatToSInt, result, 32)
}
