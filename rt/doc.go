// Package rt holds the C runtime that instrumented programs link, and the Go side of
// the formats that it shares with a search.
//
// The sources in rt/c are embedded, so that the colorgo binary is all that a user installs.
// [Build] compiles them on first use:
//
//	objects, err := rt.Build("clang")
//	args := append([]string{"main.o", objects.Runtime}, objects.LinkFlags...)
//
// A process has one runtime, in its executable. Shared libraries link nothing: they refer to
// it weakly, and run as plain code in a program that lacks it. The runtime does nothing
// unless colorgo started the process.
//
// The folders of rt/c are layers, and each uses only those before it: base, trace, libc, server, harness.
//
// Names that instrumented code uses start with __colorgo_. All others start with cg_,
// which Build respells so that they cannot clash with a program's own.
//
// The runtime only records: counters of blocks, probes of lines and, in a traced run,
// operations on input. Go builds expressions from these and decides what to run next.
package rt
