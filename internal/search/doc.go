// Package search finds inputs that take a program to its targets.
//
// Jobs share a corpus and a frontier. Each job has a copy of the program, and only this package runs it:
//
//	schedule picks an activity -> it asks moves about a run -> the job runs what they propose -> corpus, verdict
//	                                         ^                                                       |
//	                                         +------ frontier: open edges, and their attempts <------+
//
// The activities are a first visit to each new input and a first attempt at each target (visit.go), pursuits
// (pursue.go), and a turn for each move that asks for one. Package move lists the moves.
//
// Nothing here decides a verdict. Package verdict does, by the replay of the saved file.
package search
