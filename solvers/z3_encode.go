//go:build z3 && cgo

package solvers

import (
	"context"
	"math/big"

	"github.com/aclements/go-z3/z3"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/expr/smtlib"
)

// z3Encoder builds Z3's terms for nodes. Queries on one pool share them.
type z3Encoder struct {
	context *z3.Context
	version poolVersion
	terms   map[expr.Node]z3.Value // a z3.Bool for comparisons and their connectives, otherwise a z3.BV
	sorts   map[int]z3.Sort

	walker expr.Walker
	cone   []expr.Node
	vars   []expr.Node // of the conditions since begin
}

func (e *z3Encoder) begin(pool *expr.Pool) {
	if e.version.update(pool) {
		e.terms = make(map[expr.Node]z3.Value)
	}
	e.walker.Reset()
	e.vars = e.vars[:0]
}

// condition reports false if ctx ended first.
func (e *z3Encoder) condition(ctx context.Context, root expr.Node) (z3.Bool, bool) {
	e.cone = e.walker.Append(e.cone[:0], e.version.pool, root)
	for _, n := range e.cone {
		if e.version.pool.Op(n) == expr.Var {
			e.vars = append(e.vars, n)
		}
		if e.terms[n] == nil {
			if ctx.Err() != nil {
				return z3.Bool{}, false
			}
			e.terms[n] = e.term(n)
		}
	}
	return e.asBool(root), true
}

func (e *z3Encoder) changes(model *z3.Model) []Change {
	changes := make([]Change, len(e.vars))
	for i, v := range e.vars {
		number := model.Eval(e.terms[v], true).(z3.BV)
		id := e.version.pool.VarID(v)
		if value, _, fits := number.AsUint64(); fits {
			changes[i] = Change{ID: id, Value: value}
		} else {
			whole, _ := number.AsBigUnsigned()
			changes[i] = expr.BigChange(id, whole)
		}
	}
	return changes
}

func (e *z3Encoder) sort(width int) z3.Sort {
	sort, ok := e.sorts[width]
	if !ok {
		if e.sorts == nil {
			e.sorts = make(map[int]z3.Sort)
		}
		sort = e.context.BVSort(width)
		e.sorts[width] = sort
	}
	return sort
}

func (e *z3Encoder) number(value uint64, width int) z3.BV {
	if int64(value) < 0 {
		return e.context.FromBigInt(new(big.Int).SetUint64(value), e.sort(width)).(z3.BV)
	}
	return e.context.FromInt(int64(value), e.sort(width)).(z3.BV)
}

func (e *z3Encoder) asBool(n expr.Node) z3.Bool {
	if b, ok := e.terms[n].(z3.Bool); ok {
		return b
	}
	return e.terms[n].(z3.BV).Eq(e.number(1, 1))
}

func (e *z3Encoder) asVector(n expr.Node) z3.BV {
	if b, ok := e.terms[n].(z3.Bool); ok {
		return b.IfThenElse(e.number(1, 1), e.number(0, 1)).(z3.BV)
	}
	return e.terms[n].(z3.BV)
}

func (e *z3Encoder) term(n expr.Node) z3.Value {
	p := e.version.pool
	op, args, width := p.Op(n), p.Args(n), p.Width(n)
	value, isSmallConst := p.ConstValue(n)
	switch {
	case isSmallConst:
		return e.number(value, width)
	case op == expr.Const:
		return e.context.FromBigInt(p.BigValue(n), e.sort(width))
	case op == expr.Var:
		return e.context.Const(smtlib.VarName(p.VarID(n)), e.sort(width))
	case op.IsFloat():
		return e.context.FreshConst("float", e.sort(width))
	case op == expr.Ite:
		return e.asBool(args[0]).IfThenElse(e.asVector(args[1]), e.asVector(args[2]))
	case op == expr.Not && width == 1:
		return e.asBool(args[0]).Not()
	case op == expr.And && width == 1:
		return e.asBool(args[0]).And(e.asBool(args[1]))
	case op == expr.Or && width == 1:
		return e.asBool(args[0]).Or(e.asBool(args[1]))
	case len(args) == 2:
		return z3Binary(op, e.asVector(args[0]), e.asVector(args[1]))
	}
	return e.unary(n, e.asVector(args[0]))
}

func (e *z3Encoder) unary(n expr.Node, a z3.BV) z3.Value {
	p := e.version.pool
	width, from := p.Width(n), p.Width(p.Args(n)[0])
	switch p.Op(n) {
	case expr.Not:
		return a.Not()
	case expr.Neg:
		return a.Neg()
	case expr.Extract:
		return a.Extract(p.LowBit(n)+width-1, p.LowBit(n))
	case expr.ZeroExtend:
		return a.ZeroExtend(width - from)
	case expr.SignExtend:
		return a.SignExtend(width - from)
	case expr.Read:
		return e.read(n, a)
	}
	panic("no Z3 encoding for " + p.Op(n).String())
}

func (e *z3Encoder) read(n expr.Node, offset z3.BV) z3.Value {
	width := e.version.pool.Width(n)
	bits, leaves := make(map[int]z3.Bool), make(map[uint64]z3.Value)
	leaf := func(value uint64) z3.Value {
		if leaves[value] == nil {
			leaves[value] = e.number(value, width)
		}
		return leaves[value]
	}
	return expr.FoldRead(e.version.pool, n, leaf, func(bit int, ifOne, ifZero z3.Value) z3.Value {
		if _, ok := bits[bit]; !ok {
			bits[bit] = offset.Extract(bit, bit).Eq(e.number(1, 1))
		}
		return bits[bit].IfThenElse(ifOne, ifZero)
	})
}

func z3Binary(op expr.Op, a, b z3.BV) z3.Value {
	switch op {
	case expr.And:
		return a.And(b)
	case expr.Or:
		return a.Or(b)
	case expr.Xor:
		return a.Xor(b)
	case expr.Add:
		return a.Add(b)
	case expr.Sub:
		return a.Sub(b)
	case expr.Mul:
		return a.Mul(b)
	case expr.UDiv:
		return a.UDiv(b)
	case expr.URem:
		return a.URem(b)
	case expr.SDiv:
		return a.SDiv(b)
	case expr.SRem:
		return a.SRem(b)
	case expr.Shl:
		return a.Lsh(b)
	case expr.LShr:
		return a.URsh(b)
	case expr.AShr:
		return a.SRsh(b)
	case expr.Concat:
		return a.Concat(b)
	case expr.Eq:
		return a.Eq(b)
	case expr.Ult:
		return a.ULT(b)
	case expr.Ule:
		return a.ULE(b)
	case expr.Slt:
		return a.SLT(b)
	case expr.Sle:
		return a.SLE(b)
	}
	panic("no Z3 encoding for " + op.String())
}
