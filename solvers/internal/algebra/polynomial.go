package algebra

import (
	"maps"
	"math/big"
	"slices"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/solvers/internal/work"
)

const (
	maxDegree = 6
	maxTerms  = 64
)

// monomial is a product of nodes, greatest first and padded with zeros.
type monomial [maxDegree]expr.Node

// polynomial maps monomials to coefficients that are not zero modulo 2^width.
type polynomial map[monomial]*big.Int

// normaliser rebuilds comparisons with their arithmetic multiplied out.
type normaliser struct {
	pool        *expr.Pool
	meter       *work.Meter
	polynomials map[expr.Node]polynomial // of the rebuilt nodes that are arithmetic
}

func newNormaliser(pool *expr.Pool, meter *work.Meter) *normaliser {
	return &normaliser{pool, meter, make(map[expr.Node]polynomial)}
}

func (z *normaliser) rebuild(n expr.Node, args []expr.Node) expr.Node {
	p := z.pool
	switch op := p.Op(n); op {
	case expr.Eq:
		difference := sum(z.of(args[0]), z.of(args[1]), -1, p.Width(args[0]))
		if len(difference) == 0 || len(difference) == 1 && difference[monomial{}] != nil {
			return p.Bool(len(difference) == 0)
		}
		fallthrough
	case expr.Ult, expr.Slt:
		return p.Binary(op, z.canonical(args[0]), z.canonical(args[1]))
	}
	rebuilt := p.Rebuild(p, n, args)
	if expanded := z.expand(n, args); expanded != nil && len(expanded) <= maxTerms {
		z.polynomials[rebuilt] = expanded
		z.meter.Spend(nodeWork * len(expanded))
	}
	return rebuilt
}

func (z *normaliser) of(n expr.Node) polynomial {
	if known, ok := z.polynomials[n]; ok {
		return known
	}
	if value := z.pool.BigValue(n); value != nil {
		return constant(value, z.pool.Width(n))
	}
	return polynomial{monomial{n}: big.NewInt(1)}
}

// expand returns the polynomial of n's operation on args, or nil.
func (z *normaliser) expand(n expr.Node, args []expr.Node) polynomial {
	p, width := z.pool, z.pool.Width(n)
	switch p.Op(n) {
	case expr.Add:
		return sum(z.of(args[0]), z.of(args[1]), 1, width)
	case expr.Sub:
		return sum(z.of(args[0]), z.of(args[1]), -1, width)
	case expr.Neg:
		return sum(nil, z.of(args[0]), -1, width)
	case expr.Not:
		if width > 1 {
			return sum(constant(big.NewInt(-1), width), z.of(args[0]), -1, width)
		}
	case expr.Mul:
		return product(z.of(args[0]), z.of(args[1]), width)
	case expr.Concat: // what a left shift has become
		padding := p.BigValue(args[1])
		if padding == nil || padding.Sign() != 0 || p.Op(args[0]) != expr.Extract || p.LowBit(args[0]) != 0 {
			return nil
		}
		if x := p.Args(args[0])[0]; p.Width(x) == width {
			return product(z.of(x), constant(new(big.Int).Lsh(big.NewInt(1), uint(p.Width(args[1]))), width), width)
		}
	}
	return nil
}

// canonical returns one expression for all equal linear sums. Others stay, as they could grow.
func (z *normaliser) canonical(n expr.Node) expr.Node {
	p, width := z.pool, z.pool.Width(n)
	terms, ok := z.polynomials[n]
	order := slices.SortedFunc(maps.Keys(terms), func(a, b monomial) int { return slices.Compare(b[:], a[:]) })
	if !ok || slices.ContainsFunc(order, func(m monomial) bool { return m[1] != 0 }) {
		return n
	}
	result := p.Const(0, width)
	for _, m := range order {
		op, term := expr.Add, p.BigConst(terms[m], width)
		if terms[m].Bit(width-1) == 1 { // small negative factors make small circuits this way
			op, term = expr.Sub, p.Unary(expr.Neg, term)
		}
		if m[0] != 0 {
			term = p.Binary(expr.Mul, m[0], term)
		}
		result = p.Binary(op, result, term)
	}
	return result
}

func constant(value *big.Int, width int) polynomial {
	result := polynomial{}
	result.add(monomial{}, value, width)
	return result
}

func (f polynomial) add(m monomial, coefficient *big.Int, width int) {
	total := new(big.Int).Set(coefficient)
	if f[m] != nil {
		total.Add(total, f[m])
	}
	if f[m] = total.Mod(total, new(big.Int).Lsh(big.NewInt(1), uint(width))); total.Sign() == 0 {
		delete(f, m)
	}
}

// sum returns f + sign*g.
func sum(f, g polynomial, sign int64, width int) polynomial {
	result := polynomial{}
	maps.Copy(result, f)
	for m, coefficient := range g {
		result.add(m, new(big.Int).Mul(coefficient, big.NewInt(sign)), width)
	}
	return result
}

// product returns nil if the result would be too large.
func product(f, g polynomial, width int) polynomial {
	if len(f)*len(g) > 4*maxTerms {
		return nil
	}
	result := polynomial{}
	for m, a := range f {
		for n, b := range g {
			factors := slices.Concat(m[:], n[:])
			slices.Sort(factors)
			slices.Reverse(factors)
			if factors[maxDegree] != 0 {
				return nil
			}
			result.add(monomial(factors), new(big.Int).Mul(a, b), width)
		}
	}
	return result
}
