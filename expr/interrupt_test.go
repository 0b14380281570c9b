package expr_test

import (
	"math/big"
	"testing"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/internal/exprtest"
)

func TestTruncateKeepsOlderNodes(t *testing.T) {
	build := func(p *expr.Pool, seed uint64) (roots []expr.Node) {
		g := exprtest.New(p, seed)
		for i := range uint64(200) {
			roots = append(roots, g.Condition(4), p.Const(seed+i, 100))
		}
		return roots
	}
	p := expr.NewPool()
	older := build(p, 1)
	length, bytes, generation := p.Len(), p.Bytes(), p.Generation()
	newer := build(p, 1000)
	if p.Truncate(length); p.Len() != length || p.Bytes() != bytes || p.Generation() == generation {
		t.Fatalf("%d nodes in %d bytes, want %d in %d and a new generation", p.Len(), p.Bytes(), length, bytes)
	}
	for seed, want := range map[uint64][]expr.Node{1: older, 1000: newer} {
		for i, n := range build(p, seed) {
			if n != want[i] {
				t.Fatalf("root %d of the seed %d is built again as %d, not %d", i, seed, n, want[i])
			}
		}
	}
}

func TestAnInterruptedEvaluatorGoesOn(t *testing.T) {
	p := expr.NewPool()
	n := p.Var(0, 100)
	for range 5 {
		n = p.Binary(expr.Mul, n, n)
	}
	var e expr.Evaluator
	var a expr.Assignment
	a.Set(0, 3)
	e.Bind(p, &a)
	calls, interrupted := 0, 0
	p.SetInterrupt(func(int) {
		if calls++; calls%2 == 0 {
			panic("stop")
		}
	})
	var got *big.Int
	for got == nil {
		func() {
			defer func() {
				if recover() != nil {
					interrupted++
				}
			}()
			got = e.Big(n)
		}()
	}
	if want := new(big.Int).Exp(big.NewInt(3), big.NewInt(32), nil); got.Cmp(want) != 0 || interrupted != 5 {
		t.Errorf("got %v after %d interrupts, want %v after 5", got, interrupted, want)
	}
}
