//go:build !z3 || !cgo

package solvers

import "errors"

func newZ3() (Solver, error) {
	return nil, errors.New(`this build has no Z3; install libz3-dev and run make again (or go build -tags z3), ` +
		`or use the z3 program with --solver "smtlib:z3 -in"`)
}
