// Package solvers decides the queries of concolic execution: keep these conditions true,
// make that one true too, and change as little of the current input as possible.
//
//	solver, err := solvers.New("auto")
//	defer solvers.Close(solver)
//	answer, err := solver.Solve(ctx, solvers.Query{
//		Pool: pool, Path: path, Goal: goal, Current: input, Budget: solvers.DefaultBudget,
//	})
//	if answer.Status == solvers.Sat {
//		input.Apply(answer.Changes...)
//	}
//
// Every back end is a [Solver], made by [New] from a spec such as "z3" or "race:auto+cvc5". Whichever it
// is, Sat has been checked by the evaluator, a time-out is [Unknown], and a panic or a dead
// process is an [Error] that costs one query. "auto" stacks layers from byte domains to SAT, in
// the order that newStack explains. It is fastest when one solver and one pool serve many queries.
//
// To add a back end, implement Solver, call [Register], and run the suite in package solvertest.
package solvers
