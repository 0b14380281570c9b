// Package compiler is the drop-in compiler behind colorgo cc and colorgo c++.
//
// It does not interpret clang's command line. It asks clang for its plan
// (clang -###), and runs the jobs itself, changing two kinds. For
//
//	colorgo cc -O2 main.c util.o -o program
//
// the plan, and what is run in its place, are
//
//	clang -cc1 -O2 -emit-obj main.c    clang -cc1 -O2 -emit-llvm -disable-llvm-passes main.c
//	                                   pass.Instrument
//	                                   clang -cc1 -O2 -emit-obj instrumented.ll
//	ld main.o util.o -lc               ld main.o util.o runtime.o foreign.o -lc
//
// So the names of outputs, dependency files and diagnostics are clang's own. A
// command with neither kind of job is handed to clang whole.
//
// foreign.o lists the symbols that code which we did not build refers to. A
// search needs them to prove that nothing calls a function.
package compiler
