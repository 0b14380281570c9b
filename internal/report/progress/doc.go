// Package progress shows how a search is going.
//
// On a terminal, a [Display] keeps one line up to date and erases it at the end:
//
//	1/3 reached · closest parser.c:48 · 41k exec/s · 1,204 queries · 52s left
//
// In a pipe it writes the same as plain lines, ever more rarely. Nothing is written for a
// search that ends at once, which is the common case.
package progress
