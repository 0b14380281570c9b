// Package differential holds a test, which `make differential` runs on random and real programs.
//
// Alone, lean, guided and traced, a program must give the output of clang's build and run the same lines,
// and none of those lines may be proved unreachable.
package differential
