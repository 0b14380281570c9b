// Package colour marks a program's graph for the places that a search wants to reach.
//
// There are two colours. "May reach" ([Atlas.MayReach], [Atlas.Unreachable]) is sound: it
// lets a call through a pointer or into outside code enter any function whose
// address escapes. Only it may stop a run or prove a verdict. "Leads toward"
// ([Painter.Paint]) is a distance that follows the likely calls. It only ranks.
//
// A distance is local: it is measured to the goal without leaving the block's
// function, though it may enter callees. A [Bearing] puts it in context along one
// run's [Route], where a block may also get there by returning to the callers that are
// really on the stack.
package colour
