// Package pass instruments a module of LLVM IR and embeds its graph.
//
// [Instrument] works on clang's output before any optimisation, so that every line and frame
// of the source still has its identity. clang optimises the result.
//
// # Two bodies
//
// A function keeps its own body as the lean one, which only counts the sides of branches. A
// private copy, the full body, also logs each block, sets a probe for each line, stops the run in
// a dead block, and follows labels. Two instructions in front of the function pick between them.
//
// Whatever the optimiser does to the lean body that shows in the program's behaviour, the full one
// must match. frame.go, context.go, copies.go and assembly.go each see to one such thing. A function
// that fails even so is named in [Options.Plain], and passed through as it is written.
//
// # Hooks
//
// Every value has a 32-bit label, which is zero if it does not depend on the input. A hook is a
// piece of inline assembly that tests some labels and, for memory, the runtime's filter. Only if
// it finds any does it call the runtime, with a short program that repeats what the function does:
//
//	if (3*a + b > 10)    movl label_a, %eax    1: put a, b and their labels aside
//	                     orl  label_b, %eax       run: 3 a mul b add 10 sgt, branch event
//	                     jnz  1f                  jmp 2b
//	                  2: the comparison itself
//
// The label of a vector or aggregate is an image: a copy of the shadow of its bytes. What has no
// records becomes concrete, and leaves a loss event in the trace.
//
// # Adding an operation
//
// Give it an opcode in rt, its value in rt/c/trace/hooks_evaluate.c, and a case in operationOf or
// intrinsicOperation; it then works on vectors too. Add a KEEP line for it to a program in testdata.
package pass
