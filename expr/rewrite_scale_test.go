package expr_test

import (
	"testing"

	"github.com/colorgo/colorgo/expr"
)

// Every factor, shift and constant at a small width, also those whose product wraps or whose top is cut off.
func TestScaledComparisonsKeepTheirValue(t *testing.T) {
	const narrow, wide = 3, 7
	for factor := range uint64(1 << wide) {
		for _, bits := range [][2]int{{6, 1}, {6, 3}, {6, 4}, {5, 2}, {4, 3}} {
			hi, lo := bits[0], bits[1]
			p := expr.NewPool()
			x := p.Var(0, narrow)
			top := p.Extract(p.Binary(expr.Mul, p.ZeroExtend(x, wide), p.Const(factor, wide)), hi, lo)
			for k := range uint64(1 << (hi - lo + 1)) {
				c := p.Const(k, hi-lo+1)
				conditions := [...]expr.Node{p.Binary(expr.Eq, top, c), p.Binary(expr.Ult, top, c), p.Binary(expr.Ult, c, top)}
				for value := range uint64(1 << narrow) {
					var input expr.Assignment
					input.Set(0, value)
					n := value * factor % (1 << (hi + 1)) >> lo
					for i, want := range [...]bool{n == k, n < k, k < n} {
						if got := p.Eval(conditions[i], &input) == 1; got != want {
							t.Fatalf("condition %d of (%d * %d)[%d:%d] and %d is %v", i, value, factor, hi, lo, k, got)
						}
					}
				}
			}
		}
	}
}
