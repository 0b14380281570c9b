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
// If the pass or the second step fails, and a plain compile does not, the functions at fault are
// found by bisection and left plain.
//
// foreign.o records what the link took in besides sealed objects of ours, and the
// symbols that such code refers to. A search needs both to prove that nothing runs a line.
package compiler
