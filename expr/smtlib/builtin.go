package smtlib

import (
	"math/big"
	"sync"

	"github.com/colorgo/colorgo/expr"
)

// builtin applies the operator at the head of s.
func (e *environment) builtin(s *sexp, args []value) value {
	operator := s.items[0]
	switch {
	case operator.reservedHead() == "_" && len(operator.items) > 2:
		return e.indexed(s, args)
	case operator.reservedHead() == "as" && len(operator.items) == 3 && operator.items[1].text == "const":
		return e.constantArray(s, e.sort(operator.items[2]), args)
	}
	switch name := s.head(); name {
	case "not", "and", "or", "xor", "=>", "implies":
		return e.truth(e.connective(s, args))
	case "=", "distinct", "iff":
		return e.truth(e.equality(s, args))
	case "ite":
		s.arguments(3)[0].expect(args[0], sort{element: boolean})
		s.items[3].expect(args[2], args[1].sort)
		if args[1].sort.isArray() {
			return e.newArray(arrayTerm{sort: args[1].sort, condition: args[0].node, under: args[1].array, otherwise: args[2].array})
		}
		e.noteComparison(args[1].sort)
		return value{sort: args[1].sort, node: e.pool.Ite(args[0].node, args[1].node, args[2].node)}
	case "select", "store":
		return e.access(s, args)
	}
	return e.bitVector(s, args)
}

func (e *environment) connective(s *sexp, args []value) expr.Node {
	for i, arg := range args {
		s.items[i+1].expect(arg, sort{element: boolean})
	}
	p, result := e.pool, args[len(args)-1].node
	if s.head() == "not" {
		s.arguments(1)
		return p.Not(result)
	}
	for i := len(args) - 2; i >= 0; i-- {
		switch a := args[i].node; s.head() {
		case "and":
			result = p.Binary(expr.And, a, result)
		case "or":
			result = p.Binary(expr.Or, a, result)
		case "xor":
			result = p.Binary(expr.Xor, a, result)
		default:
			result = p.Binary(expr.Or, p.Not(a), result)
		}
	}
	return result
}

func (e *environment) equality(s *sexp, args []value) expr.Node {
	if len(args) < 2 {
		s.arguments(2)
	}
	p := e.pool
	result := p.Bool(true)
	for i := 1; i < len(args); i++ {
		s.items[i+1].expect(args[i], args[0].sort)
		if e.tick(); s.head() != "distinct" || e.sortsOnly {
			result = p.Binary(expr.And, result, e.equal(args[i-1], args[i]))
			continue
		}
		for _, earlier := range args[:i] {
			e.tick()
			result = p.Binary(expr.And, result, p.Not(e.equal(earlier, args[i])))
		}
	}
	return result
}

func (e *environment) equal(a, b value) expr.Node {
	if a.sort.isArray() {
		return e.arraysEqual(a.array, b.array)
	}
	e.noteComparison(a.sort)
	return e.pool.Binary(expr.Eq, a.node, b.node)
}

func (s *sexp) vectorNode(v value) expr.Node {
	if v.sort.isArray() || v.sort.element == boolean || v.sort.declared != nil {
		s.fail("expected a bit vector, not %v", v.sort)
	}
	return v.node
}

func (e *environment) bitVector(s *sexp, args []value) value {
	operator, ok := vectorOperators()[s.head()]
	if !ok {
		s.items[0].fail("unknown or unsupported function %.60v", s.items[0])
	}
	result := s.items[1].vectorNode(args[0])
	if operator.unary != nil {
		s.arguments(1)
		result = operator.unary(e.pool, result)
	} else if !operator.chains {
		s.arguments(2)
	}
	for i := 1; i < len(args); i++ {
		next := s.items[i+1].vectorNode(args[i])
		if s.head() != "concat" {
			s.items[i+1].expect(args[i], args[0].sort)
		}
		s.checkWidth(e.pool.Width(result) + e.pool.Width(next)) // also leaves room for overflow tests
		result = operator.binary(e.pool, result, next)
	}
	if operator.predicate {
		return e.truth(result)
	}
	return e.vector(result)
}

func (e *environment) indexed(s *sexp, args []value) value {
	p, operator := e.pool, s.items[0]
	name, indexes := operator.items[1].text, operator.items[2:]
	switch name {
	case "extract", "zero_extend", "sign_extend", "repeat", "rotate_left", "rotate_right":
	default:
		operator.fail("unknown or unsupported function %.60v", operator)
	}
	if len(args) != 1 || len(indexes) > 2 || (name == "extract") != (len(indexes) == 2) {
		s.fail("wrong number of indexes or arguments for %s", name)
	}
	x, n := s.items[1].vectorNode(args[0]), indexes[0].numeral()
	width := p.Width(x)
	switch name {
	case "extract":
		low := indexes[1].numeral()
		if n >= width || low > n {
			operator.fail("cannot extract bits %d to %d from %d bits", n, low, width)
		}
		return e.vector(p.Extract(x, n, low))
	case "zero_extend":
		return e.vector(p.ZeroExtend(x, s.checkWidth(width+n)))
	case "sign_extend":
		return e.vector(p.SignExtend(x, s.checkWidth(width+n)))
	case "repeat":
		s.checkWidth(width * n)
		return e.vector(repeat(p, x, n))
	case "rotate_right":
		n = width - n%width
	}
	if n %= width; n == 0 {
		return args[0]
	}
	return e.vector(p.Binary(expr.Concat, p.Extract(x, width-1-n, 0), p.Extract(x, width-1, width-n)))
}

