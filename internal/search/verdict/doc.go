// Package verdict decides whether an input gets to a target. It knows nothing of how inputs are found.
//
// A run of the search only makes a claim ([Judge.Meets]): it used the unoptimised full bodies, in a restored
// process, on a file of another name. The claim becomes a verdict when it holds for the command that is printed:
//
//	evidence := judge.Examine("out/reached/parser.c_50")
//	doubt, err := evidence.Doubt(&target) // "" if the target is reached
//
// The evidence is up to three new processes, each started only if a target needs it:
//
//   - The replay: the optimised code, left alone. Its marks show the blocks that it ran. For most lines that is all.
//   - The replay again, if it crashed, with a handler that takes the backtrace.
//   - A guided run, whose path is exact. It shows order, callers and the line of a crash,
//     and counts only as far as the replay agrees with it.
package verdict
