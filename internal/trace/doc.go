// Package trace reads what a run left in shared memory, and turns the parts that the search
// asks about into expressions.
//
// A [Trace] has three parts. The path lists the blocks entered. Records are the operations on
// values that depend on the input; a [Label] is the index of one. Events tie labels to the path:
// a branch on a label, an address that was pinned to its value, a loss of tracking.
//
// For
//
//	if (getchar() + 1 == 'b') ...
//
// on the input "x", the records and the one event are
//
//	1  input char 0   = 0x78
//	2  add 1, #1      = 0x79
//	3  eq 2, #0x62    = 0
//	Branch, label 3, value 0
//
// A [Lifter] builds the expression of label 3, a solver finds values for which it is 1, and
// [Lifter.Apply] makes the next input from them.
//
// The variables are the input's bytes, its length, and fields. A field stands for a piece of
// text as a whole, such as a number that strtol parsed or the length of a line; changing it
// rewrites the text and shifts what follows.
//
// An input of several parts is taken in its flat form (package input), and one query changes the length of one part.
//
// The program can write anything to the trace. Every count, label and width is checked before
// it is used, and a record that makes no sense is lifted as the constant it claims to have been.
//
// To add an operation, name it in rt's trace_format.h and trace_format.go, and give it a row in
// shapeOf and a case in the lifter.
package trace