func repeat(p *expr.Pool, x expr.Node, count int) expr.Node {
	if count == 1 {
		return x
	}
	half := repeat(p, x, count/2)
	result := p.Binary(expr.Concat, half, half)
	if count%2 == 1 {
		return p.Binary(expr.Concat, x, result)
	}
	return result
}

type binaryFunc func(p *expr.Pool, a, b expr.Node) expr.Node

type vectorOperator struct {
	unary     func(p *expr.Pool, a expr.Node) expr.Node
	binary    binaryFunc
	chains    bool // takes any number of arguments, from the left
	predicate bool
}

var vectorOperators = sync.OnceValue(func() map[string]vectorOperator {
	table := map[string]vectorOperator{
		"bvnot":            {unary: (*expr.Pool).Not},
		"bvneg":            {unary: func(p *expr.Pool, a expr.Node) expr.Node { return p.Unary(expr.Neg, a) }},
		"bvredor":          {unary: func(p *expr.Pool, a expr.Node) expr.Node { return p.Not(isZero(p, a)) }},
		"bvredand":         {unary: func(p *expr.Pool, a expr.Node) expr.Node { return isZero(p, p.Not(a)) }},
		"bvnego":           {unary: isMostNegative, predicate: true},
		"bvnand":           {binary: negated(plain(expr.And))},
		"bvnor":            {binary: negated(plain(expr.Or))},
		"bvxnor":           {binary: negated(plain(expr.Xor)), chains: true},
		"bvcomp":           {binary: plain(expr.Eq)},
		"bvsmod":           {binary: signedModulo},
		"ext_rotate_left":  {binary: rotation(expr.Shl, expr.LShr)},
		"ext_rotate_right": {binary: rotation(expr.LShr, expr.Shl)},
	}
	for _, op := range []expr.Op{expr.And, expr.Or, expr.Xor, expr.Add, expr.Sub, expr.Mul, expr.Concat} {
		table[op.String()] = vectorOperator{binary: plain(op), chains: true}
	}
	for _, op := range []expr.Op{expr.UDiv, expr.URem, expr.SDiv, expr.SRem, expr.Shl, expr.LShr, expr.AShr} {
		table[op.String()] = vectorOperator{binary: plain(op)}
	}
	zero, sign := (*expr.Pool).ZeroExtend, (*expr.Pool).SignExtend
	for name, f := range map[string]binaryFunc{
		"bvult": plain(expr.Ult), "bvule": plain(expr.Ule), "bvslt": plain(expr.Slt), "bvsle": plain(expr.Sle),
		"bvuge": negated(plain(expr.Ult)), "bvugt": negated(plain(expr.Ule)),
		"bvsge": negated(plain(expr.Slt)), "bvsgt": negated(plain(expr.Sle)),
		"bvuaddo": overflows(expr.Add, zero), "bvsaddo": overflows(expr.Add, sign),
		"bvusubo": overflows(expr.Sub, zero), "bvssubo": overflows(expr.Sub, sign),
		"bvumulo": overflows(expr.Mul, zero), "bvsmulo": overflows(expr.Mul, sign),
		"bvumul_noovfl": negated(overflows(expr.Mul, zero)), "bvsdivo": divisionOverflows,
	} {
		table[name] = vectorOperator{binary: f, predicate: true}
	}
	return table
})

func plain(op expr.Op) binaryFunc {
	return func(p *expr.Pool, a, b expr.Node) expr.Node { return p.Binary(op, a, b) }
}

func negated(f binaryFunc) binaryFunc {
	return func(p *expr.Pool, a, b expr.Node) expr.Node { return p.Not(f(p, a, b)) }
}

func isZero(p *expr.Pool, a expr.Node) expr.Node {
	return p.Binary(expr.Eq, a, p.Const(0, p.Width(a)))
}

func isMostNegative(p *expr.Pool, a expr.Node) expr.Node {
	width := p.Width(a)
	return p.Binary(expr.Eq, a, p.BigConst(new(big.Int).SetBit(new(big.Int), width-1, 1), width))
}

func divisionOverflows(p *expr.Pool, a, b expr.Node) expr.Node {
	return p.Binary(expr.And, isMostNegative(p, a), isZero(p, p.Not(b)))
}

// overflows tests whether op gives another result with room to spare.
func overflows(op expr.Op, extend func(*expr.Pool, expr.Node, int) expr.Node) binaryFunc {
	return func(p *expr.Pool, a, b expr.Node) expr.Node {
		width := p.Width(a)
		roomy := width + 1
		if op == expr.Mul {
			roomy = 2 * width
		}
		exact := p.Binary(op, extend(p, a, roomy), extend(p, b, roomy))
		return p.Not(p.Binary(expr.Eq, exact, extend(p, p.Extract(exact, width-1, 0), roomy)))
	}
}

// signedModulo is the remainder whose sign follows the divisor.
func signedModulo(p *expr.Pool, a, b expr.Node) expr.Node {
	top := p.Width(a) - 1
	remainder := p.Binary(expr.SRem, a, b)
	sameSign := p.Binary(expr.Eq, p.Extract(a, top, top), p.Extract(b, top, top))
	return p.Ite(p.Binary(expr.Or, sameSign, isZero(p, remainder)), remainder, p.Binary(expr.Add, remainder, b))
}

func rotation(forward, back expr.Op) binaryFunc {
	return func(p *expr.Pool, a, count expr.Node) expr.Node {
		width := p.Const(uint64(p.Width(a)), p.Width(a))
		count = p.Binary(expr.URem, count, width)
		return p.Binary(expr.Or, p.Binary(forward, a, count), p.Binary(back, a, p.Binary(expr.Sub, width, count)))
	}
}
