package flow

import "github.com/colorgo/colorgo/internal/program/graph"

// want is a condition on a value: value operator bound, or its negation.
// With OtherOperator, any change is welcome.
type want struct {
	operator graph.Operator
	bound    int64
	negated  bool
	// callee, unless it is zero, is one more than the function that the value should point to.
	callee int32
}

var anyChange = want{}

func equalTo(bound int64) want { return want{operator: graph.Equal, bound: bound} }

func (w want) not() want {
	w.negated = !w.negated
	return w
}

func (w want) accepts(value int64) bool {
	if w.operator == graph.OtherOperator {
		return true
	}
	return compare(w.operator, value, w.bound) != w.negated
}

// needsBits reports whether only values with all of some bits will do.
func (w want) needsBits(bits int64) bool {
	return w.operator == graph.Equal && !w.negated && bits != 0 && w.bound&bits == bits
}

func isComparison(operator graph.Operator) bool { return operator >= graph.Equal }

func compare(operator graph.Operator, x, y int64) bool {
	switch operator {
	case graph.Equal:
		return x == y
	case graph.NotEqual:
		return x != y
	case graph.SignedLess:
		return x < y
	case graph.SignedAtMost:
		return x <= y
	case graph.UnsignedLess:
		return uint64(x) < uint64(y)
	case graph.UnsignedAtMost:
		return uint64(x) <= uint64(y)
	default: // And: the two share a bit
		return x&y != 0
	}
}

// through returns what is wanted of x, given w of "x operator constant",
// or of "constant operator x" if swapped.
func (w want) through(operator graph.Operator, constant int64, swapped bool) want {
	switch {
	case w.operator == graph.OtherOperator:
		return w
	case isComparison(operator):
		return w.throughComparison(operator, constant, swapped)
	case operator == graph.And && !w.accepts(0):
		return want{operator: graph.And, bound: constant}
	case operator == graph.And && !w.accepts(constant):
		return want{operator: graph.And, bound: constant, negated: true}
	case operator == graph.Or && w.accepts(constant):
		return anyChange
	case operator == graph.Or:
		return w
	case w.operator == graph.And:
		return anyChange
	case operator == graph.Add:
		w.bound -= constant
	case operator == graph.Subtract && !swapped:
		w.bound += constant
	case operator == graph.Xor && w.operator <= graph.NotEqual:
		w.bound ^= constant
	default:
		return anyChange
	}
	return w
}

func (w want) throughComparison(operator graph.Operator, constant int64, swapped bool) want {
	if w.accepts(0) == w.accepts(1) {
		return anyChange
	}
	inner := want{operator: operator, bound: constant, negated: w.accepts(0)}
	if swapped && operator > graph.NotEqual { // c < x is !(x <= c)
		inner.operator = mirrored[operator]
		return inner.not()
	}
	return inner
}

var mirrored = [...]graph.Operator{
	graph.SignedLess: graph.SignedAtMost, graph.SignedAtMost: graph.SignedLess,
	graph.UnsignedLess: graph.UnsignedAtMost, graph.UnsignedAtMost: graph.UnsignedLess,
}
