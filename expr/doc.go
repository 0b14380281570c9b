// Package expr is a graph of bit-vector expressions, with simplification and an evaluator.
//
// A [Pool] owns expressions and a [Node] is a handle to one. Every node has a width, and a condition
// is a node of one bit. The constructors check widths, order commutative operands, simplify and
// intern, so equal handles mean equal structure. A mistake in widths is a bug of the caller, and panics.
//
//	p := expr.NewPool()
//	low, high := p.ZeroExtend(p.Var(0, 8), 32), p.ZeroExtend(p.Var(1, 8), 32)
//	field := p.Binary(expr.Or, low, p.Binary(expr.Shl, high, p.Const(8, 32)))
//	test := p.Binary(expr.Eq, p.Binary(expr.Add, field, p.Const(1, 32)), p.Const(1000, 32))
//	p.Format(test, nil) // {v1, v0} == 999
//
// Each node of at most 64 bits carries [Facts], its known bits and ranges, and one that they decide
// becomes a constant. An [Assignment] gives variables their values and an [Evaluator] computes
// the rest. Nothing here recurses over the depth of an expression.
//
// To add a rewrite, write it in the rewrite_*.go file of its family, list it in rulesByOp, and give it
// an example and a near miss in rewrite_test.go, which proves it. To add an operation, give it a row
// in op.go and a case in apply.go; the tests of bitblast and solvers then say what else is missing.
package expr
