//go:build !z3 || !cgo

package solvers_test

const builtWithZ3 = false
