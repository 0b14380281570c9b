// Package report is the form of a search's results, and their telling in words.
//
// A [Report] is report.json: a verdict for each target, and for a miss the place where the
// closest input turns away. [Report.Reason] puts a miss into sentences, and
// [Report.WriteText] lays them out:
//
//	main.c:7: not reached
//	  where:  The closest input turns away at main.c:6, in main
//	  needs:  input[0] == 98  (input byte 0)
//	  cause:  The condition contradicts an earlier branch on this path.
//
// A [Detail] is one target's longer story: its call chain (chain.go), and which branch forced
// each byte of its input (history.go).
//
// Names, source and output of the program under test are shown only through [Plain] or [Code].
package report
