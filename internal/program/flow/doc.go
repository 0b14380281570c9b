// Package flow answers two questions from a program's value flow: which
// functions a pointer may call, and which blocks could give a branch the value
// that it lacks.
//
//	if (word == MAGIC) seen = 1;   // block 4
//	...
//	if (seen) target();            // block 9, never true so far
//
// Blame for the true side of block 9 is block 4. Neither answer is sound, so
// they rank the search's choices and never decide a verdict.
package flow
