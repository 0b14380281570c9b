// Package webpage writes a search's results as one HTML file that needs no network.
//
// The file holds a style sheet, the results as JSON (page.go), and scripts that draw one
// target at a time, so that a thousand cost little more than one. Source is included once,
// and only the functions on the way to a target (source.go). Of an input, only its start
// and the rows that matter are (input.go).
//
// What comes from the program under test is never markup: it travels as JSON strings, the
// scripts put it in text nodes, and a content security policy admits no other script.
package webpage
