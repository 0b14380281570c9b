// Package distance marks a program's graph for the places that a search wants to reach.
//
// Its colour, "leads toward" ([Colourer.Colour]), is a distance that follows the likely calls.
// It only ranks. What may stop a run or prove a verdict is in package reachability.
//
// A distance is local: it is measured to the goal without leaving the block's
// function, though it may enter callees. [Along] puts it in context along one
// run's [graph.Route], where a block may also get there by returning to the callers that are
// really on the stack.
package distance
