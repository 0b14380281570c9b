// Package search finds inputs that take a program to its targets.
//
// Workers share a corpus: the inputs that covered something new on the way to
// a target. Each worker divides its time among these activities, by what each
// has lately gained (schedule.go):
//
//   - Visit a new input, the closest first: pursue briefly, then widen.
//   - Pursue (pursue.go): trace an input, find where it turns away from the goal
//     (deviation.go), solve for the other side, trace the result, and go on from
//     there. When the branch does not depend on the input, the blocks that could
//     change its value become the goal for a while (goal.go). When the path
//     contradicts it, solve it alone and repair what breaks.
//   - Open other ways: pursue a side that no input has taken.
//   - Widen (widen.go): flip the branches that lead to something new.
//   - Mutate (havoc.go): run random variations, untraced.
//
// A query (flip.go) frees only a window of input bytes (window.go) and holds the
// rest at their values, so a model is always valid for the conditions it was
// given, and "unsat" means no more than "not from here".
//
// Nothing in this package's heuristics decides a verdict. judge.go does, by a
// fresh run of the saved file.
package search
