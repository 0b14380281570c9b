// Package input gives an input named parts: files, arguments, options, variables and messages.
//
// A [Layout] lists the parts that an input has beside its main one, which is the file at "@@" or else
// stdin. The search handles every input as one string of bytes, its flat form. That has a slot for each
// part, the main one last, with a separator between slots. For
//
//	--option=-v --option=--level=@@ --argument verb
//
// and with | for the separator, the flat form of "--level=7 push < DATA" is
//
//	-|+7|push|DATA
//
// A part that may be absent begins with its switch, which is [On] or anything else. A text ends at its
// first zero byte. Every string is a flat form: parts past its end are empty, and separators in the main
// part are content. So an edit within one slot leaves the other parts whole, and with an empty layout
// the flat form is the file itself.
//
// A conversation on a socket is a fixed number of parts that may be absent, so that each message has a length of its own to solve for.
//
// People see a folder with a file for each part ([Format]), and programs a command line ([Command]).
package input
