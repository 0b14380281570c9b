//go:build z3 && cgo

package solvers

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"time"

	"github.com/aclements/go-z3/z3"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/expr/smtlib"
)

const (
	// maxZ3Bytes bounds the resident memory of the process that runs Z3 on large queries.
	maxZ3Bytes = 2 << 30
	// z3ProcessVariable, in its environment, makes this program that process.
	z3ProcessVariable = "COLORGO_Z3_PROCESS"
	watchPeriod       = 50 * time.Millisecond
)

// newZ3Process has a copy of this program run Z3, from the first query on.
func newZ3Process() *processSolver {
	return &processSolver{command: []string{"/proc/self/exe"}, env: []string{z3ProcessVariable + "=1"}}
}

// Any program that links this package can be the process, so it takes over before main.
func init() {
	if os.Getenv(z3ProcessVariable) == "" {
		return
	}
	go watchZ3(os.Getppid())
	if err := serveZ3(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func serveZ3() error {
	var s z3Context
	if err := s.start(); err != nil {
		return err
	}
	return smtlib.RunTimed(os.Stdin, os.Stdout, 0, func(ctx context.Context, pool *expr.Pool, assertions []expr.Node) (smtlib.Result, error) {
		runtime.GC() // only finalizers free the last query's solver
		a, err := s.check(ctx, z3.NewSolver(s.context), Query{Pool: pool, Path: assertions}, 0)
		if a.Reason == MemOut {
			exitForMemory()
		}
		if a.Status != Sat {
			return smtlib.Result{Unsat: a.Status == Unsat}, err
		}
		model := new(expr.Assignment)
		model.Apply(a.Changes...)
		return smtlib.Result{Model: model}, nil
	})
}

// watchZ3 ends this process when it has grown too large, or lost its parent.
func watchZ3(parent int) {
	for range time.Tick(watchPeriod) {
		var size, resident int
		statm, _ := os.ReadFile("/proc/self/statm")
		if _, _ = fmt.Sscan(string(statm), &size, &resident); resident*os.Getpagesize() > maxZ3Bytes {
			exitForMemory()
		}
		if os.Getppid() != parent {
			os.Exit(1)
		}
	}
}

func exitForMemory() {
	fmt.Println(MemOut)
	os.Exit(1)
}
