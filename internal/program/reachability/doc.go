// Package reachability says what cannot happen in a program. Only it may stop a run early
// ([Graph.MayReach]) or call a line unreachable ([Prover.Prove]); the distances of package colour only rank.
//
// A function is entered in one of four ways:
//
//	by name        a block calls it
//	by pointer     its address escapes, and a block makes an open call: through a pointer, or to outside code
//	by the system  it is an entry point, a constructor or a destructor
//	unseen         assembly, outside code or a call that the compiler adds may name it, at any time
//
// That list is complete only in a closed world, which has to be shown and is never assumed:
//
//	the pass       accounts for every name in a module, or records that it cannot
//	the link       accounts for every input and option, and records any that it cannot (graph.LinkRecord)
//	the loader     takes a file without that record to be unknown code (graph.World)
//	the prover     asks the dynamic linker for its files, and follows no call that brings in other code
//
// Code outside the graph may also hold its own copy of any line, and nothing in a binary need say so.
// Any such code but the toolchain's libraries therefore rules out a proof. It does not rule out stopping
// early, since no probe would see that copy run.
package reachability
