// Package executor runs an instrumented program on inputs, as fast as is safe.
//
//	e, err := executor.Start(executor.Config{Program: "./decode", Args: []string{"@@"}, Graph: program})
//	defer e.Close()
//	e.Aim(colours, guided, probes)
//	result, err := e.Run(input, executor.Traced)
//	path := e.Trace().Path
//
// The program is started once, and its runtime becomes a server: a process that forks
// runners, kills what they leave behind, and exits when our end of its pipe closes.
// A runner takes inputs from shared memory and usually does thousands of runs, restoring
// its memory after each. A run that asks the kernel for something that cannot be undone
// is stopped before it gets it, and repeated in a runner of its own.
//
// The executor watches the clock and the runner's memory. The program can write over
// its half of the shared memory, so every number read from there is bounded first.
//
// One goroutine uses an [Executor]; only [Executor.Interrupt] may be called from others.
package executor
