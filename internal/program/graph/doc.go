// Package graph describes a program's control flow: what the pass embeds in each
// object file, and the whole-program graph that a search links from those pieces.
//
// A [Block] is a run of instructions that ends at its first call or at a
// terminator, so that "the call returned" is an edge of its own:
//
//	if (ok(x))        0: EndCall ok    -> 1
//	                  1: EndBranch     -> 2 (true), 3 (false)
//	    use(x);       2: EndCall use   -> 4
//	                  3: EndJump       -> 5
//	                  4: EndJump       -> 5
//	return;           5: EndReturn
//
// Each successor of a branch or a switch has that one predecessor, so counting
// blocks counts edges, with no collisions.
//
// Numbers in a [Module] are local to it. [Link] shifts them so that a [Program]
// has one numbering, which the running process shares.
package graph
