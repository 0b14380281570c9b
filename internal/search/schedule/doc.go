// Package schedule decides what gets a job's time, and holds the constants that tune the search.
//
// [Shares] divides the time among activities, by what each has lately gained. [Turns] moves the focus from
// target to target. [Limits] bounds each run. All of them read one [Clock], which is real time or,
// in a search that must be repeatable, an estimate from the work done.
package schedule
